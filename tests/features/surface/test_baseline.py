import os
from pathlib import Path

import numpy as np
import pytest

from sts.features.surface.overlap import TokenCosine


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("a b c d", "a b e f", 0.5),
        ("a a a b", "a b", 1),
        ("Rain.", "rain", 0),
        (" a", "a", 0.5**0.5),
        ("a ", "a", 1),
        ("", "rain", 0),
        (" ", " rain", 0),
        ("", "", 1),
    ],
)
def test_token_cosine(first, second, expected):
    assert TokenCosine().transform([(first, second)]).item() == pytest.approx(expected)


@pytest.mark.real
@pytest.mark.parametrize("year", ["2012", "2013", "2014", "2015", "2016"])
def test_matches_the_official_program_line_by_line(year):
    if not os.environ.get("STS_MIRROR"):
        pytest.skip("only a mirror holds the official program's outputs")
    data = Path(os.environ["STS_MIRROR"]) / "data"
    outputs = sorted((data / "system-outputs" / "baseline-tokencos" / year).glob("*.txt"))
    assert outputs
    for output in outputs:
        name = output.name.split(".output.")[1]
        (source,) = (data / "sts" / year / "test").glob(f"*.input.{name}")
        lines = source.read_bytes().decode().removesuffix("\n").split("\n")
        ours = TokenCosine().transform([tuple(line.split("\t")[:2]) for line in lines])
        np.testing.assert_allclose(ours[:, 0], np.loadtxt(output), atol=1e-9, err_msg=name)
