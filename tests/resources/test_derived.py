import errno
import multiprocessing
import os
import shutil

import pytest

from sts.resources import derived as module
from sts.resources.derived import derived
from sts.support.errors import ResourceError

pytestmark = pytest.mark.usefixtures("empty_cache")

LARGE = bytes(1 << 19)


def build(folder):
    (folder / "small").write_text("small")
    (folder / "large").write_bytes(LARGE)


def never(*_):
    pytest.fail("the cache should have answered")


def build_and_die(folder):
    build(folder)
    os._exit(9)


def test_a_folder_is_built_once_for_each_key():
    folder = derived("index", {"format": 1, "size": 2}, build)
    assert derived("index", {"size": 2, "format": 1}, never) == folder
    assert derived("index", {"format": 2, "size": 2}, build) != folder


def overwrite_large(folder):
    (folder / "large").write_bytes(b"x" * len(LARGE))
    os.utime(folder / "large", (1, 1))


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "small").unlink(),
        lambda folder: (folder / "small").write_text("SMALL"),
        lambda folder: (folder / "large").write_bytes(LARGE[:100]),
        lambda folder: (folder / ".manifest.json").write_text("[1"),
        overwrite_large,
    ],
)
def test_damage_is_noticed_and_mended(damage, caplog):
    damage(derived("index", {}, build))
    folder = derived("index", {}, build)
    assert (folder / "small").read_text() == "small"
    assert (folder / "large").read_bytes() == LARGE
    assert "damaged" in caplog.text


def test_a_copied_cache_is_kept_and_its_large_files_hashed_once(empty_cache, tmp_path, monkeypatch):
    os.utime(derived("index", {}, build) / "large", (1, 1))
    monkeypatch.setenv("STS_CACHE", str(shutil.copytree(empty_cache, tmp_path / "copy")))
    derived("index", {}, never)
    hashed, real = [], module.file_sha256
    monkeypatch.setattr(module, "file_sha256", lambda path: hashed.append(path.name) or real(path))
    derived("index", {}, never)
    assert hashed == ["small"]


def test_what_a_killed_process_left_is_swept(empty_cache):
    child = multiprocessing.get_context("spawn").Process(
        target=derived, args=("index", {}, build_and_die)
    )
    child.start()
    child.join()
    assert list(empty_cache.rglob(".partial-*"))
    assert (derived("index", {}, build) / "small").exists()
    assert not list(empty_cache.rglob(".partial-*"))


def test_a_full_disk_is_explained(empty_cache):
    def fill(folder):
        build(folder)
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(ResourceError, match=r"index.*No space left.*STS_CACHE"):
        derived("index", {}, fill)
    assert not list(empty_cache.rglob("small"))


def test_a_cache_that_cannot_be_written_is_explained(empty_cache):
    empty_cache.write_text("a file, not a folder")
    with pytest.raises(ResourceError, match="writable folder"):
        derived("index", {}, build)


def test_a_missing_input_is_not_blamed_on_the_cache(tmp_path):
    with pytest.raises(FileNotFoundError):
        derived("index", {}, lambda _: (tmp_path / "corpus").read_text())
