"""These groups compare shared characters, words and n-grams."""
