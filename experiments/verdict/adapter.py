"""Tunes the adapter that tells whether two texts entail each other. It resumes if it is stopped."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np

from experiments.distillation.edits import edited
from experiments.verdict.entailment import mutual_entailment
from sts.data.loading import load_sets
from sts.data.pairs import Pair
from sts.encoders.adapter import Adapter
from sts.encoders.files import ModelFiles
from sts.encoders.published import NLI_DEBERTA
from sts.encoders.tuning import Examples, TuningRecipe, tune
from sts.text.frozen.frequencies import is_rare
from sts.text.frozen.normalise import normalise
from sts.text.frozen.rewriting import CHANGES, PARAPHRASES, Rule
from sts.text.frozen.words import STOP_WORDS, split_words

Labelled = list[tuple[Pair, float]]

# Tuning reads this many of a set's first pairs. The rest are left for choosing settings.
READ = {"paws/dev": 5_500, "quora/train": 14_000}
_LONGEST_EDIT = 300  # In characters, since a step's time grows with the length.


def tuned_adapter(checkpoint: Path) -> Adapter:
    """Return the adapter after one epoch on `training_pairs`."""
    pairs, targets = zip(*training_pairs(), strict=True)
    recipe = TuningRecipe(
        files=ModelFiles(NLI_DEBERTA),
        architecture="cross",
        pooling="mean",
        rank=8,
        learning_rate=8e-4,
        batch_size=16,
        epochs=1,
        replay=0.0,
        mixed_precision=False,
        seed=0,
    )
    return tune(recipe, Examples(pairs, targets), Examples(), None, checkpoint).adapter


def training_pairs() -> Labelled:
    """Return pairs that people or rules labelled, with targets from 0 to 1."""
    random = Random(0)
    paws, questions = _labelled("paws/dev")[:3_600], _labelled("quora/train")
    questions = [(_as_orders(pair), label) for pair, label in questions]
    duplicates = sorted((each for each in questions if each[1]), key=_overlap)[-4_000:]
    lookalikes = sorted((each for each in questions if not each[1]), key=_overlap)[-1_900:]
    edits = [each for each in _labelled("iterater/train") if len(each[0][0]) < _LONGEST_EDIT]
    revisions = _revised_sentences()
    texts = [pair[0] for pair, _ in questions[:7_000]] + [pair[0] for pair in revisions[::2]]
    random.shuffle(texts)
    at_random = [(text, edited(text, random.randint(1, 2), random)) for text in texts[:1_200]]
    at_random += islice(_with_word(texts[1_200:], lambda: "", random), 900)
    words = [word for text in texts for word in _content_words(text) if not is_rare(word)]
    replaced = islice(_with_word(texts[2_500:], lambda: random.choice(words), random), 500)

    examples = [
        *(((_untokenised(a), _untokenised(b)), label) for (a, b), label in paws[::2]),
        *paws[1::2],
        *_tempered([*random.sample(duplicates, 3_200), *random.sample(edits, 1_200)]),
        *lookalikes,
        *((pair, 0.0) for pair in (*random.sample(revisions, 600), *replaced)),
        *((pair, 1.0) for pair in islice(_rewritten(texts, PARAPHRASES, random), 500)),
        *((pair, 0.0) for pair in islice(_rewritten(texts[::-1], CHANGES, random), 400)),
        *zip(at_random, mutual_entailment(at_random).tolist(), strict=True),
    ]
    return [((_as_typed(a, random), _as_typed(b, random)), target) for (a, b), target in examples]


def _labelled(reference: str) -> Labelled:
    (pair_set,) = load_sets([reference])
    return list(zip(pair_set.pairs, pair_set.gold.tolist(), strict=True))[: READ.get(reference)]


def _tempered(examples: Labelled) -> Labelled:
    """Turn a yes into a weak no where the published model finds next to no entailment.

    Quora's duplicates and IteraTeR's edits for clarity often add or drop a fact.
    """
    yes = [pair for pair, label in examples if label]
    targets = np.where(mutual_entailment(yes) > 0.1, 1.0, 0.25).tolist()
    return [*zip(yes, targets, strict=True), *(each for each in examples if not each[1])]


def _revised_sentences() -> list[Pair]:
    """Return sentences of SNLI, each beside an edit that someone made to change its meaning."""
    rows, found = _labelled("snli-cf/train"), []
    for start in range(0, len(rows), 5):  # Each original is followed by its four revisions.
        original, *revisions = (pair for pair, _ in rows[start : start + 5])
        found += [
            (old, new)
            for revision in revisions
            for old, new in zip(original, revision, strict=True)
            if split_words(old) != split_words(new) and set(original) & set(revision)
        ]
    return found


def _rewritten(texts: Sequence[str], rules: Sequence[Rule], random: Random) -> Iterator[Pair]:
    for text in texts:
        (rule,) = random.choices(rules, [each.weight for each in rules])
        if (new := rule.apply(text, random)) and new != text:
            yield text, new


def _with_word(texts: Sequence[str], new: Callable[[], str], random: Random) -> Iterator[Pair]:
    """Yield texts, each beside itself with a new word, or none, in place of a content word."""
    for text in texts:
        if len(words := _content_words(text)) > 2:
            # "Of" goes along, as in "the sum of the squares".
            yield text, re.sub(rf"\b{random.choice(words)}\b( of the| of)?", new(), text, count=1)


def _content_words(text: str) -> list[str]:
    return [word for word in re.findall(r"\b[a-z]{3,}\b", text) if word not in STOP_WORDS]


def _as_orders(pair: Pair) -> Pair:
    """Turn half of the pairs that both ask "How do I...?" into instructions, which Quora lacks."""
    first, second = (
        re.fullmatch(r"How (?:do|can|should) (?:I|you|we) (.+)\?", own) for own in pair
    )
    if first and second and len(pair[0]) % 2:
        return first[1][0].upper() + first[1][1:] + ".", second[1][0].upper() + second[1][1:] + "."
    return pair


def _overlap(example: tuple[Pair, float]) -> float:
    first, second = (set(split_words(text)) for text in example[0])
    return len(first & second) / max(1, len(first | second))


def _untokenised(text: str) -> str:
    """Close up PAWS's punctuation, so that the adapter cannot tell the corpus by it."""
    return re.sub(r" (?=[.,;:?!)]|'s\b)|(?<=\() ", "", text)


def _as_typed(text: str, random: Random) -> str:
    """Sometimes drop the capitals or the last mark, as titles and messages do."""
    text = text.lower() if random.random() < 0.08 else text
    return normalise(text.rstrip(".?! ") if random.random() < 0.2 else text)
