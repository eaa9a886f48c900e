# Cosine along the leading singular vectors of a corpus's tf-idf matrix.
_target_: sts.features.corpus.latent.Lsa
corpus: wikipedia
max_words: null
dimensions: 300
