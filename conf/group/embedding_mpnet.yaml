# Cosine of MPNet's sentence vectors.
_target_: sts.features.neural.embedding.Embedding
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
direction: null
document_prompt: null
training_data: null
