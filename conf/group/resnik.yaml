# The information content that two words share in WordNet, by idf-weighted best match.
_target_: sts.features.knowledge.wordnet.Resnik
ic_corpus: bnc
idf_corpus: wikipedia
tagged_senses: false
