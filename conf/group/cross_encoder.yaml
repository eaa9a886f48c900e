# The score of a model that reads both sentences together. This one was trained on stsb/train.
_target_: sts.features.neural.cross_encoder.CrossEncoder
model: cross-encoder/stsb-distilroberta-base
name: cross_encoder
revision: null
backend: auto
onnx_file: null
training_data: null
label: null
