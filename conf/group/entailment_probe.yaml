# A ridge regression on the inference model's hidden states, fitted to the training scores.
_target_: sts.features.neural.probe.EntailmentProbe
model: cross-encoder/nli-MiniLM2-L6-H768
name: nli
revision: null
backend: auto
onnx_file: null
training_data: null
pooling: first
