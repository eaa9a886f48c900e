# SemEval-2013 Beetle: whether a student's answer is correct, given the first reference answer.
name: beetle
train: [beetle-train]
test: [beetle]
protocol: pooled
