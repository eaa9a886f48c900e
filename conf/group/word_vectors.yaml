# Centroids and best matches of word vectors counted from a corpus.
_target_: sts.features.corpus.distributional.WordVectors
corpus: [wikipedia, wordnet]
window: 2
dimensions: 300
