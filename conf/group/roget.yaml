# The cosine of two texts' concepts in the nine levels of Roget's Thesaurus (1911).
_target_: sts.features.roget.Roget
method: concept_vector
mean_level: 5.0
keep_stop_words: false
idf_corpus: wikipedia
