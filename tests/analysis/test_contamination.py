"""A run that was trained on its test pairs is marked wherever its figures appear."""

import csv
import json
from dataclasses import replace

import pytest

from sts.analysis.ablation import ablate, as_json, load_ablation, plan_variants, save_ablation
from sts.analysis.comparison import compare
from sts.analysis.diagnostics.errors import error_analysis
from sts.analysis.export import export_features
from sts.analysis.plots import scatter_figure
from sts.analysis.report import build_report
from sts.analysis.results import contamination_of
from sts.config import load_spec
from sts.runner import run
from sts.runner.folder import save_record
from tests.analysis.report.test_report import chart_texts

TEST = "data.test=[sample/news,sample/captions]"
QUICK = ["features.groups=[string,length]", "features.drop=[]", "workers=1", "folds=2", TEST]
REASON = "the run was trained on 45 of the 45 pairs of sample/news"


@pytest.fixture(scope="module")
def leaky_spec():
    memorising = ["learner=standard", "learner.C=1000", "learner.gamma=50"]
    train = "data.train=[sample-train/captions,sample/news]"
    return load_spec([*QUICK, *memorising, train, "name=leaky"])


@pytest.fixture(scope="module")
def leaky(leaky_spec):
    return run(replace(leaky_spec, evaluate="both"))


@pytest.fixture(scope="module")
def honest():
    return run(load_spec([*QUICK, "learner=linear", "name=honest"]))


@pytest.fixture(scope="module")
def ablation(leaky_spec):
    return ablate(leaky_spec, plan_variants(leaky_spec.features, levels=["group"]))


def csv_tables(report, folder):
    report.write(folder / "page.html", folder)
    files = folder.glob("*.csv")
    return {path.stem: list(csv.reader(path.read_text().splitlines()))[1:] for path in files}


@pytest.mark.parametrize("order", [1, -1])
def test_no_difference_holds_on_pairs_that_were_trained_on(leaky, honest, order):
    comparison = compare([leaky, honest][::order])
    news, captions, mean = comparison.contrasts[0].differences
    assert news.p_holm < 0.01
    assert not news.holds
    assert (news.contaminated, captions.contaminated) == (("leaky",), ())
    assert mean.contaminated == ("leaky",)
    said = " ".join(comparison.sentences())
    assert "leaky is better" not in said
    assert "cannot be compared in the weighted mean: leaky is contaminated" in said
    assert REASON in said


def test_the_compare_command_marks_each_figure(leaky, honest, tmp_path, sts_cli):
    for record in (leaky, honest):
        save_record(record, tmp_path / record.name)
    folders = tmp_path / "leaky", tmp_path / "honest"
    printed = sts_cli("compare", *folders).out
    assert printed.startswith("A: leaky (contaminated)\nB: honest\n")
    assert REASON in printed
    for start, marks in (("news", True), ("captions", False), ("weighted mean", True)):
        rows = [line for line in printed.splitlines() if line.startswith(start)]
        assert ["contaminated" in row for row in rows] == [marks, marks]
    content = json.loads(sts_cli("compare", *folders, "--json").out)
    assert [row["contaminated"] for row in content["standings"]["leaky"]] == [True, False, True]
    assert content["contamination"] == {"leaky": {"news": REASON, "weighted_mean": REASON}}


def test_its_cross_validation_is_clean(leaky):
    comparison = compare([leaky, replace(leaky, name="again")], on="cv")
    assert comparison.sentences() == ["leaky and again make the same predictions."]


def test_every_table_and_chart_of_a_report_has_the_mark(leaky, honest, tmp_path):
    report = build_report([leaky, honest])
    tables = csv_tables(report, tmp_path)
    for name, rows in tables.items():
        if not name.startswith(("settings", "code")):
            own = [row for row in rows if "leaky" in name or "leaky" in "".join(row)]
            assert all("contaminated" in "".join(row) for row in own), name
            assert not any("honest (" in "".join(row) for row in rows)
    (results,) = (name for name in tables if name.startswith("pearson"))
    for ending in ("md", "tex"):
        assert REASON in (tmp_path / f"{results}.{ending}").read_text().replace(r"\hspace{0pt}", "")
    (best,) = (rows for name, rows in tables.items() if name.startswith("the-best"))
    assert best[0][:2] == ["news", "honest"]
    marks = ["contaminated" in "".join(texts) for texts in chart_texts(report.html())]
    assert marks == [True, True, True, False]  # The last is the honest run's scatter plot.


def test_a_long_name_does_not_push_the_mark_out_of_a_legend(leaky, honest):
    html = build_report([replace(leaky, name="long " * 60), honest], triples=()).html()
    assert "(contaminated)" in chart_texts(html)[0]


def test_a_scatter_plot_marks_the_contaminated_panel(leaky):
    marks = [[text.get_text() for text in axes.texts] for axes in scatter_figure(leaky).axes]
    assert marks == [["contaminated"], []]


def test_an_ablation_is_marked_when_stored_and_in_every_row(ablation, tmp_path):
    save_ablation(ablation, tmp_path)
    stored = load_ablation(tmp_path)
    assert stored.contamination == {"news": REASON}
    report = build_report([], [stored, replace(stored, name="clean", contamination={})])
    tables = csv_tables(report, tmp_path)
    for kind in ("alone", "left-out"):
        assert {row[-1] for row in tables[f"each-group-{kind}-in-leaky"]} == {"contaminated"}
        assert "contaminated" not in str(tables[f"each-group-{kind}-in-clean"])
    across = tables["each-group-s-contribution-by-data-set"]
    assert {row[0] for row in across} == {"leaky (contaminated)", "clean"}
    marks = ["contaminated" in "".join(texts) for texts in chart_texts(report.html())]
    assert marks == [True, True, False]


def test_an_ablation_from_before_the_check_says_so(ablation, tmp_path, caplog):
    content = as_json(ablation) | {"format_version": 1}
    del content["contamination"]
    (tmp_path / "ablation.json").write_text(json.dumps(content))
    assert load_ablation(tmp_path).full == ablation.full
    assert "too old to say whether its pairs were trained on" in caplog.text


def test_an_official_protocol_keeps_a_footnote_and_its_verdicts(leaky, honest):
    def renamed(sets, year):
        return tuple(replace(each, source=f"{year}/headlines") for each in sets)

    official = replace(
        leaky,
        train_sets=renamed(leaky.train_sets, "sts2013"),
        test_sets=renamed(leaky.test_sets, "sts2014"),
    )
    html = build_report([official, honest], triples=()).html()
    assert "contaminated" not in html
    assert "also training pairs of leaky: news 45" in html
    assert "On news, leaky is better." in html


def test_a_pretrained_models_leak_marks_cross_validation(leaky, leaky_spec, tmp_path):
    leaks = {"sample/news": 45}
    folds = leaky.out_of_fold.assign(dataset="pooled." + leaky.out_of_fold["dataset"])
    per_set = replace(leaky, leaks=leaks, out_of_fold=folds)
    assert list(contamination_of(per_set, "cv")) == ["pooled.news", "weighted_mean"]
    analysis = error_analysis(replace(leaky_spec, features=leaky_spec.features.only(["jaro"])))
    assert analysis.contamination == {}
    marked = replace(analysis, contamination=per_set.contaminated_sets("cv"))
    tables = csv_tables(build_report([leaky], errors=[marked], triples=()), tmp_path)
    assert tables["errors-by-model-for-leaky"][0][-1] == "contaminated"


def test_evaluating_a_runs_own_files_marks_them(leaky, tmp_path, sts_cli):
    sets = [replace(s, semeval_output=f"STS.output.{s.name}.txt") for s in leaky.test_sets]
    save_record(replace(leaky, test_sets=tuple(sets)), tmp_path)
    printed = sts_cli("evaluate", "sample", tmp_path / "semeval").out
    marked = [line.split(" (")[0] for line in printed.splitlines() if "(contaminated)" in line]
    assert marked == ["news", "weighted mean"]
    assert REASON in printed
    clean = tmp_path / "semeval" / "STS.output.captions.txt"
    assert "contaminated" not in sts_cli("evaluate", "sample/captions", clean).out


def test_exported_features_warn_of_test_pairs_among_the_training_pairs(
    leaky_spec, tmp_path, caplog
):
    export_features(leaky_spec, tmp_path / "features.csv")
    assert "45 test pairs of sample/news are also training pairs" in caplog.text
    assert "sample/captions" not in caplog.text
