"""Plots accuracy against speed: `python -m experiments.throughput`, after `experiments.presets`.

Every system scores the same real pairs on all cores, with its resources loaded and nothing stored
about those pairs: parsing and encoding are part of the time. Each run replaces the whole table
and the plot, so that all their figures come from one processor.
"""

import argparse
import time
from dataclasses import replace

import numpy as np
import psutil
from joblib import cpu_count
from matplotlib.figure import Figure

import sts
from experiments.machine import machine
from experiments.pages import DOCS, publish
from experiments.presets import EARLIER_YEARS, RECIPES, SYSTEMS, published_mean
from sts.analysis.report.table import ReportColumn, ReportTable
from sts.config import load_spec
from sts.data.loading import load_sets
from sts.data.pairs import Pair
from sts.evaluation.formatting import rate
from sts.features.extraction import Extractor
from sts.model import READY_MODELS
from sts.model.model import Model
from sts.parallel.executor import Processes
from sts.runner import run
from sts.runner.protocol import POOLED
from sts.text.frozen.normalise import normalise
from sts.text.parsing import parse_texts

PAGE = "findings/speed.md"
PAIRS = {"best": 200, "mpnet": 200, "balanced": 1_000, "instant": 8_000}
DEFAULT_PAIRS = 2_000
LAYER_PAIRS = 6_000


def unseen_pairs(count: int) -> list[Pair]:
    """Return pairs of 2012-2017, with a number added to each text so that none is cached."""
    sets = load_sets([f"sts{year}" for year in range(2012, 2018)])
    every = [pair for each in sets for pair in each.scored().pairs]
    chosen = np.random.default_rng(0).permutation(len(every))[:count]
    mark = time.time_ns() % 997
    return [(f"{every[row][0]} {mark}", f"{every[row][1]} {mark}") for row in chosen]


def speed(model: Model, count: int) -> float:
    model.predict(unseen_pairs(count if count >= DEFAULT_PAIRS else 10))  # Starts the workers.
    pairs = unseen_pairs(count)
    start = time.perf_counter()
    model.predict(pairs)
    return count / (time.perf_counter() - start)


def trained(name: str) -> Model:
    if name in READY_MODELS:
        return sts.load(RECIPES[name])
    # A bare cosine learns nothing, and a learner's size depends on its training pairs.
    data = "sts2013" if SYSTEMS[name].trained_on == EARLIER_YEARS else "sample"
    spec = load_spec([*SYSTEMS[name].overrides, f"data={data}", "data.predict_unscored=false"])
    return run(replace(spec, test=spec.test[:1])).models[POOLED]


def layers_after_parsing() -> str:
    features = load_spec(["features=multilayer"]).features
    sets = load_sets(["sts2012", "sts2013", "sts2014"])
    pairs = [pair for each in sets for pair in each.pairs]
    pairs = [pairs[row] for row in np.random.default_rng(0).permutation(len(pairs))]
    parse_texts((normalise(text) for pair in pairs for text in pair), keep=True)
    extractor = Extractor(cache=False, executor=Processes())
    features.extract(pairs[LAYER_PAIRS:], extractor)
    start = time.perf_counter()
    features.extract(pairs[:LAYER_PAIRS], extractor)
    per_second = LAYER_PAIRS / (time.perf_counter() - start)
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    gigabytes = sum(process.memory_info().rss for process in processes) / 1e9
    return (
        f"After parsing, the four layers of `features=multilayer` take {rate(per_second)} pairs a "
        f"second on {cpu_count()} cores. All processes together then hold {gigabytes:.1f} GB."
    )


def plot(points: dict[str, tuple[float, float]]) -> Figure:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot(xscale="log")
    for title, point in points.items():
        ours = title.startswith("experiment=")
        axes.plot(*point, "o" if ours else "s", color="C0" if ours else "0.45")
        label = title.removeprefix("experiment=")
        axes.annotate(label, point, xytext=(8, 0), textcoords="offset points", va="center")
    axes.set(xlabel="speed, against MiniLM", ylabel="mean Pearson r, 2012-2017")
    axes.margins(0.17, 0.1)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SYSTEM", help="default: all, and the layers")
    chosen = parser.parse_args().names
    if unknown := set(chosen) - set(SYSTEMS):
        parser.error(f"there is no system {min(unknown)}")
    if not chosen:
        publish(PAGE, "layers", layers_after_parsing())
    names = dict.fromkeys(["minilm", *(chosen or (name for name in SYSTEMS if name != "baseline"))])
    speeds = {name: speed(trained(name), PAIRS.get(name, DEFAULT_PAIRS)) for name in names}
    ratios = {name: own / speeds["minilm"] for name, own in speeds.items()}
    rows = [(SYSTEMS[name].title, speeds[name], ratios[name]) for name in names]
    figures = [ReportColumn("Pairs/s", rate), ReportColumn("Against MiniLM", "{:.2f}x".format)]
    table = ReportTable("", ["System", *figures], rows)
    publish(PAGE, "systems", f"{table.markdown()}\nOn {machine()}.")
    points = {SYSTEMS[name].title: (ratios[name], published_mean(SYSTEMS[name])) for name in names}
    plot(points).savefig(DOCS / "images" / "accuracy-and-speed.png", dpi=110)


if __name__ == "__main__":
    main()
