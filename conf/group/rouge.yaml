# Shared words, word pairs, skip-bigrams and weighted common subsequence.
_target_: sts.features.surface.rouge.Rouge
stem: true
keep_stop_words: true
exponent: 2.0
