# STS 2015, trained on all data of the earlier years.
name: sts2015
train: [sts2012-train, sts2012, sts2013, sts2014]
test: [sts2015]
protocol: pooled
