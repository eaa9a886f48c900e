"""Measures that compare words through WordNet or Roget's Thesaurus."""
