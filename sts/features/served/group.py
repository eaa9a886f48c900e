"""Holds what the groups that call an endpoint share."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeGuard

from sts.endpoints.address import endpoint_of, refuse_key_in
from sts.errors import ConfigError
from sts.features.group import FeatureGroup
from sts.validation import check_list, check_text, invalid


@dataclass(eq=False, repr=False)
class ServedGroup(FeatureGroup):
    """Computes its columns with a model behind an endpoint.

    The endpoint's address is no argument, so that a saved model cannot hold one. The user names it
    with `sts.on_endpoint`.

    Args:
        model: The name by which the server knows the model.
        name: The start of each column's name.
        training_data: The labelled sets that the model has seen, such as `stsb/train`.
    """

    uses_threads = True

    model: str = ""
    name: str = ""
    training_data: Sequence[str] | None = None

    def check_settings(self) -> None:
        group = type(self).__name__
        refuse_key_in(str(self.model))
        if not self.model or "://" in check_text(f"{group}.model", self.model):
            raise ConfigError(
                f"{group}.model must be the name by which the server knows the model. The "
                "server's URL goes in --endpoint."
            )
        if not re.fullmatch(r"[a-z][a-z0-9_]*", check_text(f"{group}.name", self.name)):
            raise invalid(f"{group}.name", self.name, "in snake_case")
        if self.training_data:
            check_list(f"{group}.training_data", self.training_data)

    def prepare(self) -> None:
        self.check_settings()
        endpoint_of(self.model)

    def trained_on(self) -> tuple[str, ...]:
        return tuple(self.training_data or ())


def calls_endpoint(group: FeatureGroup) -> TypeGuard[ServedGroup]:
    """Tell whether a group sends texts to an endpoint."""
    return isinstance(group, ServedGroup)


def endpoint_urls(groups: Iterable[FeatureGroup]) -> list[str]:
    """Return the URL that is named for each of these groups that needs one.

    Two servers may know different models by one name, so kept results must also depend on these.
    """
    return [endpoint_of(each.model).url for each in groups if calls_endpoint(each)]
