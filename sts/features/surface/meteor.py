"""Computes METEOR (Banerjee and Lavie 2005; Denkowski and Lavie 2014) and its word alignment.

The alignment has the most matches, stage by stage, and then the fewest chunks. A link is two
matches that are neighbours in both texts. Chunks are matches minus links, so the search is for the
most links. That is NP-hard, hence the limits below.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import numpy as np

from sts.arrays import Ints
from sts.cache import word_cache
from sts.features.group import SimilarityGroup
from sts.fetch.lookup import checksum, fetch
from sts.jit import kernel
from sts.lexicons.ppdb import PPDB_RESOURCE, load_paraphrases
from sts.lexicons.wordnet.database import WORDNET_RESOURCE, Senses, load_wordnet
from sts.text.frozen.words import STOP_WORDS, stem
from sts.text.sentence import Sentence
from sts.validation import check_choice, check_list

STAGES = ("exact", "stem", "synonym", "paraphrase")
STAGE_RESOURCES = {"synonym": WORDNET_RESOURCE, "paraphrase": PPDB_RESOURCE}

_MAX_WORDS = 128  # Longer texts get a beam search in place of the exact one.
_MAX_BRANCHES = 300
_BEAM_WIDTH = 4
# Whole numbers keep the sums exact. All distances, which only break ties, are below half a link.
_HALF_LINK = _MAX_WORDS**2
_LINK = 2 * _HALF_LINK
_FAR = 1 << 62

# A position in the first text and one in the second.
Cell: TypeAlias = tuple[int, int]
# For each stage and each word of the first text, its possible partners' positions as set bits.
Candidates: TypeAlias = Sequence[Sequence[int]]
_Trail: TypeAlias = "tuple[Cell, _Trail] | None"


class Parameters(NamedTuple):
    """Holds one published tuning of the score."""

    alpha: float  # The weight of recall against precision.
    beta: float  # The exponent of the fragmentation.
    gamma: float  # The greatest penalty.
    delta: float  # The weight of content words against function words.
    stage_weights: tuple[float, ...]
    waives_penalty: bool  # For texts that match entirely, in one chunk.


PARAMETERS = {
    "original": Parameters(0.9, 3.0, 0.5, 0.5, (1.0, 1.0, 1.0, 1.0), False),
    "ranking": Parameters(0.85, 0.2, 0.6, 0.75, (1.0, 0.6, 0.8, 0.6), True),
    "adequacy": Parameters(0.75, 1.4, 0.45, 0.7, (1.0, 1.0, 0.6, 0.8), True),
}


class Match(NamedTuple):
    """Pairs a word's position in the first text with one in the second, at some stage."""

    first: int
    second: int
    stage: str


@dataclass(eq=False, repr=False)
class Meteor(SimilarityGroup):
    """Gives METEOR's mean over both directions, and the lower and higher of precision and recall.

    Args:
        stages: The grounds on which words match, in order: exact, stem, synonym or paraphrase.
        parameters: The published tuning: original (2005), or ranking or adequacy (METEOR 1.5).
    """

    source = "Banerjee and Lavie 2005; Denkowski and Lavie 2014"

    stages: Sequence[str] = STAGES
    parameters: str = "adequacy"

    def columns(self) -> Sequence[str]:
        return ("meteor", "meteor_lower_coverage", "meteor_higher_coverage")

    def check_settings(self) -> None:
        check_choice("meteor.parameters", self.parameters, PARAMETERS)
        for stage in check_list("meteor.stages", self.stages):
            check_choice("meteor.stages", stage, STAGES)

    def resources(self) -> dict[str, str]:
        self.check_settings()
        names = [name for stage, name in STAGE_RESOURCES.items() if stage in self.stages]
        return {name: checksum(name) for name in names}

    def prepare(self) -> None:
        super().prepare()
        if "synonym" in self.stages:
            load_wordnet()
        if "paraphrase" in self.stages:
            fetch(PPDB_RESOURCE)

    def alignment(self, first: Sentence, second: Sentence) -> list[Match]:
        """Return the matches behind the columns, as positions in each sentence's `words`."""
        # Equally good alignments may score differently, so the order of the texts is fixed.
        if first.words <= second.words:
            return align(first.words, second.words, self.stages)
        return sorted(Match(j, i, stage) for i, j, stage in self.alignment(second, first))

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        texts, parameters = sorted((first.words, second.words)), PARAMETERS[self.parameters]
        matches = align(texts[0], texts[1], self.stages)
        forward, precision, recall = meteor(texts[0], texts[1], matches, parameters)
        swapped = [Match(j, i, stage) for i, j, stage in matches]
        backward, _, _ = meteor(texts[1], texts[0], swapped, parameters)
        return (forward + backward) / 2, min(precision, recall), max(precision, recall)


def meteor(
    reference: Sequence[str],
    candidate: Sequence[str],
    matches: Sequence[Match],
    parameters: Parameters,
) -> tuple[float, float, float]:
    """Return the score, precision and recall of a candidate that is aligned with its reference."""
    if not matches:
        return 0.0, 0.0, 0.0
    alpha, beta, gamma, delta, stage_weights, waives_penalty = parameters
    credits = [stage_weights[STAGES.index(match.stage)] for match in matches]

    def coverage(words: Sequence[str], positions: Iterable[int]) -> float:
        weights = [1 - delta if word in STOP_WORDS else delta for word in words]
        matched = zip(credits, positions, strict=True)
        return sum(credit * weights[position] for credit, position in matched) / sum(weights)

    recall = coverage(reference, (match.first for match in matches))
    precision = coverage(candidate, (match.second for match in matches))
    cells = {(row, column) for row, column, _ in matches}
    chunks = sum((row - 1, column - 1) not in cells for row, column in cells)
    if waives_penalty and chunks == 1 and len(matches) == len(reference) == len(candidate):
        chunks = 0
    f_mean = precision * recall / (alpha * precision + (1 - alpha) * recall)
    return f_mean * (1 - gamma * (chunks / len(matches)) ** beta), precision, recall


def align(
    first: Sequence[str], second: Sequence[str], stages: Sequence[str] = STAGES
) -> list[Match]:
    """Pair the words of two texts one to one.

    Each stage gets as many matches as the earlier ones allow, and of such alignments the one with
    the fewest chunks is chosen.

    Args:
        first: The lower-cased words of one text.
        second: Those of the other.
        stages: The grounds on which words match, in order: exact, stem, synonym or paraphrase.

    Returns:
        The matches, in the order of the first text.
    """
    candidates = _candidates(first, second, stages)
    is_long = max(len(first), len(second)) > _MAX_WORDS
    chosen = beam_search(candidates) if is_long else fewest_chunks(candidates, len(second))
    return [Match(row, column, stages[stage]) for (row, column), stage in sorted(chosen.items())]


def _candidates(first: Sequence[str], second: Sequence[str], stages: Sequence[str]) -> Candidates:
    places: defaultdict[str, int] = defaultdict(int)
    for position, word in enumerate(second):
        places[word] |= 1 << position
    mine, theirs = Counter(first), Counter(second)
    candidates = []
    for stage in stages:
        check_choice("A stage", stage, STAGES)
        offers: defaultdict[Hashable, int] = defaultdict(int)
        for word in theirs:
            for key in (word,) if stage == "paraphrase" else _keys(word, stage):
                offers[key] |= places[word]
        partners: defaultdict[str, int] = defaultdict(int)
        for word in mine:
            for key in offers.keys() & _keys(word, stage):
                partners[word] |= offers[key]
        candidates.append([partners[word] for word in first])
        if stage == stages[0] == "exact":
            # A word is now left only in the text that has more of it.
            mine, theirs = mine - theirs, theirs - mine
    return candidates


def _keys(word: str, stage: str) -> Iterable[Hashable]:
    """Return what a word seeks in a partner at this stage."""
    if stage == "synonym":
        return _synsets(word)
    if stage == "paraphrase":
        return load_paraphrases().get(word, ())
    return (stem(word) if stage == "stem" else word,)


@word_cache
def _synsets(word: str) -> Senses:
    return load_wordnet().synsets(word)


def fewest_chunks(candidates: Candidates, columns: int) -> dict[Cell, int]:
    """Return the matches of the best alignment, each with the number of its stage."""
    stages: dict[Cell, int] = {}
    # The table has a blank border, so that every match has neighbours to look at.
    worth = np.zeros((len(candidates[0]) + 2, columns + 2), np.int64)
    for stage, partners in reversed(list(enumerate(candidates))):
        # A match outweighs all matches of later stages, and all links, put together.
        value = _LINK * (_MAX_WORDS + 1) ** (len(candidates) - stage)
        for row, bits in enumerate(partners):
            while bits:
                column, bits = _lowest_bit(bits), bits & bits - 1
                worth[row + 1, column + 1], stages[row, column] = value, stage
    cells = ((row - 1, column - 1) for row, column in _branch_and_bound(worth).items())
    return {cell: stages[cell] for cell in cells}


def _branch_and_bound(worth: Ints) -> Mapping[int, int]:
    """Return the column of each matched row, for the greatest sum of worth and links.

    Paying each match half of every link that it could be in leaves an assignment problem, whose
    optimum is an upper bound. Where half a link was paid in vain, one branch gives the link up and
    the other insists on it.
    """
    rows, columns = np.nonzero(worth)
    links, weights = np.zeros_like(worth), np.zeros_like(worth)
    links[rows, columns] = worth[rows + 1, columns + 1] > 0
    halves = links[rows, columns] + links[rows - 1, columns - 1]
    weights[rows, columns] = worth[rows, columns] + halves * _HALF_LINK - abs(rows - columns)
    best: dict[int, int] = {}
    best_value, branches = 0, [(weights, links)]
    for _ in range(_MAX_BRANCHES):
        weights, links = branches.pop()
        partners = {row: column for row, column in enumerate(_assign(weights).tolist()) if column}
        value = bound = top = left = 0
        for row, column in partners.items():
            is_linked = partners.get(row + 1) == column + 1
            value += worth.item(row, column) + is_linked * _LINK
            bound += weights.item(row, column) + abs(row - column)
            if links[row, column] and not is_linked:
                top, left = row, column
            elif links[row - 1, column - 1] and partners.get(row - 1) != column - 1:
                top, left = row - 1, column - 1
        if value > best_value:
            best, best_value = partners, value
        if bound >= best_value + _LINK:
            ends = [top, top + 1], [left, left + 1]
            if weights[ends].all():
                unrivalled = weights.copy()
                unrivalled[ends[0]] = unrivalled[:, ends[1]] = 0
                unrivalled[ends] = weights[ends]
                branches.append((unrivalled, links.copy()))
            links[top, left] = 0
            weights[ends] = np.maximum(weights[ends] - _HALF_LINK, 0)
            branches.append((weights, links))
        if not branches:
            break
    return best


@kernel()
def _assign(weights: Ints) -> Ints:
    """Return each row's column, or 0, in the heaviest matching, by the Hungarian method.

    SciPy's solver breaks ties otherwise, and the scores of saved models depend on how they fall.
    """
    rows, columns = weights.shape
    # Each row may fall back on a spare column of weight 0. Column 0 holds the row being added.
    width = columns + rows
    row_prices, partners = np.zeros(rows, np.int64), np.zeros(rows, np.int64)
    state = np.zeros((5, width), np.int64)
    prices, owners, slack, came_from, reached = state[0], state[1], state[2], state[3], state[4]
    for newcomer in range(1, rows - 1):
        owners[0], column = newcomer, 0
        for other in range(width):
            slack[other], reached[other] = _FAR, 0
        while owners[column]:
            reached[column], row = 1, owners[column]
            step, nearest = _FAR, 0
            for other in range(1, columns + newcomer):
                if not reached[other]:
                    weight = weights[row, other] if other < columns else 0
                    if weight or other == columns + row - 1:
                        gap = -weight - row_prices[row] - prices[other]
                        if gap < slack[other]:
                            slack[other], came_from[other] = gap, column
                    if slack[other] < step:
                        step, nearest = slack[other], other
            for other in range(columns + newcomer):
                if reached[other]:
                    row_prices[owners[other]] += step
                    prices[other] -= step
                else:
                    slack[other] -= step
            column = nearest
        while column:
            owners[column] = owners[came_from[column]]
            column = came_from[column]
    for column in range(1, columns):
        if owners[column]:
            partners[owners[column]] = column
    return partners


def beam_search(candidates: Candidates) -> dict[Cell, int]:
    """Match from left to right, a stage at a time, preferring matches that prolong a chunk.

    Returns the chosen matches, each with the number of its stage.
    """
    stages: dict[Cell, int] = {}
    partner: dict[int, int] = {}
    taken = 0
    for stage, partners in enumerate(candidates):
        # Each path holds its matches and links so far, the columns it has taken, and its cells.
        beam: list[tuple[tuple[int, int], int, _Trail]] = [((0, 0), taken, None)]
        for row, bits in enumerate(partners):
            if row in partner or not bits & ~taken:
                continue
            starts_link = partners[row + 1] >> 1 if row + 1 < len(partners) else 0
            extended = []
            for (matches, links), used, trail in beam:
                if not (free := bits & ~used):
                    extended.append(((matches, links), used, trail))
                    continue
                before = trail[0][1] if trail and trail[0][0] == row - 1 else partner.get(row - 1)
                linking = [] if before is None else [before + 1]
                linking += [partner[row + 1] - 1] if partner.get(row + 1) else []
                options = {column for column in linking if free >> column & 1}
                for column in sorted(options | {_lowest_bit(free & starts_link or free)}):
                    score = (matches + 1, links + linking.count(column))
                    extended.append((score, used | 1 << column, ((row, column), trail)))
            beam = sorted(extended, key=itemgetter(0), reverse=True)[:_BEAM_WIDTH]
        _, taken, trail = beam[0]
        while trail:
            (row, column), trail = trail
            partner[row], stages[row, column] = column, stage
    return stages


def _lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1
