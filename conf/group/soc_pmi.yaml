# Best matches between words, by the neighbours that they share.
_target_: sts.features.corpus.distributional.SocPmi
corpus: wikipedia
window: 5
delta: 6.5
gamma: 3.0
