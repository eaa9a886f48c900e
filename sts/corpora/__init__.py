"""This package reads corpora, and builds indexes, latent spaces and word statistics on them."""
