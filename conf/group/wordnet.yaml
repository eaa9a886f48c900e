# Lin's and Jiang and Conrath's word similarity in WordNet, by idf-weighted best match.
_target_: sts.features.knowledge.wordnet.LinJiangConrath
ic_corpus: semcor
idf_corpus: wikipedia
tagged_senses: false
