# Cosine of the two texts' mixtures of topics.
_target_: sts.features.latent.Plsa
corpus: wikipedia
max_words: null
topics: 128
iterations: 50
