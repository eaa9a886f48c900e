"""Rebuilds sts/text/ordinary.txt from training texts: `python -m experiments.ordinary_words`."""

from collections import Counter
from itertools import pairwise
from textwrap import fill

from sts.data.loading import load_sets
from sts.storage.atomic import write_text
from sts.text.frozen.frequencies import common_words
from sts.text.frozen.words import stem
from sts.text.names import ORDINARY_STEMS
from sts.text.sentence import Sentence

SETS = [
    *("stsb/train", "mrpc/train", "paws/dev", "quora/train", "clss-train", "parade/train"),
    *("snli-cf/train", "scientsbank-train"),
]
_LEAST_SHARE_IN_LOWER_CASE = 0.35
_HEADER = "# The stems of English words that are no names. Made by experiments/ordinary_words.py."


def main() -> None:
    texts = {text for each in load_sets(SETS) for pair in each.pairs for text in pair}
    sentences = (Sentence(text).cased_words for text in texts if text[:1].isupper())
    # A word counts once after each other word, so that a repeated title does not outweigh it.
    contexts = {
        (before, word)
        for words in sentences
        if 2 * sum(map(str.islower, words)) > len(words)  # In a headline, a capital says nothing.
        for before, word in pairwise(words)
        if before.isalpha() and word.isascii() and word.casefold() in common_words(6)
    }
    lower = Counter(stem(word) for _, word in contexts if word.islower())
    total = Counter(stem(word.casefold()) for _, word in contexts)
    stems = [each for each in lower if lower[each] >= _LEAST_SHARE_IN_LOWER_CASE * total[each]]
    write_text(ORDINARY_STEMS, f"{_HEADER}\n{fill(' '.join(sorted(stems)), 100)}\n")


if __name__ == "__main__":
    main()
