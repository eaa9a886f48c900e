# Cosine of the Wikipedia articles that the two texts' words point to.
_target_: sts.features.corpus.esa.Esa
corpus: wikipedia
max_words: 300
concepts_per_word: null
unit_word_vectors: true
unit_documents: false
tf: log
idf_power: 0.5
keep_stop_words: true
keep_unknown_words: true
