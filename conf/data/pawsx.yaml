# PAWS-X dev in seven languages. It trains on PAWS-Wiki test, as PAWS-Wiki dev holds its pairs.
name: pawsx
train: [paws/test]
test: [pawsx-dev]
protocol: pooled
