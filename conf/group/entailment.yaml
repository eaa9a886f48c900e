# An inference model's logits for entailment, neutral and contradiction, in both directions.
_target_: sts.features.neural.cross_encoder.Entailment
model: cross-encoder/nli-MiniLM2-L6-H768
name: nli
revision: null
backend: auto
onnx_file: null
training_data: null
