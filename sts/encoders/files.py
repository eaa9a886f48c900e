"""Finds a model's files in a local folder or on the Hub, and tells one version from another."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from sts.encoders import hub
from sts.encoders.published import PINNED_COMMITS
from sts.errors import ResourceError
from sts.settings import trusted_models
from sts.storage.digests import json_sha256

_COMMIT = re.compile(r"[0-9a-f]{40}")
_MAIN_FILE = re.compile(r"\.(json|onnx|safetensors)$")
# An ONNX export may keep its weights apart, in `model.onnx.data` or `model.onnx_data_1`.
_WEIGHTS_FILE = re.compile(r"[._]data(_\d+)?$")


class Defaults(NamedTuple):
    """Holds what sentence-transformers applies to a model unless it is told otherwise.

    Attributes:
        prompt: Goes before each text, or before the first text of a pair.
        dimensions: How many leading entries of a sentence vector to keep; None for all.
        pooling: Serves a model that has no pooling module.
    """

    prompt: str = ""
    dimensions: int | None = None
    pooling: str = "mean"


@dataclass(frozen=True)
class ModelFiles:
    """Gives the files of one version of a pretrained model.

    Args:
        model: A local folder, or else a name on the Hub.
        revision: A commit, tag or branch on the Hub; by default the pinned commit, or else `main`.
        is_plain: Whether to ignore the model's `Defaults` and separate weights, as the first
            release did. Models that were trained with it need that to keep their scores.
    """

    model: str
    revision: str | None = None
    is_plain: bool = False

    def identity(self) -> str:
        """Return the commit or a folder's checksum, and after a `+` that of what is not plain."""
        if self.folder:
            identity = json_sha256(self._checksums(_MAIN_FILE))
            weights = {} if self.is_plain else self._checksums(_WEIGHTS_FILE)
        else:
            identity, weights = self._commit(), {}
        if (defaults := self.defaults()) != Defaults() or weights:
            identity += f"+{json_sha256([defaults, weights])[:16]}"
        return identity

    def as_recorded(self, identity: str) -> Self:
        """Return the version that had this identity, wherever its branch has moved since."""
        if self.is_pinned and identity == self._revision:
            return self
        commit, plus, _ = identity.partition("+")
        files = replace(self, is_plain=not plus)
        # A branch that was seen at this commit is kept, as its list of files needs no Hub.
        is_there = hub.is_listed(self.model, self._revision) and self._commit() == commit
        return (
            replace(files, revision=commit) if _COMMIT.fullmatch(commit) and not is_there else files
        )

    def names(self) -> tuple[str, ...]:
        """Return the paths of the files, within the model."""
        if folder := self.folder:
            names = hub.names_in(folder)
            return tuple(n for n in names if _MAIN_FILE.search(n) or _WEIGHTS_FILE.search(n))
        return hub.list_files(self.model, self._revision).names

    def all_names(self) -> tuple[str, ...]:
        """Return the paths of all files, of whatever kind and depth, but for hidden ones."""
        if not (folder := self.folder):
            return self.names()
        paths = (path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())
        return tuple(sorted(p.as_posix() for p in paths if not p.parts[0].startswith(".")))

    def path(self, name: str) -> Path:
        """Return where a file lies, once it is downloaded and intact."""
        if folder := self.folder:
            if name in self.names() or name in self.all_names():
                return folder / name
        else:
            commit, names, is_complete = hub.list_files(self.model, self._revision)
            if name in names or not is_complete:
                return hub.cached_file(self.model, commit, name)
        raise ResourceError(f"The model {self.model} has no file {name}.")

    def weights(self) -> list[Path]:
        """Return where the safetensors files lie, once they and their index are downloaded."""
        names = [name for name in self.names() if ".safetensors" in name and "/" not in name]
        if not names:
            raise no_safetensors(self.model)
        return [path for path in map(self.path, names) if path.suffix == ".safetensors"]

    def settings(self, name: str, required: bool = False) -> Any:
        """Return the content of a JSON file, which is empty if the model has no such file."""
        if not required and name not in self.names():
            return {}
        path = self.path(name)
        try:
            return json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            raise damaged(path, error) from error

    def defaults(self) -> Defaults:
        """Return the model's defaults. Pinned models set none, and so need no download for it."""
        if self.is_plain or self.is_pinned:
            return Defaults()
        if not self.settings("modules.json"):
            config = self.settings("config.json")
            is_causal = (config.get("architectures") or [""])[0].endswith("ForCausalLM")
            is_causal = is_causal and config.get("is_causal", True)
            return Defaults(pooling="lasttoken" if is_causal else "mean")
        config = self.settings("config_sentence_transformers.json")
        name, prompts = config.get("default_prompt_name"), self.prompts()
        # Every model has the last two, which are empty unless it sets them.
        if name not in (None, *prompts, "query", "document"):
            raise ResourceError(f"The model {self.model} lacks its default prompt, {name!r}.")
        return Defaults(prompts.get(name, ""), config.get("truncate_dim"))

    def prompts(self) -> dict[str, str]:
        """Return the prompts that come with the model, by name."""
        named = self.settings("config_sentence_transformers.json").get("prompts") or {}
        return {name: prompt or "" for name, prompt in named.items()}

    def is_trusted(self) -> bool:
        """Tell whether the user lets the model's own code run."""
        trusted = trusted_models()
        if folder := self.folder:
            return folder.resolve() in {Path(each).expanduser().resolve() for each in trusted}
        # Anyone can add a commit as a pull request, and a saved model may name it.
        return f"{self.model}@{self._commit()}" in trusted or (
            self.model in trusted and self._commit() == hub.list_files(self.model, "main").commit
        )

    @property
    def folder(self) -> Path | None:
        """Return the model's local folder, or None for a model on the Hub."""
        folder = Path(self.model).expanduser()
        return folder if folder.is_dir() else None

    @property
    def _revision(self) -> str:
        return self.revision or PINNED_COMMITS.get(self.model, "main")

    @property
    def is_pinned(self) -> bool:
        """Tell whether this is a version that sts pins, and so knows without a download."""
        return self._revision == PINNED_COMMITS.get(self.model) and not self.folder

    def _commit(self) -> str:
        revision = self._revision
        return revision if _COMMIT.fullmatch(revision) else hub.list_files(self.model, revision)[0]

    def _checksums(self, kind: re.Pattern[str]) -> dict[str, str]:
        return {n: hub.file_checksum(self.path(n)) for n in self.names() if kind.search(n)}


def no_safetensors(model: str) -> ResourceError:
    """Return the error for a model, or a part of one, whose weights are only pickled."""
    return ResourceError(
        f"The model {model} has no safetensors weights. Pickled ones are never loaded, as they can "
        "run code: convert them, or choose a model with an ONNX export."
    )


def damaged(path: Path, error: Exception) -> ResourceError:
    """Return the error for a file that a library could not load."""
    return ResourceError(
        f"Cannot load {path}: {hub.first_line(error)} "
        "If it is damaged, replace it, or delete the model's folder to have it downloaded again."
    )
