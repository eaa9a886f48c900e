# The suite behind the table of results: the SemEval years and the STS Benchmark.
measure: pearson
tasks: [sts2012, sts2013, sts2014, sts2015, sts2016, sts2017, stsb]
