"""Sets two texts side by side, sentence by sentence, and says what became of each sentence."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sts.arrays import Floats
from sts.data.pairs import Pair
from sts.features.passages import Vectorise
from sts.model.explanation.contrast import Contrast
from sts.model.explanation.counterparts import Link, link_sentences, sentences_of, wording
from sts.model.explanation.parts import ComparedSentence, Excerpt
from sts.model.explanation.reasons import Reason
from sts.text.frozen.passages import length
from sts.text.frozen.words import split_words
from sts.text.roots import root
from sts.verdict.comparison import unaligned
from sts.verdict.marks import Piece, marked

# Texts of up to so many sentences and tokens are compared whole.
_MOST_SENTENCES, _MOST_TOKENS = 2, 100
# A reworded sentence has so many other terms, keeps less than this share, and gets this share of
# the model's scale.
_FEWEST_CHANGED, _MOST_KEPT, _LEAST_SIMILARITY = 3, 0.7, 0.5
_REWORDED = "the model finds the meaning similar, which is no proof that it is the same"


class Row(NamedTuple):
    """Holds a row of the comparison, with the reasons that a summary may take from it."""

    shown: ComparedSentence
    reasons: Sequence[Reason] = ()


def compare_sentences(
    pair: Pair, is_english: bool, vectorise: Vectorise, similarity: Callable[[list[Pair]], Floats]
) -> list[Row]:
    """Return a row for each sentence in the texts' order, or none if the texts are short.

    Args:
        pair: The texts.
        is_english: Whether the model knows them to be English.
        vectorise: Gives the vectors by which a sentence's counterpart is looked for.
        similarity: Gives the model's scores of pairs, from 0 to 1.
    """
    texts = sentences_of(pair[0]), sentences_of(pair[1])
    if max(map(len, texts)) <= _MOST_SENTENCES and max(map(length, pair)) <= _MOST_TOKENS:
        return []
    links = link_sentences(*texts, vectorise, similarity)
    versions = {link: (_text(texts[0], link.first), _text(texts[1], link.second)) for link in links}
    contrasts = {
        (a, b): Contrast((a, b), is_english)
        for a, b in versions.values()
        if wording(a) != wording(b)
    }
    vocabulary = {*map(root, split_words(pair[0]))} & {*map(root, split_words(pair[1]))}
    rewritten = [both for both, each in contrasts.items() if _is_in_other_words(each, vocabulary)]
    shares = dict(zip(rewritten, similarity(rewritten), strict=True))
    moved = _moved(links)

    def row(link: Link) -> Row:
        if link not in versions:
            return _alone(link, texts)
        both = versions[link]
        first, second = map(Excerpt, (at.start + 1 for at in link), both, marked(*both))
        if (contrast := contrasts.get(both)) is None:
            is_renumbered = any(piece.is_marked for piece in [*first.pieces, *second.pieces])
            change = "renumbered" if is_renumbered else "unchanged"
            return Row(ComparedSentence(change, link in moved, first, second))
        if shares.get(both, 0) >= _LEAST_SIMILARITY:
            return Row(ComparedSentence("reworded", link in moved, first, second, [_REWORDED]))
        details = list(map(str, contrast.details))
        shown = ComparedSentence("changed", link in moved, first, second, details)
        return Row(shown, contrast.main_reasons)

    return list(map(row, _in_order(links, moved, *map(len, texts))))


def _text(sentences: list[str], positions: range) -> str:
    return " ".join(sentences[at] for at in positions)


def _is_in_other_words(contrast: Contrast, vocabulary: set[str]) -> bool:
    """Tell whether much of both versions differs, but nothing that is known to matter.

    Two rare words that both documents use, such as `tenant` and `landlord`, are no synonyms.
    """
    return (
        min(contrast.changed_counts) >= _FEWEST_CHANGED
        and max(contrast.kept_shares) < _MOST_KEPT
        and not contrast.details
        and not all(contrast.own_specific_words(side) & vocabulary for side in (0, 1))
    )


def _alone(link: Link, texts: Sequence[list[str]]) -> Row:
    first, second = (
        Excerpt(at.start + 1, own[at.start], [Piece(own[at.start], True)]) if at else None
        for at, own in zip(link, texts, strict=True)
    )
    return Row(ComparedSentence("deleted" if first else "added", False, first, second))


def _moved(links: list[Link]) -> set[Link]:
    """Return the fewest links without which the rest have one order in both texts."""
    reordered = sorted(links, key=lambda link: link.second.start)
    edits = unaligned(list(map(str, links)), list(map(str, reordered)))
    return {links[at] for edit in edits for at in edit.first}


def _in_order(links: list[Link], moved: set[Link], *counts: int) -> Iterator[Link]:
    """Yield the links and the lone sentences in the second text's order.

    A deleted sentence follows the nearest earlier one of its text that has not moved.
    """
    starting = [{link[side].start: link for link in links} for side in (0, 1)]
    linked = [{at for link in links for at in link[side]} for side in (0, 1)]
    deleted = defaultdict[Link | None, list[Link]](list)
    anchor = None
    for at in range(counts[0]):
        if at not in linked[0]:
            deleted[anchor].append(Link(range(at, at + 1), range(0)))
        elif at in starting[0] and starting[0][at] not in moved:
            anchor = starting[0][at]
    yield from deleted[None]
    for at in range(counts[1]):
        if at not in linked[1]:
            yield Link(range(0), range(at, at + 1))
        elif link := starting[1].get(at):
            yield link
            yield from deleted[link]
