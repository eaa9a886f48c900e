# Three measures of the is-a path between two words in WordNet, by idf-weighted best match.
_target_: sts.features.knowledge.wordnet.WordNetPath
idf_corpus: wikipedia
tagged_senses: false
