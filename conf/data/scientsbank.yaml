# SemEval-2013 SciEntsBank: whether a student's answer is correct, given a reference answer.
name: scientsbank
train: [scientsbank-train]
test: [scientsbank]
protocol: pooled
