"""Pretrained transformers: their files, the two back ends, and what they make of texts."""
