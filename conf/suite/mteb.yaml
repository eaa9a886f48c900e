# MTEB's English STS tasks, by its figure: one Spearman correlation over all of a task's pairs.
measure: spearman
pooled: true
tasks:
  - sts2012
  - sts2013
  - sts2014
  - sts2015
  - sts2016
  - stsb
  # MTEB tests on all three splits, which leaves an experiment none of them to learn from.
  - {name: sick, train: [stsb/train], test: [sick/train, sick/trial, sick/test]}
