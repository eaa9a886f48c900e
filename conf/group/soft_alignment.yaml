# How well each word's contextual MiniLM vector is matched in the other sentence.
_target_: sts.features.neural.soft_alignment.SoftAlignment
model: Xenova/all-MiniLM-L6-v2
name: minilm
revision: null
backend: auto
onnx_file: null
onnx_precision: float32
pooling: null
prompt: null
prompt_name: null
dimensions: null
training_data: null
