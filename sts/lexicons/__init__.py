"""Loads WordNet, Roget's Thesaurus and the Paraphrase Database."""
