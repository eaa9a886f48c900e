# The best of what is not neural: word alignment, contrasts, and most of the four layers.
groups:
  [alignment, contrast, weighted_overlap, length, esa, esa_dictionary, wtmf, word_vectors, meteor,
   string_layer, word_ngrams]
