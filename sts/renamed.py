"""Maps the names that a release offered to the present ones.

This one table serves stored models, runs and studies, users' config files, and old imports. When a
public class or function moves, add a row here, and correct any row that points at its former place.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

RENAMED = {
    "sts.analysis.comparison.compare": "sts.analysis.comparison.compare",
    "sts.analysis.contrast.contrast": "sts.analysis.diagnostics.contrast.contrast",
    "sts.analysis.errors.error_analysis": "sts.analysis.diagnostics.errors.error_analysis",
    "sts.analysis.plots.scatter_figure": "sts.analysis.plots.scatter_figure",
    "sts.analysis.subsets.subset_analysis": "sts.analysis.diagnostics.subsets.subset_analysis",
    "sts.cli.run_launch.MultirunWatcher": "sts.config.callbacks.MultirunWatcher",
    "sts.cli.run_passwords.PasswordEraser": "sts.config.callbacks.PasswordEraser",
    "sts.cli.run_slurm.SharedDiskWarning": "sts.config.callbacks.SharedDiskWarning",
    "sts.data.layout.Layout": "sts.data.tables.layout.Layout",
    "sts.data.reading.read_pairs": "sts.data.tables.reading.read_pairs",
    "sts.data.table.open_table": "sts.data.tables.table.open_table",
    "sts.data.writing.write_table": "sts.data.tables.writing.write_table",
    "sts.features.alignment.WordAlignment": "sts.features.alignment.word_alignment.WordAlignment",
    "sts.features.baseline.TokenCosine": "sts.features.surface.overlap.TokenCosine",
    "sts.features.cross_encoder.CrossEncoder": "sts.features.neural.cross_encoder.CrossEncoder",
    "sts.features.details.Details": "sts.features.alignment.details.Details",
    "sts.features.distributional.Pmi": "sts.features.corpus.distributional.Pmi",
    "sts.features.distributional.SocPmi": "sts.features.corpus.distributional.SocPmi",
    "sts.features.distributional.WordVectors": "sts.features.corpus.distributional.WordVectors",
    "sts.features.embedding.Embedding": "sts.features.neural.embedding.Embedding",
    "sts.features.entailment.Entailment": "sts.features.neural.cross_encoder.Entailment",
    "sts.features.entailment_probe.EntailmentProbe": "sts.features.neural.probe.EntailmentProbe",
    "sts.features.esa.DictionaryEsa": "sts.features.corpus.esa.DictionaryEsa",
    "sts.features.esa.Esa": "sts.features.corpus.esa.Esa",
    "sts.features.latent.Lsa": "sts.features.corpus.latent.Lsa",
    "sts.features.latent.Plsa": "sts.features.corpus.latent.Plsa",
    "sts.features.latent.Wtmf": "sts.features.corpus.latent.Wtmf",
    "sts.features.lemma.LemmaOverlap": "sts.features.surface.overlap.LemmaOverlap",
    "sts.features.length.Length": "sts.features.alignment.weighted_overlap.Length",
    "sts.features.measures.word_alignment.align": "sts.features.surface.meteor.align",
    "sts.features.meteor.Meteor": "sts.features.surface.meteor.Meteor",
    "sts.features.ngrams.CharacterNgrams": "sts.features.surface.overlap.CharacterNgrams",
    "sts.features.ngrams.WordNgrams": "sts.features.surface.overlap.WordNgrams",
    "sts.features.roget.Roget": "sts.features.knowledge.roget.Roget",
    "sts.features.roles.Roles": "sts.features.alignment.roles.Roles",
    "sts.features.rouge.Rouge": "sts.features.surface.rouge.Rouge",
    "sts.features.soft_alignment.SoftAlignment": "sts.features.neural.soft_alignment.SoftAlignment",
    "sts.features.strings.GreedyStringTiling": "sts.features.surface.strings.GreedyStringTiling",
    "sts.features.strings.LevenshteinSimilarity": (
        "sts.features.surface.strings.LevenshteinSimilarity"
    ),
    "sts.features.strings.StringMeasures": "sts.features.surface.strings.StringMeasures",
    "sts.features.structure.DistributedTreeKernel": (
        "sts.features.structure.distributed_trees.DistributedTreeKernel"
    ),
    "sts.features.structure.PartialTreeKernel": (
        "sts.features.structure.partial_trees.PartialTreeKernel"
    ),
    "sts.features.structure.SyntacticGeneralisation": (
        "sts.features.structure.generalisation.SyntacticGeneralisation"
    ),
    "sts.features.tfidf.TfIdf": "sts.features.corpus.tfidf.TfIdf",
    "sts.features.translation.Bleu": "sts.features.surface.translation.Bleu",
    "sts.features.translation.Nist": "sts.features.surface.translation.Nist",
    "sts.features.translation.Ter": "sts.features.surface.translation.Ter",
    "sts.features.weighted_overlap.WeightedOverlap": (
        "sts.features.alignment.weighted_overlap.WeightedOverlap"
    ),
    "sts.features.wordnet.LinJiangConrath": "sts.features.knowledge.wordnet.LinJiangConrath",
    "sts.features.wordnet.Resnik": "sts.features.knowledge.wordnet.Resnik",
    "sts.features.wordnet.WordNetPath": "sts.features.knowledge.wordnet.WordNetPath",
    "sts.features.wordnet_relatedness.GlossVector": (
        "sts.features.knowledge.gloss_vector.GlossVector"
    ),
    "sts.features.wordnet_relatedness.HirstStOnge": (
        "sts.features.knowledge.hirst_st_onge.HirstStOnge"
    ),
    "sts.features.wordnet_relatedness.Lesk": "sts.features.knowledge.lesk.Lesk",
    "sts.features.wordnet_words.word_similarities": (
        "sts.features.knowledge.words.word_similarities"
    ),
    "sts.learners.svr.SupportVectorRegressor": "sts.learners.standard.SupportVectorRegressor",
    "sts.resources.word_vectors.load_word_vectors": "sts.corpora.word_vectors.load_word_vectors",
    "sts.resources.wtmf.load_wtmf": "sts.corpora.wtmf.load_wtmf",
    "sts.support.errors.ConfigError": "sts.errors.ConfigError",
    "sts.support.errors.DataError": "sts.errors.DataError",
    "sts.support.errors.FormatError": "sts.errors.FormatError",
    "sts.support.errors.ResourceError": "sts.errors.ResourceError",
    "sts.support.errors.StsError": "sts.errors.StsError",
    "sts.support.errors.WriteError": "sts.errors.WriteError",
    "sts.support.version.__version__": "sts.version.__version__",
}


def present_name(name: str) -> str:
    """Return the dotted name that something has now, given any that it has had."""
    return RENAMED.get(name, name)


def first_name(name: str) -> str:
    """Return the dotted name under which something was first released, given its present one."""
    return next((old for old, present in RENAMED.items() if present == name), name)


def moved_from(module: str) -> Callable[[str], Any]:
    """Return a module-level `__getattr__` that finds what has moved out of `module`."""

    def find(name: str) -> Any:
        if present := RENAMED.get(f"{module}.{name}"):
            home, _, name = present.rpartition(".")
            return getattr(import_module(home), name)
        # What the table does not list has usually gone along with what it does.
        for old, present in RENAMED.items():
            if old.rpartition(".")[0] == module and not name.startswith("__"):
                new_module = import_module(present.rpartition(".")[0])
                if hasattr(new_module, name):
                    return getattr(new_module, name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


class _OldModules:
    """Imports a module that no longer exists. Python asks it only after finding no such file."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if any(old.startswith(f"{name}.") for old in RENAMED):
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = moved_from(module.__name__)


def serve_old_imports() -> None:
    """Make the modules that the table names importable."""
    sys.meta_path.append(_OldModules())
