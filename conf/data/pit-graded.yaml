# PIT-2015 on 0-5: trained on five crowd votes, and tested on an expert's scores.
name: pit-graded
train: [pit-graded/dev]
test: [pit-graded/test]
protocol: pooled
