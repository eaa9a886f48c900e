"""How long the two texts are, which tells a learner how much one missing word means."""

from collections.abc import Sequence

import numpy as np

from sts.features.group import FeatureGroup
from sts.support.arrays import Floats
from sts.text.sentence import SentencePair


class Length(FeatureGroup):
    source = "Šarić et al. 2012"

    def columns(self) -> Sequence[str]:
        return ("shorter_length", "longer_length")

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        return np.log1p(np.sort([(len(first.words), len(second.words)) for first, second in pairs]))
