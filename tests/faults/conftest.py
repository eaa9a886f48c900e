from dataclasses import replace

import numpy as np
import pytest

from sts.config import load_spec
from sts.fetch.lookup import obtain
from sts.runner import run
from sts.storage.cache_folders import cached_folder
from tests.faults.disk import DAMAGE
from tests.fetch.declared import CONTENT, declare, tarred, zipped
from tests.fetch.loopback import only_loopback, server  # noqa: F401 (fixtures)


@pytest.fixture(params=DAMAGE.values(), ids=DAMAGE)
def damage(request):
    return request.param


@pytest.fixture(params=["downloaded zip", "mirrored tar", "index"])
def entry(request, server, tmp_path, monkeypatch):  # noqa: F811
    """Gets one cache entry, in an empty cache, and returns whether its content is right."""
    if request.param == "index":
        numbers = np.arange(40_000)

        def build(folder):
            np.save(folder / "numbers.npy", numbers)
            (folder / "words.txt").write_bytes(CONTENT)

        def get_index():
            folder = cached_folder("words", {}, build)
            same = np.array_equal(np.load(folder / "numbers.npy"), numbers)
            return same and (folder / "words.txt").read_bytes() == CONTENT

        return get_index
    server.files = {"a.zip": zipped({"inner": CONTENT})}
    resource = declare(server, "a.zip", "inner")
    if request.param == "mirrored tar":
        (tmp_path / "a.tar.xz").write_bytes(tarred({"inner": CONTENT}))
        monkeypatch.setenv("STS_MIRROR", str(tmp_path))
        (file,) = resource.files
        mirror = replace(file.upstream, location="a.tar.xz")
        resource, server.files = replace(resource, files=(replace(file, mirror=mirror),)), {}
    return lambda: (obtain(resource) / "words.txt").read_bytes() == CONTENT


@pytest.fixture(scope="session")
def records():
    """Two runs that differ in their predictions, metrics and model."""
    return [
        run(load_spec([f"features.groups=[{group}]", "learner=linear", f"name={group}"]))
        for group in ("length", "levenshtein")
    ]
