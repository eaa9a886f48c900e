"""Says in plain words what each term of a score stands for."""

from pathlib import PurePath

from sts.features.feature_set import FeatureSet
from sts.features.group import FeatureGroup
from sts.kinds import kind_of
from sts.model.scoring import EMPTY, IDENTICAL

CLIPPING, PASSAGES, MISSING = "clipping", "passages", "missing text"
UNKNOWN = "A measure that was added to this model"

# By the kind of a group.
GROUPS = {
    "alignment": "Words that match one to one",
    "baseline": "Words that both texts use",
    "bleu": "Shared runs of words",
    "char_ngrams": "Shared runs of letters",
    "cross_encoder": "A network's reading of both texts together",
    "details": "Numbers, names, negation and word order",
    "distilled": "A small network's reading of both texts",
    "distributed_tree_kernel": "Likeness of the grammar",
    "embedding": "Overall meaning",
    "endpoint_embedding": "Overall meaning",
    "entailment": "Whether each text follows from the other",
    "entailment_probe": "Whether the texts agree or contradict",
    "esa": "Shared subjects in an encyclopaedia",
    "esa_dictionary": "Shared entries in a dictionary",
    "gloss_vector": "Words with related definitions",
    "hirst_st_onge": "Words that a dictionary links",
    "judge": "A language model's score",
    "lemma": "Shared words, in any form",
    "length": "Length of the texts",
    "lesk": "Words whose definitions overlap",
    "levenshtein": "Letters that would have to change",
    "lsa": "Shared themes",
    "meteor": "Matching words and synonyms",
    "nist": "Shared runs of telling words",
    "partial_tree_kernel": "Shared pieces of grammar",
    "plsa": "Shared mix of topics",
    "pmi": "Words that often occur together",
    "resnik": "Words for the same kind of thing",
    "roget": "Words that are close in a thesaurus",
    "roles": "Who does what to whom",
    "rouge": "Shared words and their order",
    "soc_pmi": "Words that keep the same company",
    "soft_alignment": "How well each word is matched",
    "static": "Meaning of the words, one by one",
    "string": "Likeness of the spelling",
    "symbols": "Signs, units and symbols",
    "syntactic_generalisation": "Shared phrases in the same roles",
    "ter": "Words that would have to change",
    "tfidf": "Shared rare words",
    "tiling": "Shared stretches of text",
    "tuned": "A trained network's reading of both texts",
    "weighted_overlap": "Shared words, with rare ones counting more",
    "word_ngrams": "Shared words and phrases",
    "word_vectors": "Words that are used alike",
    "wordnet": "Words that are close in a dictionary",
    "wordnet_path": "Steps between words in a dictionary",
    "wtmf": "Shared themes of short texts",
}
# By the name of a group that is made of others.
LAYERS = {
    "alignment_layer": "Matching words and synonyms",
    "contrast": "Numbers, names, negation and roles",
    "string_layer": "Shared stretches of text",
    "structure_layer": "Likeness of the grammar",
    "word_layer": "Shared and related words",
}
_OTHER_TERMS = {
    "topic": "What the texts are about as wholes",
    CLIPPING: "Keeping the score within the scale",
    PASSAGES: "Comparing passage by passage",
    IDENTICAL: "Identical texts get the highest score",
    EMPTY: "An empty text gets the lowest score",
    MISSING: "A missing text gets no score",
}


def label_of(term: str, features: FeatureSet) -> str:
    """Return a few plain words for a contribution or an adjustment."""
    if term in features.groups:
        group, label = features.groups[term], _of_group(features.groups[term])
        is_shared = list(map(_of_group, features.groups.values())).count(label) > 1
        model = getattr(group, "model", None)
        # Two encoders may each give a cosine, as in a built model.
        return f"{label} ({PurePath(model).name})" if is_shared and model else label
    return (LAYERS | _OTHER_TERMS).get(term, "Several measures together")


def _of_group(group: FeatureGroup) -> str:
    """Label a built-in group by its kind, and a user's own by the first line of its docstring."""
    if (kind := kind_of(type(group))) in GROUPS:
        return GROUPS[kind]
    summary = (type(group).__doc__ or "").strip().partition("\n")[0].removesuffix(".")
    return summary or UNKNOWN
