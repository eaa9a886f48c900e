# Short, straight paths of any WordNet links between words, by idf-weighted best match.
_target_: sts.features.knowledge.hirst_st_onge.HirstStOnge
idf_corpus: wikipedia
tagged_senses: false
