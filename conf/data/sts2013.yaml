# STS 2013, trained on all data of the earlier years. Its SMT set is not public.
name: sts2013
train: [sts2012-train, sts2012]
test: [sts2013]
protocol: pooled
