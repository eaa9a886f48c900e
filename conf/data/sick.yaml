# SICK relatedness, on 1-5.
name: sick
train: [sick/train, sick/trial]
test: [sick/test]
protocol: pooled
