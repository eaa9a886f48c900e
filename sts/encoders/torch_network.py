"""Runs a model's safetensors weights through torch, on a GPU if there is one."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from sts.arrays import Ints
from sts.encoders.files import ModelFiles, damaged
from sts.encoders.network import Outputs, layer_numbers
from sts.errors import ResourceError
from sts.parallel.executor import threads

_TOKENS_PER_BATCH = {"cpu": 1024, "cuda": 16_384, "mps": 8192}


class TorchNetwork:
    """Runs the model with its head if it `classifies` pairs, and else without."""

    batches_at_once = 1
    may_pad = True

    def __init__(self, files: ModelFiles, classifies: bool) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise ResourceError(
                f"The model {files.model} needs the torch back end: install sts with its `torch` "
                "extra (in a clone: pip install '.[torch]'), or choose a model with an ONNX export."
            )
        import torch

        torch.set_num_threads(min(torch.get_num_threads(), threads()))
        self._device = "cpu"
        if torch.cuda.is_available():
            self._device = "cuda"
        elif torch.backends.mps.is_available():
            self._device = "mps"
        self.tokens_per_batch = _TOKENS_PER_BATCH[self._device]
        self._model = _load(files, classifies).float().to(self._device).eval()
        config = files.settings("config.json")
        self._middle = layer_numbers(config)["middle"]
        self._has_segments = config.get("type_vocab_size", 0) > 1

    def run(self, inputs: Mapping[str, Ints]) -> Outputs:
        import torch

        tensors = {
            name: torch.from_numpy(values).to(self._device)
            for name, values in inputs.items()
            if name != "token_type_ids" or self._has_segments
        }
        with torch.inference_mode():
            result = self._model(**tensors, output_hidden_states=True)
        layers = result.get("hidden_states") or result["encoder_hidden_states"]
        parts = (result.get("logits"), layers[-1], layers[self._middle])
        return Outputs(*(None if part is None else part.cpu().numpy() for part in parts))


def _load(files: ModelFiles, classifies: bool) -> Any:
    weights = [name for name in files.names() if ".safetensors" in name and "/" not in name]
    if not weights:
        raise ResourceError(
            f"The model {files.model} has no safetensors weights. Pickled ones are never loaded, "
            "as they can run code: convert them, or choose a model with an ONNX export."
        )
    for name in weights:
        files.path(name)
    folder = files.path("config.json").parent

    from transformers import AutoModel, AutoModelForSequenceClassification
    from transformers.utils import logging

    logging.disable_progress_bar()
    # Its report on unused and missing weights is replaced by the check below.
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        kind = AutoModelForSequenceClassification if classifies else AutoModel
        model, report = kind.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    except Exception as error:  # Those of transformers, safetensors and torch share no base.
        raise damaged(folder, error) from error
    finally:
        logging.set_verbosity(verbosity)
    missing = [key for key in report["missing_keys"] if classifies or "pooler" not in key]
    if missing:
        purpose = "score pairs" if classifies else "encode texts"
        raise ResourceError(
            f"The model {files.model} cannot {purpose}: it has no weights for {min(missing)}."
        )
    return model
