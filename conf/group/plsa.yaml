# Cosine of the two texts' mixtures of topics.
_target_: sts.features.corpus.latent.Plsa
corpus: wikipedia
max_words: null
topics: 128
iterations: 50
