import os

import pytest

from sts.errors import StsError
from sts.storage.atomic import check_replaceable, wait_for_swap


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize(
    ("place", "cause"), [("pipe", "it is a file"), ("pipe/model", "is not a writable folder")]
)
def test_a_pipe_is_no_place_for_a_folder(tmp_path, place, cause):
    os.mkfifo(tmp_path / "pipe", 0o700)
    with pytest.raises(StsError, match=cause):
        check_replaceable(tmp_path / place, "a model", set())


@pytest.mark.parametrize(
    ("moved", "look"),
    [
        ("model", lambda folder: check_replaceable(folder, "a model", set())),
        (".partial-0123456789ab", wait_for_swap),
    ],
)
def test_a_folder_may_be_moved_away_just_before_it_is_listed(tmp_path, monkeypatch, moved, look):
    (tmp_path / moved).mkdir()
    scandir = os.scandir

    def move_and_list(path):
        (tmp_path / moved).rename(tmp_path / "away")
        return scandir(tmp_path / moved)

    monkeypatch.setattr(os, "scandir", move_and_list)
    look(tmp_path / "model")
    assert (tmp_path / "away").is_dir()
