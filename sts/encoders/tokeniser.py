"""Cuts texts into a model's tokens, and groups them into batches of like length."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sts.arrays import Ints
from sts.encoders.files import ModelFiles, damaged
from sts.encoders.published import WINDOWS

_USUAL_WINDOW = 512


class Tokeniser:
    """Gives a model the tokens of a text or a pair, after its `prompt` and within its `window`."""

    def __init__(self, files: ModelFiles, prompt: str | None = None) -> None:
        self.window = _window(files)
        self._tokeniser = _load(files, self.window)
        self._padding = files.settings("config.json").get("pad_token_id") or 0
        self.prompt = files.defaults().prompt if prompt is None else prompt

    def encode(self, texts: str | tuple[str, str]) -> Any:
        """Return the tokens as the `tokenizers` library gives them."""
        if isinstance(texts, str):
            return self._tokeniser.encode(self.prompt + texts)
        # The tokeniser would otherwise pair every cut piece of one text with each of the other.
        return self._tokeniser.encode(*map(self._within_window, (self.prompt + texts[0], texts[1])))

    def padded(self, encodings: Sequence[Any]) -> dict[str, Ints]:
        """Return a network's inputs for one batch."""
        ids = np.full((len(encodings), max(1, *map(len, encodings))), self._padding, dtype=np.int64)
        mask, segments = np.zeros_like(ids), np.zeros_like(ids)
        for row, encoding in enumerate(encodings):
            ids[row, : len(encoding)] = encoding.ids
            segments[row, : len(encoding)] = encoding.type_ids
            mask[row, : len(encoding)] = 1
        return {"input_ids": ids, "attention_mask": mask, "token_type_ids": segments}

    def count_prompt_tokens(self) -> int:
        """Return how many tokens come before a text's own, if the model has a prompt."""
        tokens = self._tokeniser.encode(self.prompt)
        return len(tokens) - tokens.special_tokens_mask[-1] if self.prompt else 0

    def _within_window(self, text: str) -> str:
        if len(text) <= self.window:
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


def _load(files: ModelFiles, window: int) -> Any:
    from tokenizers import Tokenizer, normalizers

    path = files.path("tokenizer.json")
    try:
        tokeniser = Tokenizer.from_file(str(path))
    except Exception as error:  # It raises nothing narrower.
        raise damaged(path, error) from error
    tokeniser.no_padding()
    tokeniser.enable_truncation(window)
    _read_special_tokens_as_text(tokeniser)
    if files.settings("sentence_bert_config.json").get("do_lower_case"):
        steps = [normalizers.Lowercase(), tokeniser.normalizer]
        tokeniser.normalizer = normalizers.Sequence([step for step in steps if step is not None])
    return tokeniser


def _read_special_tokens_as_text(tokeniser: Any) -> None:
    """Make the tokeniser read a text's "[SEP]" as those five characters."""
    from tokenizers import Regex, models, pre_tokenizers

    tokeniser.encode_special_tokens = True
    added = tokeniser.get_added_tokens_decoder().values()
    special = [token.content for token in added if token.special]
    if not special or not isinstance(tokeniser.model, models.Unigram):
        return
    # A Unigram vocabulary also has them as its likeliest pieces. No piece spans a split.
    ends = "|".join(f"(?<={re.escape(text[:-1])}){re.escape(text[-1])}" for text in special)
    steps = [tokeniser.pre_tokenizer, pre_tokenizers.Split(Regex(ends), "merged_with_next")]
    tokeniser.pre_tokenizer = pre_tokenizers.Sequence([step for step in steps if step is not None])
