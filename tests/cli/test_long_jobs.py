"""A long `sts score` prints as it goes, and goes on after a break."""

import io
import multiprocessing
import os
import signal
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

import pytest

import sts
from sts.features import chunks
from sts.model.scoring import Scorer
from tests.parallel.probes import numbered_pairs

SCORE = ("score", "--model", "basic", "--input", "pairs.csv")
ROWS = 45


def write_pairs(count):
    rows = (f"{first},{second}\n" for first, second in numbered_pairs(count))
    Path("pairs.csv").write_text("first,second\n" + "".join(rows))


class Spy:
    """Counts the pairs that are scored, and calls `action` when it has seen `limit` of them."""

    scored, limit = 0, None

    def action(self):
        raise KeyboardInterrupt

    def see(self, pairs):
        if self.limit is not None and self.scored >= self.limit:
            self.scored, self.limit = 0, None
            self.action()
        self.scored += len(pairs)


@pytest.fixture(autouse=True)
def spy(tmp_path, empty_cache, monkeypatch):
    def score_table(model, pairs, table):
        spy.see(pairs)
        return original(model, pairs, table)

    spy, original = Spy(), Scorer.score_table
    monkeypatch.setattr(Scorer, "score_table", score_table)
    monkeypatch.setattr(chunks, "CHUNK_SIZE", 10)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    write_pairs(ROWS)
    return spy


def kept(cache):
    return list(cache.glob("scoring/*"))


@pytest.mark.parametrize(
    "flags",
    [
        *(f"--output out.{ending}" for ending in ("csv", "tsv", "jsonl", "xlsx", "parquet")),
        "--interval",
        "--json",
    ],
)
def test_a_broken_job_goes_on_to_the_same_bytes(sts_cli, spy, empty_cache, flags):
    def result():
        outcome = sts_cli(*SCORE, *flags.split())
        written = [(path.read_bytes(), path.unlink()) for path in Path().glob("out.*")]
        return (outcome.out, written), outcome.err

    unbroken, _ = result()
    spy.scored, spy.limit = 0, 30
    assert "the same command goes on" in sts_cli(*SCORE, *flags.split(), expect=130).err
    assert list(Path().iterdir()) == [Path("pairs.csv")]
    resumed, told = result()
    assert resumed == unbroken
    assert spy.scored == ROWS - 30
    assert "Resuming: 30 of 45 pairs" in told
    assert not kept(empty_cache)


def test_a_job_with_references_goes_on_after_two_breaks(sts_cli, spy):
    command = (*SCORE, "--columns", "2", *(f"--reference={n} red cars" for n in range(3)))
    unbroken = sts_cli(*command).out
    for limit in (20, 50):  # Neither ends with a row.
        spy.scored, spy.limit = 0, limit
        sts_cli(*command, expect=130)
    assert sts_cli(*command).out == unbroken
    assert spy.scored == 3 * ROWS - 70


def test_a_killed_job_goes_on_and_leaves_nothing(sts_cli, spy, empty_cache):
    def killed():
        spy.limit, spy.action = 20, lambda: os.kill(os.getpid(), signal.SIGKILL)
        sts_cli(*SCORE, "--output", "out.csv")

    child = multiprocessing.get_context("fork").Process(target=killed)
    child.start()
    child.join()
    assert child.exitcode == -signal.SIGKILL
    sts_cli(*SCORE, "--output", "out.csv")
    assert spy.scored == ROWS - 20
    assert Path("out.csv").read_bytes().decode() == sts_cli(*SCORE).out
    assert {path.name for path in Path().iterdir()} == {"pairs.csv", "out.csv"}
    assert not kept(empty_cache)


@pytest.mark.parametrize("changed", ["the input", "the settings", "the model"])
def test_a_change_is_noticed(sts_cli, spy, empty_cache, changed):
    model = sts.load("basic")
    model.save("own")
    command = [*SCORE, "--model", "own"]
    spy.limit = 30
    sts_cli(*command, expect=130)
    if changed == "the input":  # The size and the time of the file stay as they were.
        file, before = Path("pairs.csv"), Path("pairs.csv").stat()
        file.write_text(file.read_text().replace("00003 red", "00003 old"))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    elif changed == "the settings":
        command.append("--interval")
    else:
        replace(model, residuals=model.residuals / 2).save("own")
    assert f"Starting afresh: {changed} changed" in sts_cli(*command).err
    assert spy.scored == ROWS
    assert not kept(empty_cache)


def test_damaged_scores_are_computed_again(sts_cli, spy, empty_cache):
    unbroken = sts_cli(*SCORE).out
    spy.scored, spy.limit = 0, 30
    sts_cli(*SCORE, expect=130)
    (file,) = kept(empty_cache)
    file.write_bytes(file.read_bytes()[:5_000])
    assert sts_cli(*SCORE).out == unbroken


def test_a_job_runs_without_a_usable_cache(sts_cli, empty_cache):
    unbroken = sts_cli(*SCORE).out
    (empty_cache / "scoring").rmdir()
    (empty_cache / "scoring").touch()
    outcome = sts_cli(*SCORE)
    assert outcome.out == unbroken
    assert outcome.err.count("could not go on after a break") == 1


def test_a_reader_gets_rows_early_and_may_leave(sts_cli, spy, empty_cache):
    class Head(io.StringIO):
        def write(self, text):
            if self.getvalue().count("\n") == 3:
                raise BrokenPipeError
            return super().write(text)

    write_pairs(2_000)
    with redirect_stdout(Head()) as head:
        outcome = sts_cli(*SCORE, "--workers", 1)
    assert head.getvalue().startswith("first,second,similarity")
    assert spy.scored == 500
    assert outcome.err == "pairs.csv: texts from 'first' and 'second'.\n"
    assert not kept(empty_cache)
