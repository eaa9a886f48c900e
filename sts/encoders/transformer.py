"""Tokenises texts and runs them through a network, in batches of like length."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sts.arrays import Ints
from sts.encoders.files import ModelFiles, damaged
from sts.encoders.network import Network, Outputs
from sts.encoders.onnx_network import OnnxNetwork
from sts.encoders.published import WINDOWS
from sts.encoders.torch_network import TorchNetwork
from sts.errors import ResourceError
from sts.parallel.executor import Executor, InProcess, Threads

log = logging.getLogger(__name__)

BACKENDS = ("auto", "onnx", "torch")
_USUAL_EXPORTS = ("onnx/model.onnx", "model.onnx")
_USUAL_WINDOW = 512
_MOST_PADDING = 0.1
# Starting threads takes longer than encoding a few short texts.
_BATCHES_WORTH_THREADS = 4


@dataclass(frozen=True)
class ModelChoice:
    """Holds all that decides an encoder's values. A neural group describes each setting."""

    files: ModelFiles
    backend: str = "auto"
    onnx_file: str | None = None
    onnx_precision: str = "float32"
    pooling: str | None = None


class Transformer:
    """Joins a model's tokeniser to its network, with the model's head if it `classifies` pairs."""

    def __init__(self, choice: ModelChoice, classifies: bool) -> None:
        files = choice.files
        self.name = files.model
        self._network = _load_network(choice, classifies)
        self._window = _window(files)
        self._tokeniser = _load_tokeniser(files, self._window)
        self._padding = files.settings("config.json").get("pad_token_id") or 0
        self.prompt = files.defaults().prompt
        self._cut = 0

    def run(self, inputs: Sequence[str | tuple[str, str]]) -> Iterator[tuple[int, Any, Outputs]]:
        """Yield the position, tokens and outputs of each text or pair, shortest first."""
        encodings = [self._tokenise(texts) for texts in inputs]
        lengths = [len(encoding) for encoding in encodings]
        self._cut += sum(bool(encoding.overflowing) for encoding in encodings)
        padding = _MOST_PADDING if self._network.may_pad else 0.0
        batches = list(plan_batches(lengths, self._network.tokens_per_batch, padding))
        feeds = (self._padded([encodings[position] for position in batch]) for batch in batches)
        executor: Executor = InProcess()
        if self._network.batches_at_once > 1 and len(batches) >= _BATCHES_WORTH_THREADS:
            executor = Threads(self._network.batches_at_once, shares_memory=True)
        results = executor.map(self._network.run, feeds)
        for batch, (logits, *layers) in zip(batches, results, strict=True):
            for row, position in enumerate(batch):
                own = (None if x is None else x[row, : lengths[position]] for x in layers)
                outputs = Outputs(None if logits is None else logits[row], *own)
                yield position, encodings[position], outputs

    def count_prompt_tokens(self) -> int:
        """Return how many tokens come before a text's own, if the model has a prompt."""
        tokens = self._tokeniser.encode(self.prompt)
        return len(tokens) - tokens.special_tokens_mask[-1] if self.prompt else 0

    def report_cuts(self, unit: str, inputs_each: int = 1) -> None:
        """Warn once about all that was too long since the last report."""
        if self._cut:
            log.warning(
                "%s reads at most %d tokens, so the end was cut off %d of the %s.",
                *(self.name, self._window, self._cut // inputs_each, unit),
            )
        self._cut = 0

    def _padded(self, encodings: Sequence[Any]) -> dict[str, Ints]:
        ids = np.full((len(encodings), max(1, *map(len, encodings))), self._padding, dtype=np.int64)
        mask, segments = np.zeros_like(ids), np.zeros_like(ids)
        for row, encoding in enumerate(encodings):
            ids[row, : len(encoding)] = encoding.ids
            segments[row, : len(encoding)] = encoding.type_ids
            mask[row, : len(encoding)] = 1
        return {"input_ids": ids, "attention_mask": mask, "token_type_ids": segments}

    def _tokenise(self, texts: str | tuple[str, str]) -> Any:
        if isinstance(texts, str):
            return self._tokeniser.encode(self.prompt + texts)
        # The tokeniser would otherwise pair every cut piece of one text with each of the other.
        return self._tokeniser.encode(*map(self._within_window, (self.prompt + texts[0], texts[1])))

    def _within_window(self, text: str) -> str:
        if len(text) <= self._window:
            return text
        tokens = self._tokeniser.encode(text, add_special_tokens=False)
        return text[: tokens.offsets[-1][1]] if tokens.overflowing else text


def plan_batches(lengths: Sequence[int], budget: int, padding: float) -> Iterator[list[int]]:
    """Yield batches of positions by rising length, within `budget` tokens and this `padding`."""
    batch: list[int] = []
    tokens = 0
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = (len(batch) + 1) * lengths[position]
        if batch and padded > min(budget, (tokens + lengths[position]) * (1 + padding)):
            yield batch
            batch, tokens = [], 0
        batch.append(position)
        tokens += lengths[position]
    if batch:
        yield batch


def _load_network(choice: ModelChoice, classifies: bool) -> Network:
    names = choice.files.names()
    exports = [name for name in _USUAL_EXPORTS if name in names]
    if choice.backend == "auto" and any(name.endswith(".safetensors") for name in names):
        # Optimum sets the weights apart for models over 2 GB, which torch needs no copy of.
        exports = [name for name in exports if f"{name}_data" not in names]
    export = choice.onnx_file or next(iter(exports), None)
    if export and choice.backend != "torch":
        return OnnxNetwork(choice.files, export, choice.onnx_precision)
    if choice.backend == "onnx":
        raise ResourceError(
            f"The model {choice.files.model} has no ONNX export named "
            f"{' or '.join(_USUAL_EXPORTS)}. Name one in onnx_file, or set backend to torch."
        )
    return TorchNetwork(choice.files, classifies)


def _window(files: ModelFiles) -> int:
    """Return the most tokens that the model reads."""
    own = files.settings("sentence_bert_config.json").get("max_seq_length")
    if own := own or WINDOWS.get(files.model):
        return own
    config = files.settings("config.json")
    positions = config.get("max_position_embeddings", _USUAL_WINDOW)
    # RoBERTa and its kin keep two positions for padding, and so have 514 for a window of 512.
    positions -= 2 * (positions % 8 == 2)
    return min(
        positions, files.settings("tokenizer_config.json").get("model_max_length", positions)
    )


def _load_tokeniser(files: ModelFiles, window: int) -> Any:
    from tokenizers import Tokenizer, normalizers

    path = files.path("tokenizer.json")
    try:
        tokeniser = Tokenizer.from_file(str(path))
    except Exception as error:  # It raises nothing narrower.
        raise damaged(path, error) from error
    tokeniser.no_padding()
    tokeniser.enable_truncation(window)
    # A text that holds "[SEP]" means those five characters.
    tokeniser.encode_special_tokens = True
    if files.settings("sentence_bert_config.json").get("do_lower_case"):
        steps = [normalizers.Lowercase(), tokeniser.normalizer]
        tokeniser.normalizer = normalizers.Sequence([step for step in steps if step is not None])
    return tokeniser
