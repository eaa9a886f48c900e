import csv
import io
import json
from pathlib import Path

import pytest

from sts.features import chunks
from sts.verdict.judge import Judge
from tests.retrieval.models import measure_model

SENT = "Parcel {} was sent from our store today"
ROWS = [SENT.format(17), SENT.format(71), f"{SENT.format(17)} !", "unknown", "unknown"]


@pytest.fixture
def command(tmp_path, monkeypatch, sts_cli):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(
        "id,text\n" + "".join(f"{n},{text}\n" for n, text in enumerate(ROWS))
    )
    measure_model().save("tokens")
    return lambda *arguments, **more: sts_cli(*arguments, "--model", "tokens", **more)


def cells(text, *names):
    return [[row[name] for name in names] for row in csv.DictReader(io.StringIO(text))]


def test_dedupe_keeps_and_lists_doubtful_rows_and_ends_with_what_to_do(command):
    outcome = command("dedupe", "rows.csv", "--kept", "kept.csv", "--output", "all.csv")
    assert cells(Path("kept.csv").read_text(), "id") == [["0"], ["1"], ["3"], ["4"]]
    assert cells(Path("all.csv").read_text(), "duplicate_of", "similar_to", "differs")[:3] == [
        ["", "", ""],
        ["", "2", "Parcel 71 / 17"],
        ["2", "", ""],
    ]
    assert "Parcel 71 / 17" in outcome.out.partition("Doubtful")[2]
    assert "Kept 2 rows with no text or just a placeholder" in outcome.err
    assert outcome.err.splitlines()[-1] == (
        "Removed 1 duplicate among 5 rows, and kept 1 doubtful row. Next, check what differs in "
        "all.csv, review with --html FILE, or drop those too with --remove similar."
    )


def test_dedupe_removes_similar_rows_on_request(command):
    outcome = command("dedupe", "rows.csv", "--remove", "similar", "--kept", "-")
    assert cells(outcome.out, "id") == [["0"], ["3"], ["4"]]
    assert outcome.err.splitlines()[-1] == "Removed 2 duplicates among 5 rows."


def test_pairs_and_json_carry_the_verdicts(command):
    pairs = cells(command("dedupe", "rows.csv", "--pairs", "-").out, "verdict", "differs")
    assert pairs[:2] == [["same", ""], ["doubtful", "Parcel 17 / 71"]]
    result = json.loads(command("dedupe", "rows.csv", "--json").out)
    (row,) = result["doubtful"]
    assert (row["line"], row["similar_to"], row["differs"]) == (3, 2, "Parcel 71 / 17")
    assert [pair["verdict"] for pair in result["pairs"]] == ["same", "doubtful", "doubtful"]


def test_two_texts_get_a_verdict(command):
    assert command("score", "--verdict", *ROWS[:2]).out == "4.3750\tdoubtful\tParcel 17 / 71\n"
    assert (
        json.loads(command("score", "--verdict", "--json", *ROWS[::2][:2]).out)["verdict"] == "same"
    )


def test_a_row_gets_the_verdict_on_its_best_reference(command):
    references = ("--reference", "It rains.", "--reference", SENT.format(71))
    printed = command("score", "--input", "rows.csv", *references, "--verdict", "--coverage").out
    assert cells(printed, "verdict", "differs")[:2] == [
        ["doubtful", "Parcel 17 / 71"],
        ["same", ""],
    ]


@pytest.mark.parametrize("job", ["score --input many.csv --verdict", "dedupe many.csv --columns a"])
def test_an_interrupted_job_keeps_its_verdicts(command, monkeypatch, job):
    lines = (f"{SENT.format(n)},{SENT.format(n - n % 2)}\n" for n in range(12))
    Path("many.csv").write_text("a,b\n" + "".join(lines))
    monkeypatch.setattr(chunks, "CHUNK_SIZE", 5)
    whole, same, calls = command(*job.split(), "--output", "-").out, Judge.same, []

    def interrupted(judge, records):
        calls.append(len(records))
        if len(calls) == 2:
            raise KeyboardInterrupt
        return same(judge, records)

    monkeypatch.setattr(Judge, "same", interrupted)
    command(*job.split(), "--output", "-", expect=130)
    outcome = command(*job.split(), "--output", "-")
    assert "Resuming: 5 of" in outcome.err
    assert "pairs had a verdict" in outcome.err
    assert outcome.out == whole
