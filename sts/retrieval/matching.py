"""Finds for the texts of one list the closest in another, by their meaning and their characters."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sts.arrays import Floats, Ints
from sts.data.pairs import UNIT_SCALE, Scale
from sts.retrieval.assignment import best_amounts
from sts.retrieval.distinct import Distinct
from sts.retrieval.job import Job, score_promising
from sts.retrieval.links import (
    Links,
    best,
    every_link,
    highest_first,
    joined,
    make_links,
    ranks,
    without,
    without_repeats,
)
from sts.retrieval.neighbours import NeighbourSearch, cosines
from sts.retrieval.trigrams import Trigrams
from sts.text.standard import is_name, standard_name

_MOST_PAIRS_IN_FULL = 5_000
_UNITS = 1_000_000
# Among firms of one name, the one with the same legal form is the better match.
_OTHER_LEGAL_FORM = 0.98


class ByField(NamedTuple):
    """Says how far the fields of linked records agree, and how much of the characters that is."""

    agreement: Callable[[Links], Floats]
    weight: float


def score_candidates(
    job: Job,
    left: Distinct,
    right: Distinct,
    *,
    lowest: float | None,
    characters: float,
    method: str,
    neighbours: int,
    accepted: Links,
    by_field: ByField | None = None,
) -> tuple[Links, str]:
    """Score each left text with its candidates among the right ones.

    Args:
        job: The job.
        left: The texts to find matches for.
        right: The texts to choose from.
        lowest: The least score that is of interest, if there is one.
        characters: The weight of the trigrams' cosine in a score. The model has the rest.
        method: How to find candidates: one of `METHODS`.
        neighbours: How many candidates a left text has.
        accepted: Links that are scored even if they are no candidates.
        by_field: The comparison of records field by field, which takes over from the trigrams.

    Returns:
        The links between the distinct texts, and the way in which they were found.
    """
    count, scale = len(left.texts), job.model.scale
    method = job.method(method, few=count * len(right.texts) <= _MOST_PAIRS_IN_FULL, usual="both")
    if not count or not right.texts:
        return joined([]), method
    texts, read, forms = _spellings([*left.texts, *right.texts], standard=characters > 0)
    spaces = {}
    if method in ("embedding", "both"):
        vectors = job.vectors(read)
        spaces["embedding"] = vectors[:count], vectors[count:]
    if method in ("tfidf", "both") or characters:
        spaces["tfidf"] = _trigrams(texts[:count], texts[count:])

    def score(job: Job, links: Links) -> Links:
        scored = job.scored(read[:count], read[count:], links) if characters < 1 else links.copy()
        if characters:
            shares = cosines(*spaces["tfidf"], links)
            if by_field:
                shares = (1 - by_field.weight) * shares + by_field.weight * by_field.agreement(
                    links
                )
            shares = shares.round(5).clip(0, 1)
            shares[forms[links["first"]] != forms[links["second"] + count]] *= _OTHER_LEGAL_FORM
            own = UNIT_SCALE.convert(shares.astype(float), to=scale)
            scored["value"] = (1 - characters) * scored["value"] + characters * own
        return scored

    given = score(replace(job, screen=None), accepted)
    if method == "all":
        every = left.allowed(every_link(count, len(right.texts)), right)
        return joined([score(job, without(every, given)), given]), method
    used = {name: space for name, space in spaces.items() if method in (name, "both")}
    search = partial(NeighbourSearch, most=neighbours, conditions=left.conditions_with(right))
    links = without_repeats(joined(job.neighbours(search(*used[name]), name) for name in used))
    links["value"] = np.mean([cosines(*space, links) for space in used.values()], axis=0)
    links = without(best(links, neighbours), given)
    scorer = partial(score, job.for_pairs(len(links)))
    scored = scorer(links) if lowest is None else score_promising(links, scorer, lowest)
    return joined([scored, given]), method


def _spellings(texts: list[str], standard: bool) -> tuple[list[str], list[str], Ints]:
    """Return the texts for the trigrams and for the model, and a number for each legal form.

    In the `standard` spelling, numerals and legal forms cannot decide against a name. The model
    still reads a sentence as it was written.
    """
    if not standard:
        return texts, texts, np.zeros(len(texts), int)
    names = list(map(standard_name, texts))
    read = [own.text if is_name(text) else text for text, own in zip(texts, names, strict=True)]
    forms = np.unique([name.legal_form for name in names], return_inverse=True)[1]
    return [name.text for name in names], read, forms


def _trigrams(left: list[str], right: list[str]) -> tuple[Any, Any]:
    """Return both lists' vectors. A repeat that a decision has set apart changes no weight."""
    once = [*dict.fromkeys(left), *dict.fromkeys(right)]
    vectors, row = Trigrams(once, codes=True).vectors, {text: at for at, text in enumerate(once)}
    return vectors[[row[text] for text in left]], vectors[[row[text] for text in right]]


def top_matches(links: Links, left: Distinct, right: Distinct, top: int, accepted: Links) -> Links:
    """Return the links from each left row to its `top` right rows, given those between texts.

    The `accepted` links come first, however many they are.
    """
    links = best(links, top)
    rows, owners = right.rows(links["second"], top)
    links = best(make_links(links["first"][owners], rows, links["value"][owners]), top)
    given = between_rows(accepted, left, right)
    links = joined([given, without(best(_from_rows(links, left)), given)])
    order = np.argsort(links["first"], kind="stable")
    return links[order[(ranks(links["first"][order]) < top) | (order < len(given))]]


def between_rows(links: Links, left: Distinct, right: Distinct) -> Links:
    """Return links between texts as links from each left row to a text's first row, best first."""
    to_rows = make_links(links["first"], right.row(links["second"]), links["value"])
    return best(_from_rows(to_rows, left))


def assignment(
    links: Links, left: Distinct, right: Distinct, scale: Scale, accepted: Links
) -> Links:
    """Return links between rows, of which no two share a row, given those between texts.

    Each `accepted` link is used, and is preferred for its texts' repeats. The rest have the highest
    sum of squared shares of the scale, so that a close match is not given up for two poor ones.
    """
    others = without(links, accepted)
    shares = np.append(np.ones(len(accepted)), scale.convert(others["value"], to=UNIT_SCALE))
    links, gains = joined([accepted, others]), 1 + (_UNITS * shares**2).round().astype(int)
    supply = left.counts - np.bincount(accepted["first"], minlength=len(left.texts))
    capacity = right.counts - np.bincount(accepted["second"], minlength=len(right.texts))
    amounts = best_amounts(links["first"], links["second"], gains, supply, capacity)
    amounts[: len(accepted)] += 1
    used = highest_first(np.repeat(links, amounts))
    rows = _dealt(left, used["first"]), _dealt(right, used["second"])
    return best(make_links(*rows, used["value"]))


def _dealt(texts: Distinct, numbers: Ints) -> Ints:
    """Return a different row for each use of a text. Its earlier uses get its earlier rows."""
    order, repeats = np.argsort(numbers, kind="stable"), np.empty(len(numbers), int)
    repeats[order] = ranks(numbers[order])
    return texts.row(numbers, repeats)


def _from_rows(links: Links, left: Distinct) -> Links:
    """Return the links with one for each row of its first text."""
    rows, owners = left.rows(links["first"])
    return make_links(rows, links["second"][owners], links["value"][owners])
