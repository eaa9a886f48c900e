# The four layers of Vo and Popescu.
groups: [string_layer, word_layer, alignment_layer, structure_layer]
