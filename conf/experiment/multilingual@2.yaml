# @package _global_
# The recipe of the ready model multilingual@2. It never changes.
defaults:
- override /learner: linear@1
- override /features: multilingual@2
data:
  augment: 0.0
  augment_symbols: 0.0
  max_characters: 200000
group:
  tuned:
    _target_: sts.features.neural.tuned.TunedTransformer
    model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    name: tuned
    revision: null
    backend: auto
    onnx_file: null
    training_data: null
    architecture: auto
    rank: 8
    learning_rate: 0.0006
    batch_size: 16
    epochs: 2
    folds: 2
    chain: false
    replay: 0.5
    mixed_precision: false
    both_orders: false
    onnx_precision: int8
    seed: 0
