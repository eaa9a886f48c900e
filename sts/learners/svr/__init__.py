"""These modules solve support vector regression. `solver` chooses between the methods."""

from sts.renamed import moved_from

# A released module had this name.
__getattr__ = moved_from(__name__)
