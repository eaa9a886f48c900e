"""Opens a study that any number of commands may work on, if they share its fingerprint."""

import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import TypeAlias

import optuna
from optuna.trial import TrialState

from sts.errors import ConfigError, FormatError, StsError
from sts.storage.digests import json_sha256
from sts.sweeps.storage import Locks, open_storage

FORMAT_VERSION = 2

Fingerprint: TypeAlias = dict[str, str]


class NoScoreError(ConfigError):
    """Every trial of a study has failed."""


@dataclass(frozen=True)
class SharedStudy:
    """Holds a study with its locks, and an id that unlike its name differs between databases."""

    study: optuna.Study
    id: str
    locks: Locks

    @contextmanager
    def locked(self) -> Iterator[optuna.Study]:
        """Keep every other command from changing the study until the block ends."""
        with self.locks.hold("turn", self.study.study_name):
            stored = {}
            with suppress(KeyError):
                stored = self.study.user_attrs["sts"]
            if stored.get("id") != self.id:
                raise StsError(
                    f"The study {self.study.study_name} was removed meanwhile, as happens when "
                    "all its trials fail in another command."
                )
            yield self.study

    def claim(self, trial: int) -> AbstractContextManager[object]:
        """Return the lock that is held while a trial runs, and on which others can wait."""
        return self.locks.hold("trial", self.id, trial)

    def is_claimed(self, trial: int) -> bool:
        return not self.locks.is_free("trial", self.id, trial)


@contextmanager
def open_study(
    url: str | None,
    name: str | None,
    fingerprint: Fingerprint,
    in_format_1: Fingerprint | None = None,
) -> Iterator[SharedStudy]:
    """Open the study, which is created if need be. One of format 1 has another fingerprint."""
    fingerprints = {1: in_format_1 or fingerprint, FORMAT_VERSION: fingerprint}
    with open_storage(url) as (storage, locks):
        name = str(name or _default_name(fingerprints, optuna.get_all_study_names(storage)))
        with locks.hold("turn", name):
            study = optuna.create_study(
                storage=storage, study_name=name, direction="maximize", load_if_exists=True
            )
            if "sts" not in study.user_attrs and not study.trials:
                identity = {"id": uuid.uuid4().hex, "fingerprint": fingerprint}
                study.set_user_attr("sts", {"format_version": FORMAT_VERSION, **identity})
            _check_identity(study, fingerprints)
            shared = SharedStudy(study, study.user_attrs["sts"]["id"], locks)
        try:
            yield shared
        except NoScoreError:
            # It holds nothing of use, and would be in the way once the mistake is mended.
            with suppress(StsError), shared.locked():
                if not study.get_trials(states=[TrialState.RUNNING, TrialState.COMPLETE]):
                    optuna.delete_study(study_name=name, storage=storage)
            raise


def _default_name(fingerprints: dict[int, Fingerprint], existing: list[str]) -> str:
    """Return the name of the sweep's study in whichever format it exists, or else the newest."""
    names = {
        version: f"sts-{json_sha256([version, parts])[:16]}"
        for version, parts in fingerprints.items()
    }
    return next((name for name in names.values() if name in existing), names[FORMAT_VERSION])


def _check_identity(study: optuna.Study, fingerprints: dict[int, Fingerprint]) -> None:
    name, stored = study.study_name, study.user_attrs.get("sts")
    advice = "Choose another sweep.study, or leave it out."
    if stored is None or study.directions != [optuna.study.StudyDirection.MAXIMIZE]:
        raise ConfigError(f"The study {name} was not made by sts. {advice}")
    if stored["format_version"] > FORMAT_VERSION:
        raise FormatError(
            f"The study {name} is in format {stored['format_version']}, and this release of sts "
            f"reads formats up to {FORMAT_VERSION}. Upgrade sts."
        )
    fingerprint = fingerprints[stored["format_version"]]
    if changed := [
        part for part in fingerprint if stored["fingerprint"][part] != fingerprint[part]
    ]:
        if {"features", "learner", "training data"} & set(changed):
            advice += " If it began on an older ready model, name that, as in experiment=fast@1."
        raise ConfigError(
            f"The study {name} differs from this sweep in its {' and '.join(changed)}. {advice}"
        )
