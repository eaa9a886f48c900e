# Weighted one-to-one word alignment, with penalties for unaligned words.
_target_: sts.features.alignment.word_alignment.WordAlignment
vector_corpus: [wikipedia, wordnet]
idf_corpus: wordnet
