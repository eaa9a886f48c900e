"""Measures of how alike two dependency parses are."""

import math
from collections.abc import Sequence

from sts.errors import ConfigError
from sts.features.group import SimilarityGroup
from sts.features.structure.trees import relation_centred_forest, word_centred_forest
from sts.text.sentence import Sentence
from sts.validation import (
    check_integer,
    check_number,
)

_DECAY_RANGE = (0.001, 1.0)


class PartialTreeKernel(SimilarityGroup):
    source = "Moschitti 2006"
    needs_parse = True

    def __init__(self, decay: float = 0.4, depth_decay: float = 0.4) -> None:
        self.decay = decay
        self.depth_decay = depth_decay

    def columns(self) -> Sequence[str]:
        return ("partial_tree_kernel",)

    def prepare(self) -> None:
        check_number("partial_tree_kernel.decay", self.decay, *_DECAY_RANGE)
        check_number("partial_tree_kernel.depth_decay", self.depth_decay, *_DECAY_RANGE)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        from sts.features.structure.partial_trees import partial_tree_cosine

        one, other = word_centred_forest(first.tokens), word_centred_forest(second.tokens)
        return (partial_tree_cosine(one, other, self.decay, self.depth_decay),)


class DistributedTreeKernel(SimilarityGroup):
    source = "Zanzotto and Dell'Arciprete 2012"
    needs_parse = True

    def __init__(self, dimension: int = 4096, decay: float = 0.1) -> None:
        self.dimension = dimension
        self.decay = decay

    def columns(self) -> Sequence[str]:
        return ("distributed_tree_kernel",)

    def prepare(self) -> None:
        check_integer("distributed_tree_kernel.dimension", self.dimension, 64, 65_536)
        if self.dimension % 2:
            raise ConfigError(
                f"distributed_tree_kernel.dimension must be even, not {self.dimension}"
            )
        check_number("distributed_tree_kernel.decay", self.decay, *_DECAY_RANGE)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        from sts.features.structure.distributed_trees import distributed_tree

        one, other = (
            distributed_tree(relation_centred_forest(sentence.tokens), self.dimension, self.decay)
            for sentence in (first, second)
        )
        return (float(one @ other) / math.sqrt(float(one @ one) * float(other @ other)),)


class SyntacticGeneralisation(SimilarityGroup):
    source = "Galitsky 2013"
    needs_parse = True

    def columns(self) -> Sequence[str]:
        return ("syntactic_generalisation",)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        from sts.features.structure.generalisation import generalisation_score

        # Greedy matching breaks ties by position, so the order of the texts is fixed.
        return (generalisation_score(*sorted((first.tokens, second.tokens))),)
