"""A trained model scores pairs, explains its scores, and is stored as a folder."""

READY_MODELS = ("fast", "best", "basic")
DEFAULT_MODEL = "fast"
MANIFEST = "manifest.json"
