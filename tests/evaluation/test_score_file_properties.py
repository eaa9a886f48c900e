"""What holds for every SemEval gold or output file."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from sts.errors import StsError
from sts.evaluation.system_output import read_scores, read_system_output
from tests.data.tables.samples import texts
from tests.properties import seeded

SCORES = st.floats(-1e6, 1e6)
PIECES = st.sampled_from([*'\n\n\n\r\t ,.;-e015"', "4.25\n", "nan", "1e999", "\ufeff"])
HEAPS = st.binary(max_size=30) | st.lists(PIECES | texts()).map("".join).map(str.encode)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("scores")


@seeded(0.25)
@given(
    rows=st.lists(st.tuples(st.none() | SCORES, SCORES), min_size=1, max_size=6),
    confidence=st.sampled_from(["", "\t100", " 0.5"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
)
def test_each_output_meets_its_gold_score(folder, rows, confidence, ending, encoding):
    scored = [row for row in rows if row[0] is not None]
    assume(scored)
    gold = "".join(f"{'' if score is None else score}{ending}" for score, _ in rows)
    output = "".join(f"{score}{confidence}{ending}" for _, score in rows)
    (folder / "gold.txt").write_bytes(gold.encode(encoding))
    (folder / "output.txt").write_bytes(output.encode(encoding))
    (found,) = read_system_output(str(folder / "gold.txt"), folder / "output.txt").sets
    assert list(zip(found.gold, found.predictions, strict=True)) == scored


@seeded(0.25)
@given(HEAPS)
def test_any_bytes_give_a_score_a_line_or_a_refusal(folder, content):
    path = folder / "any.txt"
    path.write_bytes(content)
    try:
        scores = read_scores(path)
    except StsError as error:
        assert str(path) in str(error)  # noqa: PT017 (either outcome is allowed)
    else:
        assert not np.isinf(scores).any()
        assert len(scores) >= content.count(b"\n")


@seeded(0.25)
@given(HEAPS | st.integers(0, 11).map(lambda size: b"1.5\n2.5\n3.5\n"[:size]), HEAPS)
def test_any_output_is_scored_whole_or_refused(folder, output, pairs):
    files = {"gs": b"1\n2\n3\n", "output": output, "input": pairs}
    for kind, content in files.items():
        (folder / f"STS.{kind}.x.txt").write_bytes(content)
    try:
        (found,) = read_system_output(str(folder), folder).sets
    except StsError as error:
        assert str(folder) in str(error)  # noqa: PT017
    else:
        assert np.isfinite(found.predictions).sum() == 3
