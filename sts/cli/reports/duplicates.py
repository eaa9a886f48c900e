"""Prints what `sts dedupe` found."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from sts.cli.output import print_table
from sts.cli.reports.fields import log_fields
from sts.model.model import editions_of
from sts.retrieval.links import Links
from sts.tasks.duplicates import Duplicates
from sts.tasks.rows.files import FileRows
from sts.text.display import rounded
from sts.wording import counted

log = logging.getLogger(__name__)

_ROWS_SHOWN = 10


class DuplicateReport:
    """Describes the duplicates and the doubtful rows of a file by their lines or ids."""

    def __init__(self, found: Duplicates, rows: FileRows, others: FileRows) -> None:
        self._found, self._rows, self._others = found, rows, others
        self._pair_count = int((found.pairs["value"] >= found.search.doubtful_from).sum())
        self._doubtful: list[tuple[int, int, float]] = np.sort(found.doubtful).tolist()
        empty = np.flatnonzero(found.distinct[0].numbers < 0).tolist()
        self._empty = [at for at in empty if at not in rows.notes.skipped]

    def pairs_listed(self, top: int | None, where: str) -> int:
        """Return how many pairs an output lists, and warn if `--top` leaves some out."""
        if top and self._pair_count > top:
            log.warning(
                f"{where} holds only the closest {top:,} of {self._pair_count:,} pairs. "
                "Leave out --top for all."
            )
        return min(top or self._pair_count, self._pair_count)

    def print_overview(self, most: int) -> None:
        """Print the `most` largest clusters, and as many doubtful rows."""
        rows, lines = self._rows, self._others.labels
        if clusters := list(self._cluster_lines(most)):
            header = ("cluster", rows.label, "closest", "similarity", "text")
            print_table(header, clusters, text_columns=5)
        doubts = [
            (
                *(str(rows.labels[at]), str(lines[other]), f"{score:.2f}"),
                *(self._found.differs(at, other) or "", rows.shown(at)),
            )
            for at, other, score in self._doubtful[:most]
        ]
        if doubts:
            print(end="\n" if clusters else "")
            header = (rows.label, "similar to", "similarity", "differs", "text")
            print_table(header, doubts, title="Doubtful, and kept", text_columns=5)
        for noun, count in (
            ("cluster", len(self._clusters)),
            ("doubtful row", len(self._doubtful)),
        ):
            if count > most:
                more = counted(count - most, f"more {noun}")
                log.info(f"{more} not shown: raise --top, or use --output.")

    def as_json(self, top: int | None) -> dict[str, Any]:
        """Return the `top` clusters, doubtful rows and pairs as JSON values."""
        found, rows, others = self._found, self._rows, self._others
        clusters = self._clusters[:top] if self._others is rows else []
        members, doubtful = [at for own in clusters for at in own], self._doubtful[:top]
        described = rows.as_json([*members, *(at for at, _, _ in doubtful)])
        doubts = [
            described[at]
            | {
                "similar_to": others.json_label(other),
                "similarity": rounded(score),
                "differs": found.differs(at, other),
            }
            for at, other, score in doubtful
        ]
        for at in () if found.chains else members:
            is_kept = found.originals[at] < 0
            described[at]["duplicate_of"] = (
                None if is_kept else others.json_label(found.originals[at])
            )
            described[at]["similarity"] = None if is_kept else rounded(float(found.scores[at]))
        count, numbers = self.pairs_listed(top, "The JSON"), found.clusters.tolist()
        pairs = [
            {
                "cluster": numbers[first],
                "similarity": rounded(score),
                "line": rows.lines[first],
                "other_line": others.lines[second],
                **({"id": rows.json_label(first)} if rows.ids else {}),
                **({"other_id": others.json_label(second)} if others.ids else {}),
            }
            for first, second, score in found.pairs[:count].tolist()
        ]
        for column in found.verdicts(count):
            for pair, value in zip(pairs, column.values, strict=True):
                pair[column.name] = value
        return {
            "threshold": found.search.threshold,
            "scale": found.scale,
            "candidates": found.about["candidates"],
            "clusters": [
                {"cluster": number, "rows": [described[at] for at in own]}
                for number, own in enumerate(clusters, start=1)
            ],
            **({"doubtful": doubts} if found.search.needs_verdict else {}),
            "pairs": pairs,
            "empty_lines": [rows.lines[at] for at in self._empty],
            **found.decisions.about,
            **rows.notes.as_json(),
            **(editions_of(found.model) if found.model else {"fields": found.about["fields"]}),
        }

    def log_search(self) -> None:
        """Say how the pairs were found, and what may have been missed."""
        found, about = self._found, self._found.about
        log_fields(found)
        how = "all" if about["candidates"] == "all" else f"found by {about['candidates']}"
        log.info(
            f"Scored {counted(about['scored'], 'pair')} of distinct texts ({how}), and found "
            f"{counted(self._pair_count, 'pair')} of rows from {found.search.doubtful_from:.4g} on "
            f"the scale {found.scale}.{self._rows.notes.summary()}"
        )
        if about.get("crowded"):
            log.info(
                f"{counted(about['crowded'], 'text')} may have more duplicates than --neighbours, "
                "so not every pair within their clusters is listed."
            )
        if found.may_be_records:
            log.warning("These rows look like records. To allow for typos and gaps, add --records.")
        if self._empty:
            log.warning(
                f"Kept {counted(len(self._empty), 'row')} with no text or just a placeholder such "
                "as N/A, without comparing."
            )

    def closing_line(self, output: str | None, kept: str | None, page: str | None) -> str:
        """Count the duplicates and the doubtful rows, and say what to do next."""
        removed = len(self._found.removed)
        source = "" if self._others is self._rows else f" of rows in {self._others.table.name}"
        line = f"{'Removed' if kept else 'Found'} {counted(removed, 'duplicate')}{source}"
        line += f" among {counted(len(self._rows.texts), 'row')}"
        if self._found.search.needs_verdict:
            line += f", and kept {counted(len(self._doubtful), 'doubtful row')}"
        steps = []
        if self._doubtful:
            where = f"in {output}" if output and output != "-" else "with --output FILE"
            review = (
                f"decide on them in {page}"
                if page
                else f"check what differs {where}, review with --html FILE"
            )
            steps.append(f"{review}, or drop those too with --remove similar")
        if removed and not kept:
            steps.append("write the rows to keep with --kept FILE")
        return f"{line}. Next, {'; then '.join(steps)}." if steps else f"{line}."

    @cached_property
    def _clusters(self) -> list[list[int]]:
        """Return the positions of each cluster's rows. Against another file, a row is one."""
        if self._others is not self._rows:
            return [[at] for at in np.sort(self._found.removed["first"]).tolist()]
        members = defaultdict[int, list[int]](list)
        for position, number in enumerate(self._found.clusters.tolist()):
            if number:
                members[number].append(position)
        return [members[number] for number in sorted(members)]

    def _cluster_lines(self, most: int) -> Iterator[tuple[str, ...]]:
        clusters = self._clusters[:most]
        closest = self._closest([position for own in clusters for position in own])
        for number, members in enumerate(clusters, start=1):
            for at in members[:_ROWS_SHOWN]:
                other, score = closest[at]
                figures = (
                    number,
                    self._rows.labels[at],
                    self._others.labels[other],
                    f"{score:.2f}",
                )
                yield (*map(str, figures), self._rows.shown(at))
            if (more := len(members) - _ROWS_SHOWN) > 0:
                yield str(number), "", "", "", f"... and {counted(more, 'more row')}"

    def _closest(self, members: list[int]) -> dict[int, tuple[int, float]]:
        """Return each row's partner and their score. A duplicate's partner is its original."""
        found = self._found
        closest = self._partners(np.sort(found.removed), members)
        if found.chains:  # The row that a chain keeps may be far away.
            closest |= self._partners(found.pairs[found.is_duplicate], members)
        return closest

    def _partners(self, links: Links, members: list[int]) -> dict[int, tuple[int, float]]:
        own = links[np.isin(links["first"], members)].tolist()
        closest: dict[int, tuple[int, float]] = {}
        for first, second, score in sorted(own, key=lambda link: -link[2]):
            closest.setdefault(first, (second, score))
            if self._others is self._rows:
                closest.setdefault(second, (first, score))
        return closest
