# Cosine in a latent space that also learns from the words a short text lacks.
_target_: sts.features.corpus.latent.Wtmf
corpus: wordnet
max_words: null
dimensions: 100
missing_weight: 0.01
regularisation: 20.0
iterations: 20
