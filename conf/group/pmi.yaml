# Best matches between words, by how much more than chance they occur together.
_target_: sts.features.corpus.distributional.Pmi
corpus: wikipedia
window: 5
