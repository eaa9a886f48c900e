# STS 2017 in Arabic and Spanish and across languages, trained on STS-B's pairs in six languages.
name: sts2017-mixed
train: [stsb-mixed]
test: [sts2017-multi]
protocol: pooled
