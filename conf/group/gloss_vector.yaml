# The cosine of two words' second-order gloss vectors, by idf-weighted best match.
_target_: sts.features.knowledge.gloss_vector.GlossVector
idf_corpus: wikipedia
tagged_senses: true
