"""Reduces a word to what all its forms share."""

import re

from sts.text.frozen.words import stem

# Bars and line ends part the words, each with the forms that its stem does not unite.
_IRREGULAR = """
    i me | he him | she her | we us | they them | beat beaten | bite bit bitten | break broke broken
    buy bought | catch caught | choose chose chosen | draw drew drawn | drive drove driven
    eat ate eaten | find found | forget forgot forgotten | forgive forgave forgiven
    give gave given | hide hid hidden | hold held | know knew known | lend lent | make made
    meet met | overtake overtook overtaken | pay paid | see saw seen | sell sold | send sent
    shoot shot | show shown | steal stole stolen | strike struck | take took taken | teach taught
    tell told | throw threw thrown | wake woke woken | write wrote written
"""
_BASE = {
    form: forms.split()[0] for forms in re.split(r"[|\n]", _IRREGULAR) for form in forms.split()
}


def root(word: str) -> str:
    """Return the stem of a lower-cased word, or of its base if it is a common irregular form."""
    return stem(_BASE.get(word, word))
