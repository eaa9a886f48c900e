import json
from pathlib import Path

import pytest

from tests.retrieval.models import measure_model

# The texts share 1 to 4 of their 4 words, and so score 1.25, 2.5, 3.75 and 5.
PAIRS = [
    f"one two three four,{other}"
    for other in ("one x y z", "one two y z", "one two three z", "four three two one")
]


@pytest.fixture
def report(tmp_path, monkeypatch, sts_cli):
    monkeypatch.chdir(tmp_path)
    measure_model().save("tokens")

    def run(header, ends, *flags, **more):
        Path("pairs.csv").write_text(
            "\n".join([f"text_1,text_2{header}", *map(str.__add__, PAIRS, ends)])
        )
        return sts_cli("threshold", "pairs.csv", *flags, **more)

    return run


def test_labels_give_precision_and_recall_with_intervals_and_a_threshold(report):
    labels = (",label", [",no", ",no", ",yes", ",yes"], "--model", "tokens")
    found = json.loads(report(*labels, "--json").out)
    assert 2.5 < found["recommended"]["threshold"] <= 3.75
    (low,) = (cut for cut in found["thresholds"] if cut["threshold"] == 2.5)
    assert (low["pairs"], low["precision"], low["recall"]) == (3, pytest.approx(2 / 3), 1)
    assert (low["precision_low"], low["precision_high"]) == pytest.approx((0.208, 0.939), abs=1e-3)
    outcome = report(*labels)
    assert "Use the threshold 3.12 for the best F1" in outcome.out
    assert "rough guide" in outcome.err
    assert "No threshold is sure" in report(*labels, "--precision", 0.9).out


def test_graded_labels_need_a_line_between_yes_and_no(report):
    labels = (",score", [",0", ",3", ",4", ",5"], "--model", "tokens")
    assert "--yes-from" in report(*labels, expect=2).err
    assert "Use the threshold 1.88" in report(*labels, "--yes-from", 3).out


def test_a_files_own_scores_are_used_unless_a_model_is_named(report):
    columns = (",label,prediction", [",0,0.1", ",0,0.2", ",1,0.8", ",1,0.9"])
    assert "Use the threshold 0.5 " in report(*columns).out
    assert "Use the threshold 3.12" in report(*columns, "--model", "tokens").out
    assert (
        "line 3: 'high'" in report(",s", [",1", ",high", ",2", ",3"], "--scores", "s", expect=2).err
    )


def test_without_labels_pairs_are_counted_with_examples(report):
    found = json.loads(report("", [""] * 4, "--model", "tokens", "--json").out)
    (row,) = (each for each in found["thresholds"] if each["threshold"] == 3.75)
    assert (row["pairs"], row["examples"][0]["texts"][1]) == (2, "one two three z")
    assert found["recommended"] is None


def test_labels_of_one_kind_are_refused(report):
    assert "both kinds" in report(",label", [",yes"] * 4, "--model", "tokens", expect=2).err
