# Short, straight paths of any WordNet links between words, by idf-weighted best match.
_target_: sts.features.wordnet_relatedness.HirstStOnge
idf_corpus: wikipedia
tagged_senses: false
