"""Runs a model's safetensors weights through torch, on a GPU if there is one."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from sts.arrays import Ints
from sts.encoders.adapter import Adapter
from sts.encoders.deberta import with_near_positions
from sts.encoders.files import ModelFiles, damaged
from sts.encoders.network import Outputs, layer_numbers
from sts.errors import ResourceError
from sts.parallel.executor import threads

TOKENS_PER_BATCH = {"cpu": 1024, "cuda": 16_384, "mps": 8192}


class TorchNetwork:
    """Runs the model with its head if it `classifies` pairs, and with an `adapter` if given one."""

    batches_at_once = 1
    may_pad = True

    def __init__(self, files: ModelFiles, classifies: bool, adapter: Adapter | None = None) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise ResourceError(
                f"The model {files.model} needs the torch back end: install sts with its `torch` "
                "extra (in a clone: pip install '.[torch]'), or choose a model with an ONNX export."
            )
        import torch

        model = load_weights(files, classifies)
        if adapter:
            for name in adapter.updates:
                model.get_parameter(name).data += torch.from_numpy(adapter.change(name))
        self._model = model.to(choose_device())
        self.tokens_per_batch = TOKENS_PER_BATCH[model.device.type]
        self._middle = layer_numbers(files.settings("config.json"))["middle"]

    def run(self, inputs: Mapping[str, Ints]) -> Outputs:
        import torch

        with torch.inference_mode():
            result = self._model(**as_tensors(self._model, inputs), output_hidden_states=True)
        layers = result.get("hidden_states") or result["encoder_hidden_states"]
        parts = (result.get("logits"), layers[-1], layers[self._middle])
        return Outputs(*(None if part is None else part.cpu().numpy() for part in parts))


def choose_device() -> str:
    """Return the best device there is, and keep torch within this process's share of the cores."""
    import torch

    torch.set_num_threads(min(torch.get_num_threads(), threads()))
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def check_trust(files: ModelFiles, error: Exception) -> None:
    """Say how to allow a model's own code, if that is why a library did not load it."""
    if "trust_remote_code" in str(error):
        raise ResourceError(
            f"The model {files.model} comes with code of its own, which sts does not run unasked. "
            "To use it as a sentence encoder, read that code, and add the model to the environment "
            "variable STS_TRUSTED_MODELS: as NAME, or for an earlier version as NAME@COMMIT."
        ) from error


def as_tensors(model: Any, inputs: Mapping[str, Ints]) -> dict[str, Any]:
    """Return those of a batch's inputs that the model reads, on its device."""
    import torch

    has_segments = getattr(model.config, "type_vocab_size", 0) > 1
    return {
        name: torch.from_numpy(values).to(model.device)
        for name, values in inputs.items()
        if name != "token_type_ids" or has_segments
    }


def load_weights(files: ModelFiles, classifies: bool, attention: str | None = None) -> Any:
    """Return the model in float32 and without dropout, with this kind of `attention` if given."""
    files.weights()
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
            folder,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
            attn_implementation=attention,
        )
    except Exception as error:  # Those of transformers, safetensors and torch share no base.
        check_trust(files, error)
        raise damaged(folder, error) from error
    finally:
        logging.set_verbosity(verbosity)
    missing = [key for key in report["missing_keys"] if classifies or "pooler" not in key]
    if missing:
        purpose = "score pairs" if classifies else "encode texts"
        raise ResourceError(
            f"The model {files.model} cannot {purpose}: it has no weights for {min(missing)}."
        )
    return with_near_positions(model).float().eval()
