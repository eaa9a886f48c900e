import csv
import math

import numpy as np
import pytest
from markdown_it import MarkdownIt

from sts.analysis.report.table import ReportColumn, ReportTable, Score, percent, signed, with_best
from sts.evaluation.correlation import Interval

FIGURES = ReportTable(
    "Results",
    ["run", "pairs", "r", ReportColumn("change", signed), ReportColumn("share", percent)],
    [
        ["rouge_1", np.int64(1500), 0.12345, Interval(-0.01, 0.02), 0.5],
        ["none", 3, math.nan, None, None],
    ],
    "A note.",
)
TEXTS = [
    "<script>alert(1)</script>",
    "a | b \\| c \\",
    "*bold* _slanted_ `code` ~~gone~~ __twice__ snake_case",
    "[link](https://example.org) ![image](x) &amp; $x^2$",
    "=SUM(A1)",
    "- 50% of #1 {ü}",
]


def test_markdown_aligns_figures_and_tells_undefined_from_absent():
    assert FIGURES.markdown().splitlines() == [
        "| run | pairs | r | change | share |",
        "| --- | ---: | ---: | ---: | ---: |",
        "| rouge_1 | 1,500 | 0.123 | [-0.010, +0.020] | 50% |",
        "| none | 3 | undefined |  |  |",
    ]


def test_csv_has_unrounded_numbers_and_two_columns_for_an_interval(tmp_path):
    FIGURES.write(tmp_path, "results")
    assert (tmp_path / "results.csv").read_text().splitlines() == [
        "run,pairs,r,change low,change high,share",
        "rouge_1,1500,0.12345,-0.01,0.02,0.5",
        "none,3,,,,",
    ]
    assert (tmp_path / "results.md").read_text().endswith("\nA note.\n")
    latex = (tmp_path / "results.tex").read_text()
    assert r"rouge\_1 & 1,500 & 0.123 & {[}$-$0.010, +0.020{]} & 50\% \\" in latex


@pytest.mark.parametrize("text", TEXTS)
def test_text_stays_text_in_markdown(text):
    markdown = ReportTable("", [text], [[text], ["two\nlines"]]).markdown()
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown)
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for cell in cells for part in cell} == {"text"}
    assert ["".join(part.content for part in cell) for cell in cells] == [text, text, "two lines"]


def test_text_stays_text_in_latex():
    latex = ReportTable("100% & more", ["a_b"], [[r"[1] \input{x} $#~^<|>"]]).latex()
    assert r"\caption{100\% \& more.}" in latex
    assert (
        r"{[}1{]} \textbackslash{}input\{x\} \$\#\textasciitilde{}\textasciicircum{}"
        r"\textless{}\textbar{}\textgreater{} \\"
    ) in latex


def test_latex_wraps_long_texts():
    latex = ReportTable("", ["a", "b"], [["word " * 20, 1]]).latex()
    assert (latex.count(r"word\\word"), latex.count("word")) == (2, 20)


def test_the_best_is_bold_and_csv_keeps_plain_numbers(tmp_path):
    rows = [
        ["a", Score(0.8001, deviation=0.01), Score(0.5, Interval(0.4, 0.6))],
        ["b", Score(0.8004, marks="*"), Score(math.nan)],
        ["seen", Score(0.9, marks="†", eligible=False), 0.7],
    ]
    table = ReportTable("Results", ["run", "x", "y"], with_best(rows))
    assert table.markdown().splitlines()[2:] == [
        "| a | **0.800 ± 0.010** | 0.500 [0.400, 0.600] |",
        r"| b | **0.800**\* | undefined |",
        "| seen | 0.900† | 0.700 |",
    ]
    assert r"\textbf{0.800}\makebox[0.5em][l]{\textsuperscript{{*}}}" in table.latex()
    table.write(tmp_path, "results")
    assert (tmp_path / "results.csv").read_text().splitlines() == [
        "run,x,y,x sd,x marks,y low,y high",
        "a,0.8001,0.5,0.01,,0.4,0.6",
        "b,0.8004,,,*,,",
        "seen,0.9,0.7,,†,,",
    ]


def test_a_formula_stays_text_in_csv(tmp_path):
    ReportTable("", ["@name"], [["=SUM(A1)"]]).write(tmp_path, "table")
    with (tmp_path / "table.csv").open() as stream:
        assert list(csv.reader(stream)) == [["'@name"], ["'=SUM(A1)"]]
