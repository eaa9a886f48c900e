"""Makes a full model from any encoder, with the recipe of a ready model."""

# The ready models that tune no transformer, so that a build only encodes texts and fits a head.
RECIPES = ("fast", "instant", "basic")
SAMPLE = 500
