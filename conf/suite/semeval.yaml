# The English tasks of SemEval, by their official figure: the mean r of a year's sets, by size.
measure: pearson
tasks: [sts2012, sts2013, sts2014, sts2015, sts2016, sts2017]
