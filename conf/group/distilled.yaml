# The score of a small network on MiniLM's token vectors, which a tuned cross-encoder has taught.
_target_: sts.features.neural.distilled.Distilled
model: Xenova/all-MiniLM-L6-v2
name: minilm
revision: null
backend: auto
onnx_file: null
onnx_precision: float32
pooling: null
training_data: null
student: student@1
