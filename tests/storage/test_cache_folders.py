import os
import shutil

import pytest

from sts.storage import cache_folders as module
from sts.storage.cache_folders import cached_folder

pytestmark = pytest.mark.usefixtures("empty_cache")

LARGE = bytes(1 << 19)


def build(folder):
    (folder / "small").write_text("small")
    (folder / "large").write_bytes(LARGE)


def never(*_):
    pytest.fail("the cache should have answered")


def test_a_folder_is_built_once_for_each_key():
    folder = cached_folder("index", {"format": 1, "size": 2}, build)
    assert cached_folder("index", {"size": 2, "format": 1}, never) == folder
    assert cached_folder("index", {"format": 2, "size": 2}, build) != folder


def test_a_copied_cache_is_kept_and_its_large_files_hashed_once(empty_cache, tmp_path, monkeypatch):
    os.utime(cached_folder("index", {}, build) / "large", (1, 1))
    monkeypatch.setenv("STS_CACHE", str(shutil.copytree(empty_cache, tmp_path / "copy")))
    cached_folder("index", {}, never)
    hashed, real = [], module.file_sha256
    monkeypatch.setattr(module, "file_sha256", lambda path: hashed.append(path.name) or real(path))
    cached_folder("index", {}, never)
    assert hashed == ["small"]


def test_a_missing_input_is_not_blamed_on_the_cache(tmp_path):
    with pytest.raises(FileNotFoundError):
        cached_folder("index", {}, lambda _: (tmp_path / "corpus").read_text())
