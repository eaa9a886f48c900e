# Layer 2: Resnik, ESA on Wikipedia and a dictionary, WTMF, and character and word n-grams.
source: Vo and Popescu
members: [resnik, esa, esa_dictionary, wtmf, char_ngrams, word_ngrams]
