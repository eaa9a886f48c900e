"""These groups compare dependency parses."""

from sts.renamed import moved_from

# A released module had this name.
__getattr__ = moved_from(__name__)
