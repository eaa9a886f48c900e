"""A trained model, and its folder on disk."""

READY_MODELS = ("fast", "best", "basic")
DEFAULT_MODEL = "fast"
