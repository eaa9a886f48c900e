"""Lists and downloads a model's files on the Hugging Face Hub, and checks the cached ones.

The Hub's cache is read by its documented layout, since its client is slow to import.
"""

import errno
import json
import logging
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sts.encoders.published import PINNED_COMMITS, WITHOUT_MODULES
from sts.errors import DownloadError, ResourceError, is_disk_fault
from sts.storage.atomic import write_json
from sts.storage.cache_folders import ALWAYS_HASHED_BYTES, cached_folder, is_built
from sts.storage.checksums import cached_checksums
from sts.storage.digests import ALGORITHMS

log = logging.getLogger(__name__)

_LISTING_FORMAT = 1
_TIMEOUT_SECONDS = 30
# A model runs without any of these, and gives other values.
_MODULE_SETTINGS = (
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
)
_SETTINGS = ("config.json", "tokenizer_config.json", *_MODULE_SETTINGS)
# The cache names a file by its checksum, whose length tells the algorithm.
_ALGORITHM_BY_DIGITS = {64: "sha256", 40: "git"}


class Listing(NamedTuple):
    """Names a commit's files. Without the Hub, the list may not be complete."""

    commit: str
    names: tuple[str, ...]
    is_complete: bool = True


@cache
def list_files(model: str, revision: str) -> Listing:
    """Return a revision's files. The Hub is asked once, so a moving branch changes no model."""

    def ask_hub(folder: Path) -> None:
        from huggingface_hub import HfApi

        try:
            info = HfApi().model_info(model, revision=revision, timeout=_TIMEOUT_SECONDS)
        except Exception as error:  # The client passes on those of its HTTP library too.
            problem = f"The model {model} is not a folder"
            raise _unavailable(problem, error, model, revision) from error
        names = [file.rfilename for file in info.siblings or []]
        write_json(folder / "listing.json", {"commit": info.sha, "names": names})
        # As the client does, so that its cache alone tells an absent file from a lost one.
        with suppress(OSError):
            for name in set(_SETTINGS) - set(names):
                mark = _home(model) / ".no_exist" / info.sha / name
                mark.parent.mkdir(parents=True, exist_ok=True)
                mark.touch()

    try:
        folder = cached_folder(model, _listing_key(revision), ask_hub)
    except ResourceError:
        branch = _home(model) / "refs" / revision
        commit = branch.read_text().strip() if branch.is_file() else revision
        if not _snapshot(model, commit).is_dir():
            raise
        return _list_snapshot(model, commit)
    listing = json.loads((folder / "listing.json").read_bytes())
    return Listing(listing["commit"], tuple(listing["names"]))


def is_listed(model: str, revision: str) -> bool:
    """Return whether `list_files` has its answer without asking the Hub."""
    return is_built(model, _listing_key(revision))


def cached_file(model: str, commit: str, name: str) -> Path:
    """Return the file's place in the Hub's cache. It is downloaded if it is missing or damaged."""
    path = _snapshot(model, commit) / name
    if not path.is_file():
        _download(model, commit, name, force=False)
    if not is_as_published(path):
        log.warning("%s is damaged and will be downloaded again.", path)
        _download(model, commit, name, force=True)
        if not is_as_published(path):
            raise ResourceError(f"The Hub's {name} of {model} arrived damaged. Try again later.")
    return path


def is_as_published(path: Path) -> bool:
    """Return whether a file has the checksum that its link names. A plain copy must pass."""
    name = path.readlink().name if path.is_symlink() else ""
    algorithm = _ALGORITHM_BY_DIGITS.get(len(name)) if re.fullmatch("[0-9a-f]+", name) else None
    return algorithm is None or file_checksum(path, algorithm) == name


def file_checksum(path: Path, algorithm: str = "sha256") -> str:
    """Return a file's checksum. That of a large file is cached until the file changes."""
    if path.stat().st_size <= ALWAYS_HASHED_BYTES:
        return ALGORITHMS[algorithm](path)
    return cached_checksums([path.resolve()], algorithm)[0]


def names_in(folder: Path) -> tuple[str, ...]:
    """Return the files in a folder and one level below, with the links whose file is lost."""
    paths = [*folder.glob("*"), *folder.glob("*/*")]
    return tuple(sorted(path.relative_to(folder).as_posix() for path in paths if not path.is_dir()))


def first_line(error: Exception) -> str:
    """Return the first line of a library's error, as a sentence."""
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".") + "."


def _list_snapshot(model: str, commit: str) -> Listing:
    """List an earlier download, which may be a part of the model.

    Each file of settings is listed unless the model is known to have none, so that reading a
    missing one is an error.
    """
    home = _home(model)
    expected = {name for name in _SETTINGS if not (home / ".no_exist" / commit / name).exists()}
    with suppress(OSError, ValueError, KeyError):  # `hf download` records the commit's files.
        expected &= set(json.loads((home / "trees" / f"{commit}.json").read_bytes())["files"])
    if model in WITHOUT_MODULES and commit == PINNED_COMMITS[model]:
        expected -= set(_MODULE_SETTINGS)
    names = expected.union(names_in(_snapshot(model, commit)))
    return Listing(commit, tuple(sorted(names)), is_complete=False)


def _download(model: str, commit: str, name: str, force: bool) -> None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    if not name.endswith(".json"):
        with suppress(Exception):  # The download meets any fault again, and waits or reports it.
            size = get_hf_file_metadata(hf_hub_url(model, name, revision=commit)).size
            log.info("Downloading %s of %s (%.1f MB). This happens once.", name, model, size / 1e6)
    try:
        hf_hub_download(model, name, revision=commit, force_download=force)
    except Exception as error:  # The client passes on those of its HTTP library too.
        if isinstance(error, OSError) and (is_disk_fault(error) or error.errno == errno.EACCES):
            raise ResourceError(
                f"Cannot store {name} in {_home(model)}: {error.strerror}. "
                "Set HF_HUB_CACHE to a writable folder with free space."
            ) from error
        problem = f"The cache lacks {name} of the model {model}"
        if name in _SETTINGS:
            problem += f" (if it has none, name {_snapshot(model, commit)} as the model)"
        raise _unavailable(problem, error, model, commit) from error


def _unavailable(problem: str, error: Exception, model: str, revision: str) -> DownloadError:
    return DownloadError(
        f"{problem}, and the Hugging Face Hub did not supply it: {first_line(error)} Check the "
        f"name and the revision. Without internet, run `hf download {model} --revision {revision}` "
        "elsewhere, and set HF_HUB_CACHE to a copy of that machine's cache."
    )


def _listing_key(revision: str) -> dict[str, object]:
    return {"listing": _LISTING_FORMAT, "revision": revision}


def _snapshot(model: str, commit: str) -> Path:
    return _home(model) / "snapshots" / commit


def _home(model: str) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE) / f"models--{model.replace('/', '--')}"
