"""Corpora, and the indexes, latent spaces and word statistics that are built from them."""
