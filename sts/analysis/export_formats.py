"""The feature table as Weka's ARFF, and as the XML of Shareghi (2013), section 4.2."""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from sts.support.errors import ConfigError

log = logging.getLogger(__name__)

_ARFF_ESCAPES = str.maketrans(
    {"\\": r"\\", "'": r"\'", '"': r"\"", "%": r"\%", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
)
_XML_NAME = re.compile(r"(?!xml)[A-Za-z_][A-Za-z0-9_.-]*", re.IGNORECASE)
_XML_OWN_NAMES = ("p_id", "gs", "task", "set", "split")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONTROL_PICTURES = 0x2400


class FeatureRow(NamedTuple):
    set: str
    split: str
    row: int
    text_a: str
    text_b: str
    gold: float
    features: list[float]


def arff_lines(columns: Sequence[str], rows: Iterable[FeatureRow]) -> Iterator[str]:
    """The gold score comes last, where Weka looks for the class."""
    yield "@RELATION 'Semantic Textual Similarity'\n"
    yield "@ATTRIBUTE set STRING"
    yield "@ATTRIBUTE split {train,test}"
    yield "@ATTRIBUTE row NUMERIC"
    yield "@ATTRIBUTE text_a STRING"
    yield "@ATTRIBUTE text_b STRING"
    for name in (*columns, "gold"):
        yield f"@ATTRIBUTE {name if name.isidentifier() else _arff_text(name)} REAL"
    yield "\n@DATA"
    for row in rows:
        texts = map(_arff_text, (row.text_a, row.text_b))
        numbers = ("?" if math.isnan(each) else repr(each) for each in (*row.features, row.gold))
        yield ",".join([_arff_text(row.set), row.split, str(row.row), *texts, *numbers])


def xml_lines(columns: Sequence[str], rows: Iterable[FeatureRow]) -> Iterator[str]:
    """An unscored pair has no `gs`. A character that XML forbids is shown by its picture."""
    for name in columns:
        if name in _XML_OWN_NAMES or not _XML_NAME.fullmatch(name):
            raise ConfigError(f"The feature {name!r} cannot be the name of an attribute in XML.")
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield "<pairs>"
    altered = []
    for row in rows:
        attributes = {
            "p_id": row.row,
            **({} if math.isnan(row.gold) else {"gs": row.gold}),
            "task": "STS",
            "set": row.set,
            "split": row.split,
            **dict(zip(columns, row.features, strict=True)),
        }
        yield f"  <pair {' '.join(f'{k}={quoteattr(str(v))}' for k, v in attributes.items())}>"
        for number, text in enumerate((row.text_a, row.text_b), start=1):
            allowed, replaced = _NOT_XML.subn(_picture, text)
            if replaced:
                altered.append(f"{row.split} set {row.set}, row {row.row}")
            # A parser would turn a bare carriage return into a line feed.
            content = escape(allowed, {"\r": "&#13;"})
            yield f'    <text t_id="{number}">{content}</text>'
        yield "  </pair>"
    yield "</pairs>"
    if altered:
        log.warning(
            "XML forbids control characters, so pictures such as ␒ stand for them in %d of the "
            "texts, the first in %s.",
            len(altered),
            altered[0],
        )


def _arff_text(text: str) -> str:
    return f"'{text.translate(_ARFF_ESCAPES)}'"


def _picture(forbidden: re.Match[str]) -> str:
    code = ord(forbidden[0])
    return chr(_CONTROL_PICTURES + code) if code < ord(" ") else "\N{REPLACEMENT CHARACTER}"
