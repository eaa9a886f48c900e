"""Feature groups are scikit-learn transformers from sentence pairs to named columns."""

from sts.features.group import FeatureGroup, SimilarityGroup

__all__ = ["FeatureGroup", "SimilarityGroup"]
