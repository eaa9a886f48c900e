# Jaccard and containment of the sets of word n-grams, for each size.
_target_: sts.features.surface.overlap.WordNgrams
sizes: [1, 2, 3, 4]
stem: true
keep_stop_words: false
