"""Deduplicates with semhash, on the vectors of `instant`: `python -m ... ROWS THRESHOLD OUTPUT`.

It reads and writes what `sts dedupe` does, as far as the comparison needs.
"""

import sys
from types import SimpleNamespace

import pandas as pd

import sts


def main() -> None:
    from semhash import SemHash

    source, threshold, output = sys.argv[1:]
    rows = pd.read_csv(source, keep_default_na=False)
    texts, vectors = rows["text"].tolist(), sts.load("instant").features.sentence_vectors
    encoder = SimpleNamespace(encode=lambda given, **_: vectors(given))
    peer = SemHash.from_embeddings(vectors(texts), texts, encoder)
    found = peer.self_deduplicate(float(threshold)).filtered
    originals = {each.record: each.duplicate_of for each in found}
    rows.assign(original=[originals.get(text, text) for text in texts]).to_csv(output, index=False)


if __name__ == "__main__":
    main()
