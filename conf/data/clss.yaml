# SemEval-2014 cross-level similarity, on 0-4: paragraph to sentence, and sentence to phrase.
name: clss
train: [clss-train]
test: [clss]
protocol: per_set
