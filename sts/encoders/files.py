"""A model's files, in a local folder or on the Hugging Face Hub."""

import errno
import json
import logging
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from sts.encoders.published import PINNED_COMMITS
from sts.errors import DownloadError, ResourceError, is_disk_fault
from sts.storage.atomic import write_json
from sts.storage.cache_folders import ALWAYS_HASHED_BYTES, cached_folder
from sts.storage.checksums import cached_checksums
from sts.storage.digests import ALGORITHMS, json_sha256

log = logging.getLogger(__name__)


def remembered_sha256(path: Path) -> str:
    return _checksum(path)


def is_as_published(path: Path) -> bool:
    """A file in the Hub's cache links to one that is named for its checksum. A copy must pass."""
    name = path.readlink().name if path.is_symlink() else ""
    if re.fullmatch(r"[0-9a-f]{64}", name):
        return _checksum(path) == name
    if re.fullmatch(r"[0-9a-f]{40}", name):
        return _checksum(path, "git") == name
    return True


def _checksum(path: Path, algorithm: str = "sha256") -> str:
    if path.stat().st_size <= ALWAYS_HASHED_BYTES:
        return ALGORITHMS[algorithm](path)
    return cached_checksums([path.resolve()], algorithm)[0]


_COMMIT = re.compile(r"[0-9a-f]{40}")
_LISTING_FORMAT = 1
_USED_SUFFIXES = (".json", ".onnx", ".safetensors")


@dataclass(frozen=True)
class ModelFiles:
    model: str
    """A local folder, or else a name on the Hub."""
    revision: str | None = None

    @property
    def _folder(self) -> Path | None:
        folder = Path(self.model).expanduser()
        return folder if folder.is_dir() else None

    def identity(self) -> str:
        """The commit, or a checksum of a local folder. Only a new, unpinned model needs the Hub."""
        if folder := self._folder:
            return json_sha256({name: remembered_sha256(folder / name) for name in self.names()})
        revision = self.revision or PINNED_COMMITS.get(self.model, "main")
        return revision if _COMMIT.fullmatch(revision) else _listing(self.model, revision)[0]

    def names(self) -> tuple[str, ...]:
        if folder := self._folder:
            return tuple(name for name in _names_in(folder) if name.endswith(_USED_SUFFIXES))
        revision = self.revision or PINNED_COMMITS.get(self.model, "main")
        return _listing(self.model, revision)[1]

    def path(self, name: str) -> Path:
        """Where the file lies, downloaded if it is missing or damaged."""
        if name not in self.names():
            raise ResourceError(f"The model {self.model} has no file {name}.")
        if folder := self._folder:
            return folder / name
        commit = self.identity()
        path = _hub_folder(self.model) / "snapshots" / commit / name
        if present := path.is_file():
            if is_as_published(path):
                return path
            log.warning("%s is damaged and will be downloaded again.", path)
        return _download(self.model, name, commit, again=present)

    def settings(self, name: str) -> Any:
        """The content of a JSON file; empty if the model has no such file."""
        if name not in self.names():
            return {}
        path = self.path(name)
        try:
            return json.loads(path.read_bytes())
        except ValueError as error:
            raise damaged(path, error) from error


def damaged(path: Path, error: Exception) -> ResourceError:
    return ResourceError(
        f"Cannot load {path}: {_first_line(error)} "
        "If it is damaged, replace it, or delete the model's folder to have it downloaded again."
    )


def _download(model: str, name: str, commit: str, again: bool) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        path = Path(hf_hub_download(model, name, revision=commit, force_download=again))
    except Exception as error:  # The client passes on those of its HTTP library too.
        if isinstance(error, OSError) and (is_disk_fault(error) or error.errno == errno.EACCES):
            raise ResourceError(
                f"Cannot store {name} in {_hub_folder(model)}: {error.strerror}. "
                "Set HF_HUB_CACHE to a writable folder with free space."
            ) from error
        raise _unavailable(model, error) from error
    if is_as_published(path):
        return path
    if again:
        raise ResourceError(f"The Hub's {name} of {model} arrived damaged. Try again later.")
    return _download(model, name, commit, again=True)


@cache
def _listing(model: str, revision: str) -> tuple[str, tuple[str, ...]]:
    """The commit and its files. Asked once, so a moving branch never changes a cached model."""

    def ask_hub(folder: Path) -> None:
        from huggingface_hub import HfApi

        try:
            info = HfApi().model_info(model, revision=revision)
        except Exception as error:  # As in `_download`.
            raise _unavailable(model, error) from error
        names = [file.rfilename for file in info.siblings or []]
        write_json(folder / "listing.json", {"commit": info.sha, "names": names})

    try:
        folder = cached_folder(model, {"listing": _LISTING_FORMAT, "revision": revision}, ask_hub)
    except ResourceError:
        # Without the Hub, a copy that another program downloaded will do.
        branch = _hub_folder(model) / "refs" / revision
        commit = branch.read_text().strip() if branch.is_file() else revision
        if not (snapshot := _hub_folder(model) / "snapshots" / commit).is_dir():
            raise
        return commit, _names_in(snapshot)
    listing = json.loads((folder / "listing.json").read_bytes())
    return listing["commit"], tuple(listing["names"])


def _hub_folder(model: str) -> Path:
    """By the Hub cache's documented layout, since its client is slow to import."""
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE) / f"models--{model.replace('/', '--')}"


def _names_in(folder: Path) -> tuple[str, ...]:
    paths = [*folder.glob("*"), *folder.glob("*/*")]
    # A link whose file is lost counts, or the model would run without those settings.
    return tuple(sorted(path.relative_to(folder).as_posix() for path in paths if not path.is_dir()))


def _unavailable(model: str, error: Exception) -> DownloadError:
    return DownloadError(
        f"The model {model} is not a folder, and the Hugging Face Hub did not supply it: "
        f"{_first_line(error)} Check the name and the revision. Without internet, run "
        f"`hf download {model}` elsewhere, and set HF_HUB_CACHE to a copy of that machine's cache."
    )


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".") + "."
