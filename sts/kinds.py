"""Gives feature groups and learners the short names that are stored, and finds their classes.

Models, runs, studies and cache keys name a kind, never a module, so that code is free to move. A
released kind never changes. A user's own class has no kind, and is stored under its dotted name.
"""

import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, TypeVar

from sts.errors import ConfigError, FormatError
from sts.settings import plugin_modules

Base = TypeVar("Base")

GROUPS = {
    "alignment": "sts.features.alignment.word_alignment.WordAlignment",
    "baseline": "sts.features.surface.overlap.TokenCosine",
    "bleu": "sts.features.surface.translation.Bleu",
    "char_ngrams": "sts.features.surface.overlap.CharacterNgrams",
    "cross_encoder": "sts.features.neural.cross_encoder.CrossEncoder",
    "details": "sts.features.alignment.details.Details",
    "distributed_tree_kernel": "sts.features.structure.distributed_trees.DistributedTreeKernel",
    "distilled": "sts.features.neural.distilled.Distilled",
    "embedding": "sts.features.neural.embedding.Embedding",
    "endpoint_embedding": "sts.features.served.embedding.EndpointEmbedding",
    "entailment": "sts.features.neural.cross_encoder.Entailment",
    "entailment_probe": "sts.features.neural.probe.EntailmentProbe",
    "esa": "sts.features.corpus.esa.Esa",
    "esa_dictionary": "sts.features.corpus.esa.DictionaryEsa",
    "gloss_vector": "sts.features.knowledge.gloss_vector.GlossVector",
    "hirst_st_onge": "sts.features.knowledge.hirst_st_onge.HirstStOnge",
    "judge": "sts.features.served.judge.LanguageModelJudge",
    "lemma": "sts.features.surface.overlap.LemmaOverlap",
    "length": "sts.features.alignment.weighted_overlap.Length",
    "lesk": "sts.features.knowledge.lesk.Lesk",
    "levenshtein": "sts.features.surface.strings.LevenshteinSimilarity",
    "lsa": "sts.features.corpus.latent.Lsa",
    "meteor": "sts.features.surface.meteor.Meteor",
    "nist": "sts.features.surface.translation.Nist",
    "partial_tree_kernel": "sts.features.structure.partial_trees.PartialTreeKernel",
    "plsa": "sts.features.corpus.latent.Plsa",
    "pmi": "sts.features.corpus.distributional.Pmi",
    "resnik": "sts.features.knowledge.wordnet.Resnik",
    "roget": "sts.features.knowledge.roget.Roget",
    "roles": "sts.features.alignment.roles.Roles",
    "rouge": "sts.features.surface.rouge.Rouge",
    "soc_pmi": "sts.features.corpus.distributional.SocPmi",
    "soft_alignment": "sts.features.neural.soft_alignment.SoftAlignment",
    "static": "sts.features.neural.static.StaticVectors",
    "string": "sts.features.surface.strings.StringMeasures",
    "symbols": "sts.features.alignment.symbols.Symbols",
    "syntactic_generalisation": "sts.features.structure.generalisation.SyntacticGeneralisation",
    "ter": "sts.features.surface.translation.Ter",
    "tfidf": "sts.features.corpus.tfidf.TfIdf",
    "tiling": "sts.features.surface.strings.GreedyStringTiling",
    "tuned": "sts.features.neural.tuned.TunedTransformer",
    "weighted_overlap": "sts.features.alignment.weighted_overlap.WeightedOverlap",
    "word_ngrams": "sts.features.surface.overlap.WordNgrams",
    "word_vectors": "sts.features.corpus.distributional.WordVectors",
    "wordnet": "sts.features.knowledge.wordnet.LinJiangConrath",
    "wordnet_path": "sts.features.knowledge.wordnet.WordNetPath",
    "wtmf": "sts.features.corpus.latent.Wtmf",
}
LEARNERS = {
    "adapted": "sts.learners.AdaptedRegressor",
    "blended": "sts.learners.BlendedRegressor",
    "boosted": "sts.learners.BoostedRegressor",
    "ensemble": "sts.learners.EnsembleRegressor",
    "feature_selection": "sts.learners.FeatureSelectionRegressor",
    "linear": "sts.learners.LinearRegressor",
    "pass_through": "sts.learners.PassThroughRegressor",
    "svr": "sts.learners.SupportVectorRegressor",
    "two_phase": "sts.learners.TwoPhaseRegressor",
    "with_topic": "sts.learners.WithTopicRegressor",
}
_BUILT_IN = GROUPS | LEARNERS
# Importing runs code, so a stored file may name only these packages and modules already imported.
_TRUSTED_PACKAGES = ("sts.", "sklearn.", "lightgbm.")

_registered: dict[str, type] = {}


def register(kind: str, learner: type) -> None:
    """Give a user's learner class the kind under which it is stored."""
    if kind in LEARNERS:
        raise ConfigError(f"The learner kind {kind!r} is built in; choose another name.")
    _registered[kind] = learner


def kind_of(cls: type) -> str | None:
    """Return the kind of exactly this class, if it has one. A subclass may behave otherwise."""
    for kind, name in _BUILT_IN.items():
        if name.endswith(f".{cls.__name__}") and _import(name) is cls:
            return kind
    return next((kind for kind, known in _registered.items() if known is cls), None)


def stored_name(cls: type) -> str:
    """Return the kind of a class, or else its dotted name."""
    return kind_of(cls) or f"{cls.__module__}.{cls.__qualname__}"


def find_class(name: str, base: type[Base], owner: str) -> type[Base]:
    """Return the class that a stored file names. The file may come from anyone.

    Args:
        name: A kind, or a dotted name.
        base: What the class must be a subclass of.
        owner: What names it, such as "The model in DIR", for the error.

    Raises:
        FormatError: If there is no such class, or its module is not trusted.
    """
    _import_plugins()
    found = _registered.get(name)
    if found is None or not issubclass(found, base):
        dotted = dotted_name(name)
        is_trusted = dotted.startswith(_TRUSTED_PACKAGES) and "__main__" not in dotted
        if is_trusted or dotted.rpartition(".")[0] in sys.modules:
            found = _import(dotted)
    if not (isinstance(found, type) and issubclass(found, base)):
        raise FormatError(
            f"{owner} names {name}, which is no known feature group or learner. If it is your own "
            "or you trust it, list its module in the environment variable STS_PLUGINS. Otherwise "
            "upgrade sts."
        )
    return found


def dotted_name(target: str) -> str:
    """Return the importable name for a kind, and any other name as it is."""
    return _BUILT_IN.get(target, target)


def with_kinds(settings: Any) -> Any:
    """Return nested settings as they are stored, with a kind as each built-in `_target_`."""
    kinds = {name: kind for kind, name in _BUILT_IN.items()}
    return map_targets(settings, lambda target: kinds.get(target, target))


def with_dotted_names(settings: Any) -> Any:
    """Return nested settings as Hydra needs them, with each `_target_` importable."""
    return map_targets(settings, dotted_name)


def map_targets(node: Any, convert: Callable[[str], str]) -> Any:
    """Return nested settings with `convert` applied to each `_target_`."""
    if isinstance(node, Mapping):
        return {
            key: convert(str(value)) if key == "_target_" else map_targets(value, convert)
            for key, value in node.items()
        }
    return [map_targets(item, convert) for item in node] if isinstance(node, list) else node


def _import(dotted: str) -> Any:
    module, _, name = dotted.rpartition(".")
    try:
        return getattr(import_module(module), name, None)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise  # The module is there, and one that it needs is not.
        return None


def _import_plugins() -> None:
    for module in plugin_modules():
        try:
            import_module(module)
        except ImportError as error:
            raise ConfigError(f"STS_PLUGINS lists {module}: {error}.") from error
