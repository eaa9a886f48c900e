# STS 2016, trained on all data of the earlier years.
name: sts2016
train: [sts2012-train, sts2012, sts2013, sts2014, sts2015]
test: [sts2016]
protocol: pooled
