"""The review page shows the user's own command, made ready to apply its download."""

import html
import re
import shlex
from pathlib import Path

import pytest

from tests.retrieval.models import measure_model


@pytest.fixture
def shown(tmp_path, monkeypatch, sts_cli):
    for folder in ("work", "work/data", "private", "secret"):
        (tmp_path / folder).mkdir()
        for name in ("rows.csv", "it's $5.csv", "-x.csv"):
            (tmp_path / folder / name).write_text("text,-n\np q r,1\np q r,2\n")
    monkeypatch.chdir(tmp_path / "work")
    measure_model().save("m")

    def command(*arguments):
        sts_cli(*arguments, "--html", "page.html")
        page = Path("page.html").read_text(encoding="utf-8")
        assert not re.search(f"private|secret|{re.escape(tmp_path.name)}", page)
        return shlex.split(html.unescape(re.search('id="command">(.*?)<', page)[1]))

    return command


def test_the_settings_are_kept_and_quoted(shown, sts_cli):
    settings = ["--model", "m", "--threshold", "4.5", "--chains", "--id=-n", "--columns", "text"]
    settings += ["--header", "--no-formula-guard"]
    command = shown("dedupe", "data/it's $5.csv", *settings, "--thresholds", "--workers", 1)
    output = ["--decisions", "decisions.csv", "--kept", "it's $5-kept.csv"]
    assert command == ["sts", "dedupe", "data/it's $5.csv", *settings, *output]
    Path("decisions.csv").write_text("id_1,id_2,label\n1,2,0\n")
    sts_cli(*command[1:])
    assert Path(output[-1]).read_text() == Path("rows.csv").read_text()


def test_an_output_of_its_own_choosing_replaces_no_file(shown):
    Path("rows-matched.csv").touch()
    command = ("match", "rows.csv", "data/rows.csv", "--model", "m", "--columns", "text")
    assert shown(*command)[-2:] == ["--output", "rows-matched-2.csv"]
    assert shown(*command, "--output", "mine.xlsx")[-2:] == ["--output", "mine.xlsx"]


def test_earlier_decisions_that_the_download_would_replace_are_pointed_out(shown):
    Path("decisions.csv").write_text("text_1,text_2,label\np q r,p q r,0\n")
    command = ("dedupe", "rows.csv", "--model", "m", "--columns", "text")
    shown(*command)
    assert "There is a decisions.csv already" in Path("page.html").read_text()
    assert shown(*command, "--decisions", "./decisions.csv").count("--decisions") == 1
    assert "There is a decisions.csv already" not in Path("page.html").read_text()


def test_folders_outside_the_working_one_are_left_out(shown, tmp_path):
    options = ("--model", tmp_path / "work/m", "--columns", "text")
    command = shown("dedupe", tmp_path / "private/-x.csv", *options, "--kept", "../secret/out.csv")
    assert [command[2], command[4], command[-1]] == ["./-x.csv", "m", "out.csv"]
    assert "folders of these are left out: -x.csv, out.csv." in Path("page.html").read_text()
    command = shown("match", "../private/rows.csv", "../secret/rows.csv", *options)
    assert command[2:4] == ["FOLDER_1/rows.csv", "FOLDER_2/rows.csv"]
