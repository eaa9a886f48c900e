"""Runs the cross-encoder as it was published, which is the adapter's teacher and its baseline."""

from collections.abc import Sequence

import numpy as np
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from sts.arrays import Floats
from sts.data.pairs import Pair
from sts.encoders.adapter import Adapter
from sts.encoders.files import ModelFiles
from sts.encoders.published import NLI_DEBERTA
from sts.encoders.skeleton import export_skeleton
from sts.encoders.transformer import ModelChoice, Transformer


def mutual_entailment(pairs: Sequence[Pair]) -> Floats:
    """Return for each pair the lower of the probabilities that each text entails the other."""
    files = ModelFiles(NLI_DEBERTA)
    unchanged = Adapter({}, np.empty(0), export_skeleton(files), is_saved=True)
    # The graph in 8 bits is several times quicker than torch, but it ends before the classifier.
    network = Transformer(ModelChoice(files, onnx_precision="int8", adapter=unchanged), False)
    first_tokens = np.empty((2 * len(pairs), files.settings("config.json")["hidden_size"]))
    for position, _, (_, tokens, _) in network.run([*pairs, *((b, a) for a, b in pairs)]):
        assert tokens is not None
        first_tokens[position] = tokens[0]

    weights = load_file(files.weights()[0])
    pooled = first_tokens @ weights["pooler.dense.weight"].T + weights["pooler.dense.bias"]
    pooled *= (1 + erf(pooled / np.sqrt(2))) / 2
    logits = pooled @ weights["classifier.weight"].T + weights["classifier.bias"]
    entailment = int(files.settings("config.json")["label2id"]["entailment"])
    return softmax(logits, axis=1)[:, entailment].reshape(2, -1).min(axis=0)
