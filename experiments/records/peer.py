"""Runs Splink as its guide advises, with comparisons and blocking rules made for each list."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

from sts.arrays import Ints

THRESHOLDS = (0.5, 0.9, 0.99, 0.999, 0.9999)
_RECALL_OF_SURE_RULES, _RANDOM_PAIRS = 0.8, 1e6


class Setup(NamedTuple):
    """Holds the comparisons, and the columns to block on to predict, to be sure and to train."""

    comparisons: list[Any]
    blocks: Sequence[Sequence[str]]
    sure: Sequence[Sequence[str]]
    training: Sequence[Sequence[str]]


def _by_frequency(comparison: Any) -> Any:
    return comparison.configure(term_frequency_adjustments=True)


def for_people() -> Setup:
    """Return the setup for Febrl's columns."""
    names = ("given_name", "surname")
    places = ("address_1", "address_2", "suburb")
    codes = ("postcode", "date_of_birth", "soc_sec_id")
    return Setup(
        [
            *map(compare.NameComparison, names),
            *(_by_frequency(compare.JaroWinklerAtThresholds(own, [0.92, 0.8])) for own in places),
            *(compare.DamerauLevenshteinAtThresholds(own, [1, 2]) for own in codes),
            *(_by_frequency(compare.ExactMatch(own)) for own in ("street_number", "state")),
        ],
        blocks=[["soc_sec_id"], ["date_of_birth"], ["surname"], ["address_1"], ["postcode"]],
        sure=[["soc_sec_id"], [*names, "date_of_birth"]],
        training=[["date_of_birth"], ["soc_sec_id"]],
    )


def for_citations() -> Setup:
    """Return the setup for Cora's columns."""
    return Setup(
        [
            compare.LevenshteinAtThresholds("title", [3, 10]),
            *(compare.JaroWinklerAtThresholds(own, [0.9, 0.75]) for own in ("author", "venue")),
            *map(compare.ExactMatch, ("year", "pages", "volume")),
        ],
        blocks=[["substr(title, 1, 10)"], ["substr(author, 1, 6)"], ["pages"], ["year"]],
        sure=[["title", "year"]],
        training=[["title"], ["pages"]],
    )


def clusters(rows: pd.DataFrame, setup: Setup, thresholds: Sequence[float]) -> list[Ints]:
    """Return each row's cluster at each threshold, after training without labels."""
    logging.getLogger("splink").setLevel(logging.ERROR)
    # Splink leaves cleaning to its user.
    plain = rows.replace(r"[^\w ]|^\W*(pages|pp)\b", "", regex=True).apply(lambda c: c.str.strip())
    table = plain.mask(plain == "").assign(unique_id=range(len(rows)))
    settings = SettingsCreator(
        link_type="dedupe_only",
        comparisons=setup.comparisons,
        blocking_rules_to_generate_predictions=[block_on(*own) for own in setup.blocks],
    )
    linker = Linker(DuckDBAPI().register(table), settings, log_level=logging.ERROR)
    sure = [block_on(*own) for own in setup.sure]
    linker.training.estimate_probability_two_random_records_match(sure, _RECALL_OF_SURE_RULES)
    linker.training.estimate_u_using_random_sampling(_RANDOM_PAIRS, seed=0)
    for own in setup.training:
        linker.training.estimate_parameters_using_expectation_maximisation(block_on(*own))
    pairs = linker.inference.predict(threshold_match_probability=min(thresholds))
    found = (
        linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, own)
        for own in thresholds
    )
    frames = (own.as_pandas_dataframe().sort_values("unique_id") for own in found)
    return [frame["cluster_id"].to_numpy() for frame in frames]
