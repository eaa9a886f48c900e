"""Converts the class paths that release 0.1.0 stored to the kinds that are stored now."""

# Only feature groups are listed. Configs named learners as `sts.learners.NAME`, which still holds.
KINDS = {
    "sts.features.alignment.WordAlignment": "alignment",
    "sts.features.baseline.TokenCosine": "baseline",
    "sts.features.cross_encoder.CrossEncoder": "cross_encoder",
    "sts.features.details.Details": "details",
    "sts.features.distributional.Pmi": "pmi",
    "sts.features.distributional.SocPmi": "soc_pmi",
    "sts.features.distributional.WordVectors": "word_vectors",
    "sts.features.embedding.Embedding": "embedding",
    "sts.features.entailment.Entailment": "entailment",
    "sts.features.entailment_probe.EntailmentProbe": "entailment_probe",
    "sts.features.esa.DictionaryEsa": "esa_dictionary",
    "sts.features.esa.Esa": "esa",
    "sts.features.latent.Lsa": "lsa",
    "sts.features.latent.Plsa": "plsa",
    "sts.features.latent.Wtmf": "wtmf",
    "sts.features.lemma.LemmaOverlap": "lemma",
    "sts.features.length.Length": "length",
    "sts.features.meteor.Meteor": "meteor",
    "sts.features.ngrams.CharacterNgrams": "char_ngrams",
    "sts.features.ngrams.WordNgrams": "word_ngrams",
    "sts.features.roget.Roget": "roget",
    "sts.features.roles.Roles": "roles",
    "sts.features.rouge.Rouge": "rouge",
    "sts.features.soft_alignment.SoftAlignment": "soft_alignment",
    "sts.features.strings.GreedyStringTiling": "tiling",
    "sts.features.strings.LevenshteinSimilarity": "levenshtein",
    "sts.features.strings.StringMeasures": "string",
    "sts.features.structure.DistributedTreeKernel": "distributed_tree_kernel",
    "sts.features.structure.PartialTreeKernel": "partial_tree_kernel",
    "sts.features.structure.SyntacticGeneralisation": "syntactic_generalisation",
    "sts.features.tfidf.TfIdf": "tfidf",
    "sts.features.translation.Bleu": "bleu",
    "sts.features.translation.Nist": "nist",
    "sts.features.translation.Ter": "ter",
    "sts.features.weighted_overlap.WeightedOverlap": "weighted_overlap",
    "sts.features.wordnet.LinJiangConrath": "wordnet",
    "sts.features.wordnet.Resnik": "resnik",
    "sts.features.wordnet.WordNetPath": "wordnet_path",
    "sts.features.wordnet_relatedness.GlossVector": "gloss_vector",
    "sts.features.wordnet_relatedness.HirstStOnge": "hirst_st_onge",
    "sts.features.wordnet_relatedness.Lesk": "lesk",
}


def upgrade_class(name: str) -> str:
    """Return the kind for a class path of release 0.1.0, and any other name as it is."""
    return KINDS.get(name, name)
