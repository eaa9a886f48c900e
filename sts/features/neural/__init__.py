"""Measures that run a pretrained transformer."""
