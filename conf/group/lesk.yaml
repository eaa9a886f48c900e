# Phrases shared by two words' extended WordNet glosses, by idf-weighted best match.
_target_: sts.features.knowledge.lesk.Lesk
idf_corpus: wikipedia
tagged_senses: false
