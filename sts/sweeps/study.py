"""A study that any number of commands may work on at once, if they share its fingerprint."""

import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass

import optuna
from optuna.trial import TrialState

from sts.support.digests import json_sha256
from sts.support.errors import ConfigError, FormatError, StsError
from sts.sweeps.locks import Locks
from sts.sweeps.storage import open_storage

FORMAT_VERSION = 1


class NoScoreError(ConfigError):
    """Every trial of a study has failed."""


@dataclass(frozen=True)
class SharedStudy:
    study: optuna.Study
    id: str
    """Unlike the name, this differs between databases."""
    locks: Locks

    @contextmanager
    def turn(self) -> Iterator[optuna.Study]:
        """No other command changes the study until the block ends."""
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
        """Held by whoever runs the trial, so that others can wait for its end."""
        return self.locks.hold("trial", self.id, trial)

    def is_claimed(self, trial: int) -> bool:
        return not self.locks.is_free("trial", self.id, trial)


@contextmanager
def open_study(
    url: str | None, name: str | None, fingerprint: dict[str, str]
) -> Iterator[SharedStudy]:
    """The study, created if need be."""
    name = str(name or f"sts-{json_sha256([FORMAT_VERSION, fingerprint])[:16]}")
    with open_storage(url) as (storage, locks):
        with locks.hold("turn", name):
            study = optuna.create_study(
                storage=storage, study_name=name, direction="maximize", load_if_exists=True
            )
            if "sts" not in study.user_attrs and not study.trials:
                identity = {"id": uuid.uuid4().hex, "fingerprint": fingerprint}
                study.set_user_attr("sts", {"format_version": FORMAT_VERSION, **identity})
            _check_identity(study, fingerprint)
            shared = SharedStudy(study, study.user_attrs["sts"]["id"], locks)
        try:
            yield shared
        except NoScoreError:
            # It holds nothing of use, and would be in the way once the mistake is mended.
            with suppress(StsError), shared.turn():
                if not study.get_trials(states=[TrialState.RUNNING, TrialState.COMPLETE]):
                    optuna.delete_study(study_name=name, storage=storage)
            raise


def _check_identity(study: optuna.Study, fingerprint: dict[str, str]) -> None:
    name, stored = study.study_name, study.user_attrs.get("sts")
    advice = "Choose another sweep.study, or leave it out."
    if stored is None or study.directions != [optuna.study.StudyDirection.MAXIMIZE]:
        raise ConfigError(f"The study {name} was not made by sts. {advice}")
    if stored["format_version"] > FORMAT_VERSION:
        raise FormatError(
            f"The study {name} is in format {stored['format_version']}, and this release of sts "
            f"reads formats up to {FORMAT_VERSION}. Upgrade sts."
        )
    if changed := [
        part for part in fingerprint if stored["fingerprint"][part] != fingerprint[part]
    ]:
        raise ConfigError(
            f"The study {name} differs from this sweep in its {' and '.join(changed)}. {advice}"
        )
