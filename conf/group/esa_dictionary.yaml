# Cosine of the dictionary entries that the two texts' words point to.
_target_: sts.features.corpus.esa.DictionaryEsa
corpus: wordnet
max_words: null
concepts_per_word: null
unit_word_vectors: true
unit_documents: false
tf: log
idf_power: 0.75
keep_stop_words: true
keep_unknown_words: true
