# JSTS: Japanese image captions.
name: jsts
train: [jsts/train]
test: [jsts/test]
protocol: pooled
