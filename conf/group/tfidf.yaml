# Cosine of shared stems, weighted by their rarity in a corpus.
_target_: sts.features.corpus.tfidf.TfIdf
corpus: wikipedia
tf: log
keep_stop_words: true
