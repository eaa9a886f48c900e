"""Keeps a pretrained model from being evaluated on pairs that it was trained on."""

from sts.data.loading import load_sets
from sts.data.overlap import count_overlap
from sts.errors import ConfigError
from sts.runner.spec import RunSpec

# Official splits share a few pairs by accident: 12 of the 1,379 in STS-B test are in its train.
_TOLERATED_SHARE = 0.02


def find_leaks(spec: RunSpec) -> dict[str, int]:
    """For each evaluated set that a pretrained model has seen, how many of its pairs.

    Raises, unless the spec allows leaks.
    """
    declared = {
        name: own for name, group in spec.features.groups.items() if (own := group.trained_on())
    }
    if not declared:
        return {}
    references = sorted({reference for each in declared.values() for reference in each})
    seen = [pair for pair_set in load_sets(references) for pair in pair_set.pairs]
    evaluated = [
        *(spec.test if spec.evaluate != "cv" else ()),
        *(spec.train if spec.cross_validates else ()),
    ]
    leaks = {}
    for pair_set in (each.scored() for each in evaluated):
        if (count := count_overlap(pair_set.pairs, seen)) > _TOLERATED_SHARE * len(pair_set):
            leaks[pair_set.source] = count
    if leaks and not spec.allow_leak:
        raise ConfigError(
            f"The model of {', '.join(declared)} was trained on {', '.join(references)}, which "
            f"holds pairs that this run evaluates: {describe_leaks(leaks)}. Choose other data, or "
            "set allow_leak=true, which marks the run as leaked."
        )
    return leaks


def describe_leaks(leaks: dict[str, int]) -> str:
    return ", ".join(f"{count:,} of {source}" for source, count in leaks.items())
