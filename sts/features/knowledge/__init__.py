"""These groups compare words through WordNet or Roget's Thesaurus."""
