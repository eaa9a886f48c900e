# KorSTS: the STS Benchmark in Korean.
name: korsts
train: [korsts/train]
test: [korsts/test]
protocol: pooled
