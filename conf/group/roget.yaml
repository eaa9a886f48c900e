# Closeness in the nine levels of Roget's Thesaurus (1911), by best match or as concept vectors.
_target_: sts.features.knowledge.roget.Roget
method: best_match
mean_level: 5.0
keep_stop_words: false
idf_corpus: wikipedia
