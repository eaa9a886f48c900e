# STS 2014, trained on all data of the earlier years.
name: sts2014
train: [sts2012-train, sts2012, sts2013]
test: [sts2014]
protocol: pooled
