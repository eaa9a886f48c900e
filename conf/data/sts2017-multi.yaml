# STS 2017 in Arabic and Spanish and across languages, trained on the earlier years' English.
name: sts2017-multi
train: [sts2012-train, sts2012, sts2013, sts2014, sts2015, sts2016]
test: [sts2017-multi]
protocol: pooled
