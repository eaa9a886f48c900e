"""Lays out the links between two tables as cards: a left row, and its candidates on the right."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np

from sts.data.pairs import Scale
from sts.retrieval.distinct import EMPTY
from sts.retrieval.links import (
    Links,
    best,
    is_among,
    joined,
    keys,
    make_links,
    without,
    without_repeats,
)
from sts.retrieval.matching import between_rows
from sts.tasks.duplicates import Duplicates
from sts.tasks.match import Matches
from sts.tasks.review.items import (
    NEAR_THE_THRESHOLD,
    Item,
    Items,
    closest_first,
    fill_page,
    items_of,
)

# A row has this many candidates in reserve, for when the user rejects its match.
_IN_RESERVE = 4
# A match is doubtful within this share of the scale from the threshold, or from the next candidate.
_NARROW_MARGIN = 0.05


def match_items(found: Matches, scale: Scale) -> Items:
    """Return the questions, and then a card for each left row, from the least sure on."""
    least = -np.inf if found.threshold is None else found.threshold
    margin, matched = _NARROW_MARGIN * (scale.high - scale.low), found.links["second"] >= 0
    cards = _Cards(found, found.top, found.one_to_one)
    pairs = cards.listed(joined([found.links[matched], found.pairs]))
    rivals = cards.rivals(found.candidates, pairs)
    weakest = np.full(len(found.rows.texts), np.inf)
    np.minimum.at(weakest, pairs["first"], pairs["value"])
    close = best(rivals, 1)
    close = close[close["value"] >= np.maximum(least, weakest[close["first"]] - margin)]
    is_doubtful = (abs(pairs["value"] - least) < margin) | np.isin(pairs["first"], close["first"])
    sure = pairs[~is_doubtful]
    is_matched = is_among(sure, cards.listed(found.links[matched]))
    return cards.items(
        doubtful=closest_first(pairs[is_doubtful], max(least, scale.low)),
        proposed=closest_first(sure[is_matched], scale.low),
        others=closest_first(sure[~is_matched], max(least, scale.low)),
        close=close,
        rivals=without(rivals, close),
        eligible=found.candidates[found.candidates["value"] >= least],
        outcome=found.links[matched],
    )


def against_items(found: Duplicates) -> Items:
    """Return the questions, and then a card for each row that resembles one of the other table."""
    cards, threshold = _Cards(found, top=1, one_to_one=False), found.search.threshold
    eligible = without_repeats(cards.between_texts(found.proposed))
    doubtful, proposed = cards.listed(found.doubtful), cards.listed(found.removed)
    others = without(cards.listed(found.pairs), joined([doubtful, proposed]))
    return cards.items(
        doubtful=doubtful[np.argsort(-doubtful["value"], kind="stable")],
        proposed=closest_first(proposed, threshold),
        others=closest_first(others, threshold),
        close=joined([]),
        rivals=cards.rivals(eligible, joined([doubtful, proposed, others])),
        eligible=eligible,
        outcome=found.removed,
    )


class _Cards:
    """Gives each distinct left text a card. In a one-to-one match, each row has its own."""

    def __init__(self, found: Duplicates | Matches, top: int, one_to_one: bool) -> None:
        self._found, self._most, self._one_to_one = found, top + _IN_RESERVE, one_to_one
        self._left, self._right = found.distinct

    def between_texts(self, links: Links) -> Links:
        """Return links between rows as links between their texts."""
        texts = self._left.numbers[links["first"]], self._right.numbers[links["second"]]
        return make_links(*texts, links["value"])

    def listed(self, links: Links) -> Links:
        """Return links between rows once each, with each text's first row for its repeats."""
        if not self._one_to_one:
            texts = self.between_texts(links)
            rows = self._left.row(texts["first"]), self._right.row(texts["second"])
            links = make_links(*rows, links["value"])
        return links[np.sort(np.unique(keys(links), return_index=True)[1])]

    def rivals(self, candidates: Links, listed: Links) -> Links:
        """Return the best of the `candidates` between texts that a card does not list yet."""
        rivals = self.listed(between_rows(self._first_few(candidates), self._left, self._right))
        firsts = self._right.row(self._right.numbers[listed["second"]])
        return best(without(rivals, make_links(listed["first"], firsts)))

    def items(
        self,
        *,
        doubtful: Links,
        proposed: Links,
        others: Links,
        close: Links,
        rivals: Links,
        eligible: Links,
        outcome: Links,
    ) -> Items:
        """Return as many cards as fit, in the order in which their rows first occur here.

        Args:
            doubtful: The pairs of this kind, as `Item` describes it.
            proposed: Likewise.
            others: Likewise.
            close: Likewise.
            rivals: Likewise.
            eligible: The links between texts that may become a match without being accepted.
            outcome: The links between rows that the command has made.
        """
        left, right, found = self._left, self._right, self._found
        questions, few = self.listed(found.questions), self._first_few(eligible)
        pairs = joined([doubtful, proposed, others, close, rivals, questions])
        rights = defaultdict[int, list[int]](list)
        for text, other, _ in joined([self.between_texts(pairs), few]).tolist():
            rights[text].append(len(left.texts) + other)

        def with_candidates(rows: list[int]) -> Iterator[list[int]]:
            return ([text, *rights[text]] for text in left.numbers[rows].tolist())

        fitted = found.decisions.fitted
        decided = chain(
            *with_candidates([row for own in fitted for row in own.first]),
            len(left.texts) + right.numbers[[row for own in fitted for row in own.second]],
        )
        wanted = joined([questions, others[:NEAR_THE_THRESHOLD], doubtful, proposed, others])
        sizes = np.concatenate([left.counts, right.counts])
        is_chosen = fill_page(sizes, decided, with_candidates(wanted["first"].tolist()))
        is_shown = [
            (own.numbers != EMPTY) & np.append(is_chosen, False)[start + own.numbers]
            for own, start in ((left, 0), (right, len(left.texts)))
        ]

        def shown(links: Links) -> Links:
            return links[is_shown[0][links["first"]]]

        cards = defaultdict[int, list[Item]](list)
        for item in chain(
            items_of("doubtful", shown(doubtful)),
            items_of("proposed", shown(proposed)),
            items_of("other", shown(others)),
            items_of("close", shown(close)),
            items_of("rival", shown(rivals)),
        ):
            cards[item.head].append(item)
        by_score = (sorted(card, key=lambda item: -item.score) for card in cards.values())
        has_more = np.isin(left.numbers, without(eligible, few)["first"])
        return Items(
            pairs=[*items_of("question", shown(questions)), *chain.from_iterable(by_score)],
            rows=list(map(np.flatnonzero, is_shown)),
            links=shown(outcome)
            if self._one_to_one
            else self._ranked(few[is_chosen[few["first"]]]),
            left_out=int((~is_shown[0][np.union1d(outcome["first"], doubtful["first"])]).sum()),
            cut=np.flatnonzero(has_more & is_shown[0]),
        )

    def _first_few(self, links: Links) -> Links:
        """Return each left text's best links to other texts, and any that the user has decided."""
        decided = self._found.compared.decided
        return joined([links[is_among(links, decided)], best(without(links, decided), self._most)])

    def _ranked(self, links: Links) -> Links:
        """Return links between texts as links between their rows, each left row's best first."""
        seconds, owners = self._right.rows(links["second"], self._most)
        firsts, own = self._left.rows(links["first"][owners])
        return best(make_links(firsts, seconds[own], links["value"][owners][own]))
