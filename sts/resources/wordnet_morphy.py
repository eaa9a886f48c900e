"""Morphy, WordNet's way from an inflected word to the lemmas that it may be a form of."""

from collections.abc import Mapping, Sequence

# The rules of detachment, as `ending>replacement`.
_RULES = [
    (pos, *rule.split(">"))
    for pos, rules in {
        "n": "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
        "v": "s> ies>y es>e es> ed>e ed> ing>e ing>",
        "a": "er> est> er>e est>e",
    }.items()
    for rule in rules.split()
]
# The few that may apply to a word, by its last two letters or its last.
_RULES_BY_END = {
    end: [rule for rule in _RULES if end.endswith(rule[1][-2:])]
    for end in {ending[-2:] for _, ending, _ in _RULES}
}


class Morphy:
    def __init__(self, exceptions: Mapping[str, Mapping[str, Sequence[str]]]) -> None:
        """`exceptions` has, for each part of speech, the bases of each irregular form."""
        self._irregular: dict[str, list[tuple[str, str]]] = {}
        for pos, forms in exceptions.items():
            for form, bases in forms.items():
                self._irregular.setdefault(form, []).extend((pos, base) for base in bases)

    def bases(self, word: str) -> list[tuple[str, str]]:
        """Each with its part of speech. Those that a rule gives need not be words."""
        rules = _RULES_BY_END.get(word[-2:]) or _RULES_BY_END.get(word[-1:], [])
        bases = []
        for pos, ending, replacement in rules:
            if word.endswith(ending):
                bases.append((pos, word.removesuffix(ending) + replacement))
        if irregular := self._irregular.get(word):
            overruled = {pos for pos, _ in irregular}
            return [*irregular, *(base for base in bases if base[0] not in overruled)]
        return bases
