# SemEval-2012. A test set with a training set of its own uses only that; the others use all three.
name: sts2012
train: [sts2012-train]
test: [sts2012]
protocol: per_set
