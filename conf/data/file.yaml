# Your own files: data.train=[train.csv] data.test=[test.csv].
name: file
train: []
test: []
protocol: pooled
