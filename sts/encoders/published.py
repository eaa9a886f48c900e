"""Records what is known about published models beyond what their own files say."""

import re
from functools import cache
from pathlib import Path

from sts.errors import ResourceError
from sts.storage.digests import file_sha256

# It holds what this project has made of published models: their graphs, and what it distilled.
SHIPPED = Path(__file__).with_name("shipped")
# The labelled pairs from which the teacher of all that is distilled has learned.
TEACHER_DATA = "teacher"

MINILM = "Xenova/all-MiniLM-L6-v2"
MINILM_WEIGHTS = "sentence-transformers/all-MiniLM-L6-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NLI_MINILM = "cross-encoder/nli-MiniLM2-L6-H768"
NLI_DEBERTA = "cross-encoder/nli-deberta-v3-xsmall"
NLI_DEBERTA_BASE = "cross-encoder/nli-deberta-v3-base"
STSB_DISTILROBERTA = "cross-encoder/stsb-distilroberta-base"

# Kept here and not in the group files, where a commit would outlive an override of the model.
PINNED_COMMITS = {
    MINILM: "751bff37182d3f1213fa05d7196b954e230abad9",
    NLI_MINILM: "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    NLI_DEBERTA: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    NLI_DEBERTA_BASE: "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
    STSB_DISTILROBERTA: "6b71347df6e2b34246b53e06d6bce70ef67de368",
    MULTILINGUAL_MINILM: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    MPNET: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
}
# At their pinned commits these need none of the files that sentence-transformers adds to a model.
WITHOUT_MODULES = (MINILM, NLI_MINILM, NLI_DEBERTA, NLI_DEBERTA_BASE, STSB_DISTILROBERTA)

# This export lacks the file in which its original sets the window.
WINDOWS = {MINILM: 256}

# Publishers name a model after the STS Benchmark when they tuned it on the training split, and
# exports and downloaded folders keep the name.
_TRAINING_DATA = {"sts-?b": "stsb/train"}

# These are the corpora, among those that sts knows, that each model's card lists. The encoders
# saw only some of Quora's pairs, and the cards do not say which.
_CORPORA = {
    **dict.fromkeys(
        (MINILM, MINILM_WEIGHTS, MPNET, MULTILINGUAL_MINILM),
        ("snli", "mnli", "quora"),
    ),
    NLI_MINILM: ("snli", "mnli"),
    NLI_DEBERTA: ("snli", "mnli"),
    NLI_DEBERTA_BASE: ("snli", "mnli"),
    STSB_DISTILROBERTA: (),
}


def shipped_file(name: str) -> Path:
    """Return the path of a file in `SHIPPED`."""
    if name not in (names := sorted(path.name for path in SHIPPED.iterdir())):
        raise ResourceError(f"This release of sts ships no {name}, only {', '.join(names)}.")
    return SHIPPED / name


@cache
def shipped_checksum(name: str) -> str:
    """Return the SHA-256 of a file in `SHIPPED`."""
    return file_sha256(shipped_file(name))


def known_corpora(model: str) -> tuple[str, ...] | None:
    """Return what a model has seen beside its `known_training_data`, or None if that is unknown."""
    return _CORPORA.get(model)


def known_training_data(model: str) -> tuple[str, ...]:
    """Return the labelled STS pairs that a model of this name was trained on."""
    name = model.replace("\\", "/").rstrip("/").rpartition("/")[2].lower()
    return tuple(data for pattern, data in _TRAINING_DATA.items() if re.search(pattern, name))
