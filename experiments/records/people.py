"""Generates a list of people of any length, with corrupted copies, from the values in Febrl."""

import random
from string import ascii_lowercase, digits

import numpy as np
import pandas as pd

from experiments.linked_records import Clustered, febrl

_NUMBERS = {"street_number": (1, 300), "postcode": (2000, 7999), "soc_sec_id": (10**6, 10**7 - 1)}
# Two halves of Febrl's values make a new one, so that a long list has enough different ones.
_BLENDED = ("surname", "address_1", "address_2")
_COPIED, _BLANK, _MISTYPED, _REPLACED = 0.25, 0.05, 0.15, 0.03


def people(count: int) -> Clustered:
    """Return so many rows with Febrl's columns, of which a fifth are copies of another."""
    source, rng = febrl().rows, random.Random(count)
    pools = {name: sorted(set(own) - {""}) for name, own in source.items()}

    def value(name: str) -> str:
        if name in _NUMBERS:
            return str(rng.randint(*_NUMBERS[name]))
        if name == "date_of_birth":
            return f"{rng.randint(1920, 2010)}{rng.randint(1, 12):02}{rng.randint(1, 28):02}"
        first, second = rng.choices(pools[name], k=2)
        return first[:3] + second[3:] if name in _BLENDED else first

    def corrupted(name: str, cell: str) -> str:
        changes = ("", _mistyped(cell, rng), value(name), cell)
        chances = (_BLANK, _MISTYPED, _REPLACED)
        return rng.choices(changes, (*chances, 1 - sum(chances)))[0]

    rows: list[tuple[int, list[str]]] = []
    while len(rows) < count:
        rows.append((entity := len(rows), person := list(map(value, pools))))
        if rng.random() < _COPIED:
            rows.append((entity, list(map(corrupted, pools, person))))
    entities, cells = zip(*rng.sample(rows, count), strict=True)
    return Clustered(pd.DataFrame(cells, columns=list(pools)), np.array(entities))


def _mistyped(cell: str, rng: random.Random) -> str:
    at, other = rng.randrange(len(cell)), rng.choice(digits if cell.isdigit() else ascii_lowercase)
    swapped = cell[at : at + 2][::-1] + cell[at + 2 :]
    return cell[:at] + rng.choice([swapped, other + cell[at + 1 :], cell[at + 1 :]])
