"""Hands a model to sentence-transformers if it has parts that sts does not run itself."""

import re
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from sts.arrays import Floats
from sts.encoders.files import ModelFiles, damaged, no_safetensors
from sts.encoders.hub import file_checksum, first_line
from sts.encoders.network import Encoded, layer_numbers
from sts.encoders.tokeniser import plan_batches
from sts.encoders.torch_network import TOKENS_PER_BATCH, check_trust, choose_device
from sts.encoders.transformer import ModelChoice, warn_of_cuts
from sts.errors import ConfigError, ResourceError
from sts.storage.digests import json_sha256

_OWN_MODULE = re.compile(r"sentence_transformers\.(.+\.)?(Transformer|Pooling|Normalize)")
_OTHER_VOCABULARY = re.compile(r"vocab\.(txt|json)|[^/]+\.model")
# These settings of a Transformer module change how the library reads a text.
_READING_SETTINGS = re.compile(r"\w+_(args|kwargs)|(query|document)_length")
# The library needs a model's settings, vocabularies, weights and code, but none of its exports.
_NEEDED_FILE = re.compile(r"(?!onnx/|openvino/).+\.(json|txt|model|tiktoken|jinja|safetensors|py)")
_CHARACTERS_PER_TOKEN = 4
_MOST_PADDING = 0.5


def needs_library(files: ModelFiles) -> bool:
    """Tell whether a model is more than one transformer with a `tokenizer.json` and a pooling."""
    if files.is_pinned:
        return False
    for module in files.settings("modules.json"):
        known = _OWN_MODULE.fullmatch(module["type"])
        if not known or (known[2] == "Transformer" and module["path"] not in ("", ".")):
            return True
    config, reading = files.settings("config.json"), files.settings("sentence_bert_config.json")
    names = files.all_names()
    return bool(
        config.get("is_encoder_decoder")
        or any(each.endswith("EncoderModel") for each in config.get("architectures") or ())
        or ("auto_map" in config and files.is_trusted())
        or ("tokenizer.json" not in names and any(map(_OTHER_VOCABULARY.fullmatch, names)))
        or any(value for key, value in reading.items() if _READING_SETTINGS.fullmatch(key))
        or "message" in reading.get("modality_config", ())
        or reading.get("module_output_name") == "sentence_embedding"
    )


def library_identity(files: ModelFiles) -> str:
    """Return a checksum of all that the library reads. On the Hub, the commit stands for that."""
    if not files.folder:
        return files.identity()
    return json_sha256({name: file_checksum(files.path(name)) for name in _needed(files)})


class LibraryModel:
    """Encodes texts with sentence-transformers, on a GPU if there is one."""

    def __init__(self, choice: ModelChoice) -> None:
        self._name, self._model = choice.files.model, _load(choice)
        self._prompt = choice.files.defaults().prompt if choice.prompt is None else choice.prompt
        self._role = {"task": choice.role} if choice.role else {}
        self._cut = 0
        if choice.pooling:
            self._set_pooling(choice.pooling)
        self._tokeniser = self._expose_tokens()

    def run(self, texts: Sequence[str]) -> Iterator[tuple[int, Encoded]]:
        """Yield the position of each text, and its vectors as the model's modules give them."""
        budget = TOKENS_PER_BATCH[self._model.device.type] * _CHARACTERS_PER_TOKEN
        lengths = [len(self._prompt) + len(text) for text in texts]
        for batch in plan_batches(lengths, budget, _MOST_PADDING):
            outputs = self._forward([texts[position] for position in batch])
            for row, position in enumerate(batch):
                yield position, self._encoded(texts[position], outputs, row)

    def report_cuts(self) -> None:
        """Warn once about all texts that were too long since the last report."""
        warn_of_cuts(self._name, self._model.max_seq_length, self._cut, "texts")
        self._cut = 0

    def _set_pooling(self, mode: str) -> None:
        poolings = [each for each in self._model.modules() if hasattr(each, "pooling_mode")]
        if not poolings:
            raise ConfigError(f"The model {self._name} has no pooling that could be set to {mode}.")
        for module in poolings:
            module.pooling_mode = mode

    def _expose_tokens(self) -> Any:
        """Make the model give all layers, and return its tokeniser, if it reads plain texts."""
        first = self._model[0]
        is_plain = set(getattr(first, "modality_config", ())) == {"text"}
        if not is_plain or not getattr(first.tokenizer, "is_fast", False):
            return None
        first.config.output_hidden_states = True
        first.tokenizer.split_special_tokens = True  # A text's "[SEP]" is five characters.
        return first.tokenizer

    def _forward(self, texts: list[str]) -> dict[str, Any]:
        import torch
        from sentence_transformers.util import batch_to_device

        try:
            inputs = self._model.preprocess(texts, prompt=self._prompt, **self._role)
            with torch.inference_mode():
                return self._model(batch_to_device(inputs, self._model.device), **self._role)
        except (RuntimeError, ValueError) as error:
            raise ResourceError(f"Cannot run {self._name}: {first_line(error)}") from error

    def _encoded(self, text: str, outputs: dict[str, Any], row: int) -> Encoded:
        vector = _array(outputs["sentence_embedding"][row])
        if self._tokeniser and (layers := outputs.get("all_layer_embeddings")):
            # The library keeps no offsets, so the text is tokenised again.
            tokens = self._tokeniser(self._prompt + text, truncation=True).encodings[0]
            self._cut += bool(tokens.overflowing)
            own = outputs["attention_mask"][row].bool()
            if tokens.ids == outputs["input_ids"][row, own].tolist():
                numbers = layer_numbers({"n_layers": len(layers) - 1})
                last, middle = (_array(layers[number][row, own]) for number in numbers.values())
                return Encoded.after_prompt(self._prompt, vector, tokens.offsets, last, middle)
        return Encoded(vector, np.empty((0, 2), int), np.empty((0, 0)), None)


def _load(choice: ModelChoice) -> Any:
    files = choice.files
    if choice.backend == "onnx" or choice.onnx_file:
        raise ConfigError(
            f"Only sentence-transformers can run {files.model}, and it does so with torch. Leave "
            "out the group's backend and onnx_file."
        )
    if not find_spec("sentence_transformers"):
        raise ResourceError(
            f"The model {files.model} needs sentence-transformers: install sts with its `torch` "
            "extra (in a clone: pip install '.[torch]')."
        )
    folder = _checked_folder(files)

    import torch
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    is_trusted = files.is_trusted()
    try:
        model = SentenceTransformer(
            str(folder),
            device=choose_device(),
            trust_remote_code=is_trusted,
            local_files_only=not is_trusted,  # A model's code may lie in another repository.
            model_kwargs={"dtype": torch.float32, "use_safetensors": True},
        )
    except Exception as error:  # Those of the libraries share no base.
        check_trust(files, error)
        raise damaged(folder, error) from error
    return model.float().eval()


def _checked_folder(files: ModelFiles) -> Path:
    """Download what the library needs, and return its folder, unless it would misread the model."""
    kind = files.settings("config_sentence_transformers.json").get("model_type")
    if kind not in (None, "SentenceTransformer"):
        raise ResourceError(f"The model {files.model} is a {kind}, which has no dense vector.")
    paths = list(map(PurePosixPath, files.all_names()))
    pickled = {path.parent for path in paths if path.match("pytorch_model*.bin")}
    if pickled - {path.parent for path in paths if path.suffix == ".safetensors"}:
        raise no_safetensors(files.model)
    for name in _needed(files):
        files.path(name)
    return files.path("modules.json" if files.settings("modules.json") else "config.json").parent


def _needed(files: ModelFiles) -> Iterator[str]:
    return filter(_NEEDED_FILE.fullmatch, files.all_names())


def _array(tensor: Any) -> Floats:
    """Return a copy, so that one kept text does not hold on to its whole batch."""
    return tensor.cpu().numpy().copy()
