# How well each word's contextual MPNet vector is matched in the other sentence.
_target_: sts.features.neural.soft_alignment.SoftAlignment
model: sentence-transformers/all-mpnet-base-v2
name: mpnet
revision: null
backend: auto
onnx_file: null
onnx_precision: float32
pooling: null
prompt: null
prompt_name: null
dimensions: null
training_data: null
