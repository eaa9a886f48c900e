# CSFCube's abstracts, on 0-3. It has no splits, so half of its queries serve for training.
name: csfcube
train: [csfcube/dev]
test: [csfcube/test]
protocol: pooled
