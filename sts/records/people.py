"""Tells apart the members of a household, whose records agree in most of their fields."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sts.arrays import Floats, Mask
from sts.data.tables.headers import name_words

_GIVEN = {"first", "firstname", "fname", "given", "givenname", "forename", "vorname", "prénom"}
_BIRTH = {"birth", "birthday", "birthdate", "born", "dob", "geburtsdatum", "naissance"}
_IDENTIFIER = {"email", "mail", "ssn", "sec", "passport", "nhs", "national"}
_NAME = {"name", "names", "full", "contact", "customer", "patient", "member", "student"}
_PLACE = {"place", "city", "town", "country"}
# One typo in a code still agrees.
_AGREES = 0.6


class Personal(NamedTuple):
    """Says which fields a household does not share.

    Attributes:
        names: For each field, whether it is a given name, or a whole name beside a date of birth.
        all: For each field, whether it is such a name, a date of birth or a personal identifier.
    """

    names: Mask
    all: Mask


def personal_fields(columns: Sequence[str]) -> Personal:
    """Recognise the personal fields by their columns' names."""
    words = [set(name_words(column)) for column in columns]
    births = [bool(own & _BIRTH and not own & _PLACE) for own in words]
    names = [
        (bool(own & _GIVEN) and own <= _GIVEN | _NAME)
        or (any(births) and bool(own) and own <= _NAME)
        for own in words
    ]
    identifiers = [bool(own & _IDENTIFIER) for own in words]
    return Personal(np.array(names), np.any([names, births, identifiers], axis=0))


def are_two_people(similarity: Floats, personal: Personal) -> Mask:
    """Tell which pairs conflict in their names, and in more personal fields than they agree in."""
    conflicts, agreements = similarity < _AGREES, similarity >= _AGREES
    outweigh = conflicts[:, personal.all].sum(axis=1) > agreements[:, personal.all].sum(axis=1)
    return outweigh & conflicts[:, personal.names].any(axis=1)
