import re
import shutil
import subprocess

import pytest

from sts.analysis.report.table import ReportColumn, ReportTable, Score, signed
from sts.evaluation.correlation import Interval

NAME = "data=sts2015,features.groups=[string,rouge],learner=two_phase,learner.C=100"
GAP = Interval(-0.123, 0.456)
WIDE = ReportTable(
    "Wide",
    ["system", *(f"answers-students{n}" for n in range(14))],
    [[f"{NAME}{n}", *[Score(-0.5, deviation=0.1, best=True, marks="*†")] * 14] for n in range(3)],
)
LONG = ReportTable("Long", ["n", "first", "second"], [[n, "A word. " * n, NAME] for n in range(60)])
GROUPED = ReportTable(
    f"Differences of {NAME}",
    [
        "first",
        "second",
        "set",
        "difference",
        ReportColumn("a", signed),
        ReportColumn("b", signed),
        "holds",
    ],
    [[NAME, f"{n // 6}", "weighted mean", -0.1, GAP, GAP, "contaminated"] for n in range(48)],
    "A long note. " * 40,
    grouped=2,
)
SCRIPTS = ReportTable(
    "日本 & Ελλάδα",
    ["ą\U0001f600", "W" * 200],
    [
        ["".join(map(chr, range(start, start + 100))), "W" * 5000]
        for start in (0, 100, 200, 300, 0x2000)
    ],
)
EMPTY = ReportTable("Empty", ["a", ""], [])


def test_a_large_table_stays_in_one_piece():
    assert WIDE.latex().count(r"\textbf") == 3 * 14
    latex = LONG.latex("long")
    assert re.findall(r"^(\d+) & ", latex, re.MULTILINE) == [str(n) for n in range(60)]
    assert latex.count(r"\begin{table*}") == latex.count(r"\label{tab:long}") == 1


def test_leading_columns_become_headings():
    table = ReportTable("Runs", ["run", "set"], [["a", "x"], ["a", "y"], ["b", "x"]], grouped=1)
    assert re.findall(r"run: \w|^\w(?= )", table.latex(), re.MULTILINE) == [
        *("run: a", "x", "y"),
        *("run: b", "x"),
    ]


def has_latex():
    finder = shutil.which("kpsewhich")
    return finder and subprocess.run([finder, "booktabs.sty", "adjustbox.sty"]).returncode == 0


@pytest.mark.skipif(not has_latex(), reason="needs LaTeX with booktabs and adjustbox")
@pytest.mark.parametrize("options", ["10pt", "12pt,twocolumn"])
def test_tables_compile_and_fit_the_page(tmp_path, options):
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass[{options}]{{article}}\usepackage{{booktabs,adjustbox}}\begin{{document}}"
        + "\\clearpage\n".join(each.latex() for each in (WIDE, LONG, GROUPED, SCRIPTS, EMPTY))
        + r"\end{document}",
        encoding="utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert re.findall(r"^!.*|Overfull.*|Float too large.*", done.stdout, re.MULTILINE) == []
    assert done.returncode == 0
