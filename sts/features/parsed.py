"""The base of similarity groups that read spaCy's analysis."""

from sts.features.group import SimilarityGroup
from sts.resources.fetch import checksum, fetch
from sts.text.parsing import PARSER_RESOURCE


class ParsedGroup(SimilarityGroup):
    needs_parse = True

    def resources(self) -> dict[str, str]:
        return {PARSER_RESOURCE: checksum(PARSER_RESOURCE)}

    def prepare(self) -> None:
        fetch(PARSER_RESOURCE)
