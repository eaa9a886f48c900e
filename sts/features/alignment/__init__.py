"""These groups find which words have a partner in the other text, and which details differ."""

from sts.renamed import moved_from

# A released module had this name.
__getattr__ = moved_from(__name__)
