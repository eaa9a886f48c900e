"""Computes the cosine of two sentence vectors, and what all groups on such an encoder share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sts.arrays import Floats
from sts.data.pairs import Pair
from sts.encoders.library import library_identity, needs_library
from sts.encoders.network import Encoded
from sts.encoders.onnx_network import PRECISIONS
from sts.encoders.published import MINILM
from sts.encoders.sentence_encoder import POOLINGS, SentenceEncoder, sentence_encoder
from sts.encoders.static import StaticEncoder
from sts.encoders.transformer import ModelChoice
from sts.errors import ConfigError
from sts.features.neural.group import PAIRS_AT_ONCE, NeuralGroup
from sts.parallel.executor import chunked
from sts.text.frozen.normalise import normalise
from sts.text.sentence import SentencePair
from sts.validation import check_choice, check_integer, check_text, invalid

# Each joins two cosines: that with the first text as the query, and that with the second.
DIRECTIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "mean": lambda forward, backward: (forward + backward) / 2,
    "min": np.minimum,
    "max": np.maximum,
}
# A model's prompt for a role is the first of these that it has.
_PROMPT_NAMES = {"query": ("query",), "document": ("document", "passage", "corpus")}


@dataclass(eq=False, repr=False)
class SentenceEncoderGroup(NeuralGroup):
    """Encodes each text by itself. Equal texts score 1, and an empty text 0 with any other.

    The first arguments are those of `NeuralGroup`.

    Args:
        onnx_precision: float32, or int8 for speed. The torch back end always uses float32.
        pooling: How token vectors become one, such as mean or cls. None takes the model's own way.
        prompt: Goes before each text, such as `query: `. None takes the model's default prompt.
        prompt_name: The name of one of the model's own prompts, to use in place of `prompt`.
        dimensions: How many leading entries of each vector to keep. None leaves it to the model.
    """

    _added_settings = frozenset(
        {"prompt", "prompt_name", "dimensions", "direction", "document_prompt"}
    )

    model: str = MINILM
    name: str = "minilm"
    onnx_precision: str = "float32"
    pooling: str | None = None
    prompt: str | None = field(default=None, kw_only=True)
    prompt_name: str | None = field(default=None, kw_only=True)
    dimensions: int | None = field(default=None, kw_only=True)

    def check_settings(self) -> None:
        super().check_settings()
        group = type(self).__name__
        check_choice(f"{group}.onnx_precision", self.onnx_precision, PRECISIONS)
        if self.pooling is not None:
            check_choice(f"{group}.pooling", self.pooling, POOLINGS)
        if not isinstance(self.prompt, str | None):
            raise invalid(f"{group}.prompt", self.prompt, "a text")
        if self.prompt_name is not None:
            check_text(f"{group}.prompt_name", self.prompt_name)
            if self.prompt is not None:
                raise ConfigError(f"Set {group}.prompt or {group}.prompt_name, but not both.")
        if self.dimensions is not None:
            check_integer(f"{group}.dimensions", self.dimensions)

    def resources(self) -> dict[str, str]:
        choice = self.choice()
        modules = (
            {self._modules_name(): library_identity(choice.files)} if choice.by_library else {}
        )
        return super().resources() | modules

    def choice(self) -> ModelChoice:
        choice, prompt = super().choice(), self.prompt
        if self.prompt_name is not None:
            if self.prompt_name not in (prompts := choice.files.prompts()):
                raise ConfigError(
                    f"The model {self.model} has no prompt named {self.prompt_name!r}. It has "
                    f"{', '.join(prompts) or 'none'}. Give the text itself as `prompt`."
                )
            prompt = prompts[self.prompt_name]
        # A saved model is run as it was when it was trained.
        saved = getattr(self, "_recorded", None)
        return replace(
            choice,
            onnx_precision=self.onnx_precision,
            pooling=self.pooling,
            prompt=prompt,
            dimensions=self.dimensions,
            by_library=self._modules_name() in saved if saved else needs_library(choice.files),
        )

    def _modules_name(self) -> str:
        return f"the modules of {self._resource_name()}"

    def prepare(self) -> None:
        sentence_encoder(self.choice())

    def compare(self, texts: tuple[str, str], first: Encoded, second: Encoded) -> Sequence[float]:
        raise NotImplementedError

    def compare_all(self, pairs: Sequence[Pair]) -> Sequence[Sequence[float]]:
        """Return a row for each of some hundred pairs of texts that differ and are not empty."""
        encoded = _encoded(self.choice(), pairs)
        return [self.compare((a, b), encoded[a], encoded[b]) for a, b in pairs]

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        rows = [row for chunk in chunked(pairs, PAIRS_AT_ONCE) for row in self._rows(chunk)]
        return np.array(rows, dtype=float).reshape(len(pairs), len(self.columns()))

    def _rows(self, pairs: Sequence[SentencePair]) -> Iterator[Sequence[float]]:
        ordered = [(min(a.text, b.text), max(a.text, b.text)) for a, b in pairs]
        rows = iter(self.compare_all([(a, b) for a, b in ordered if a and a != b]))
        for a, b in ordered:
            yield next(rows) if a and a != b else [float(a == b)] * len(self.columns())


@dataclass(eq=False, repr=False)
class Embedding(SentenceEncoderGroup):
    """Gives the cosine of two sentence vectors. The first arguments are those of its base class.

    Args:
        direction: None reads both texts alike. With `mean`, `min` or `max`, each text is read as a
            query and as a document, and the cosines of the two directions are joined in that way.
            The queries get `prompt`, or else the model's prompt named `query`.
        document_prompt: Goes before each document. None takes the model's own, if it has one.
    """

    source = "Reimers and Gurevych 2019"
    encodes_texts = True

    direction: str | None = field(default=None, kw_only=True)
    document_prompt: str | None = field(default=None, kw_only=True)

    def columns(self) -> Sequence[str]:
        return [f"{self.name}_cosine"]

    def check_settings(self) -> None:
        super().check_settings()
        if self.direction is not None and self.direction not in list(DIRECTIONS):
            wanted = "mean, min or max, as a feature must not depend on which text comes first"
            raise invalid("Embedding.direction", self.direction, wanted)
        if not isinstance(self.document_prompt, str | None):
            raise invalid("Embedding.document_prompt", self.document_prompt, "a text")
        if self.document_prompt is not None and self.direction is None:
            raise ConfigError("Embedding.document_prompt needs a direction, such as mean.")

    def choice(self, role: str = "query") -> ModelChoice:
        choice = super().choice()
        if self.direction is None:
            return choice
        prompt = choice.prompt if role == "query" else self.document_prompt
        if prompt is None:
            own = map(choice.files.prompts().get, _PROMPT_NAMES[role])
            prompt = next(filter(None, own), "")
        return replace(choice, prompt=prompt, role=role)

    def prepare(self) -> None:
        super().prepare()
        sentence_encoder(self.choice("document"))

    def compare(self, texts: tuple[str, str], first: Encoded, second: Encoded) -> Sequence[float]:
        return [float(np.clip(first.vector @ second.vector, -1.0, 1.0))]

    def compare_all(self, pairs: Sequence[Pair]) -> Sequence[Sequence[float]]:
        if self.direction is None:
            return super().compare_all(pairs)
        queries, documents = (_encoded(self.choice(role), pairs) for role in _PROMPT_NAMES)
        forward = np.array([queries[a].vector @ documents[b].vector for a, b in pairs])
        backward = np.array([queries[b].vector @ documents[a].vector for a, b in pairs])
        return DIRECTIONS[self.direction](forward, backward).clip(-1.0, 1.0)[:, None].tolist()

    def sentence_vectors(self, texts: Sequence[str], role: str = "query") -> Floats:
        """Encode texts.

        Args:
            texts: The texts.
            role: Whether a group with a `direction` reads each as a `query` or a `document`.

        Returns:
            A float32 row for each, whose dot products are cosines. An empty text gets zeros.
        """
        return normalised_vectors(sentence_encoder(self.choice(role)), texts)


def _encoded(choice: ModelChoice, pairs: Sequence[Pair]) -> dict[str, Encoded]:
    texts = [text for pair in pairs for text in pair]
    return dict(zip(texts, sentence_encoder(choice).encode(texts), strict=True))


def normalised_vectors(encoder: SentenceEncoder | StaticEncoder, texts: Sequence[str]) -> Floats:
    """Return the encoder's vectors of the normalised texts, and zeros for an empty one."""
    normalised = [normalise(text) for text in texts]
    vectors = encoder.sentence_vectors(normalised)
    vectors[[row for row, text in enumerate(normalised) if not text]] = 0.0
    return vectors
