# PARADE: paraphrases among definitions in computer science, yes or no.
name: parade
train: [parade/train]
test: [parade/test]
protocol: pooled
