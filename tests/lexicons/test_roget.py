import numpy as np
import pytest

from sts.lexicons.roget import LEVELS, load_roget, read_entries

TEXT = """Preface

CLASS I
WORDS OF WEATHER

SECTION I.
WATER

1. FALLING

Minor heading

1. Rain [Lat.] -- N. {opp.
     1a} rain, drizzle^; down-pour &c (flood) 737.1; a fall of
rain.
     [Heavy], cloudburst &c 2.
V. rain, pour &c n.; spit [Scot.].

1a. Drought -- N. drought.
DIVISION II
GLUED TITLE

2. STANDING

2 Puddle --
Adj. wet!

End of of E-Thesaurus
"""
HTML = '<tr>Heading<TR><a name = "1">#1 <a name = "1.1">#1a<tr><a name = "2">#2 <a name = "2N.">N'


def test_notes_and_references_are_dropped_and_every_level_is_numbered():
    assert [tuple(entry) for entry in read_entries(TEXT, HTML)] == [
        ("rain", "N", (0, 0, 0, 0, 0, 0, 0, 0)),
        ("drizzle", "N", (0, 0, 0, 0, 0, 0, 0, 0)),
        ("down pour", "N", (1, 0, 0, 0, 0, 0, 0, 0)),
        ("a fall of rain", "N", (2, 0, 0, 0, 0, 0, 0, 0)),
        ("cloudburst", "N", (3, 1, 0, 0, 0, 0, 0, 0)),
        ("rain", "V", (4, 2, 1, 0, 0, 0, 0, 0)),
        ("pour", "V", (4, 2, 1, 0, 0, 0, 0, 0)),
        ("spit", "V", (5, 2, 1, 0, 0, 0, 0, 0)),
        ("drought", "N", (6, 3, 2, 1, 0, 0, 0, 0)),
        ("wet", "Adj", (7, 4, 3, 2, 1, 1, 0, 0)),
    ]


@pytest.mark.real
def test_the_1911_edition_has_its_known_size():
    sizes = {
        level: len(np.unique(nodes))
        for level, nodes in zip(LEVELS, load_roget().paths.T, strict=True)
    }
    assert sizes == {
        "class": 6,
        "section": 39,
        "subsection": 98,
        "head_group": 625,
        "head": 1044,
        "part_of_speech": 3926,
        "paragraph": pytest.approx(10_300, rel=0.01),
        "semicolon_group": pytest.approx(43_300, rel=0.01),
    }


@pytest.mark.real
def test_entries_are_found_by_part_of_speech():
    roget = load_roget()
    nouns, adjectives = roget.entries("choice", "N"), roget.entries("choice", "Adj")
    assert len(nouns) > 0 < len(adjectives)
    assert sorted([*nouns, *adjectives]) == list(roget.entries("choice"))
    assert "pass the rubicon" in roget
    assert len(roget.entries("zxqv")) == 0
