# STS 2017, trained on all data of the earlier years.
name: sts2017
train: [sts2012-train, sts2012, sts2013, sts2014, sts2015, sts2016]
test: [sts2017]
protocol: pooled
