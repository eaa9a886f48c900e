"""A trained model scores pairs, explains its scores, and is stored as a folder."""

from pathlib import Path

DEFAULT_MODEL = "balanced"
# Matching and searching score many candidates for each answer, so they use a quicker model.
RETRIEVAL_MODEL = "fast"
MULTILINGUAL_MODEL = "multilingual"
# Training with a transformer tunes that of this model, unless another is named.
USUALLY_TUNED = "balanced"
MANIFEST = "manifest.json"
# It holds a folder for each edition of each ready model, such as fast@1.
READY_FOLDER = Path(__file__).with_name("ready")


def editions(name: str) -> list[str]:
    """Return the editions of a ready model, such as `fast@1`, from the oldest to the newest."""
    parts = (path.parent.name.partition("@") for path in READY_FOLDER.glob(f"*@*/{MANIFEST}"))
    numbers = sorted(int(number) for own, _, number in parts if own == name and number.isdecimal())
    return [f"{name}@{number}" for number in numbers]


_NAMES = {path.parent.name.partition("@")[0] for path in READY_FOLDER.glob(f"*@*/{MANIFEST}")}
READY_MODELS = (DEFAULT_MODEL, *sorted(_NAMES - {DEFAULT_MODEL}, reverse=True))
