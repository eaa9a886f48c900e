"""Feature groups are scikit-learn transformers from sentence pairs to named columns."""

import time

from sts.features.group import FeatureGroup, SimilarityGroup

__all__ = ["FeatureGroup", "SimilarityGroup"]

# A file that was written later may no longer hold the code that is in memory.
IMPORTED_AT = time.time()
