"""The solvers of support vector regression."""

from sts.renamed import moved_from

# A released module had this name.
__getattr__ = moved_from(__name__)
