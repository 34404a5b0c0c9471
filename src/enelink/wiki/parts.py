"""Check that the files of a dump hold every page once."""

import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from enelink.errors import EnelinkError
from enelink.wiki.dump import first_page

# A monthly part ends in `.xml-p1p114794.bz2`, and an export's in `-p1p114794.xml.bz2`.
_RANGE = re.compile(r"(\.xml)?-p(\d{1,18})p(\d{1,18})(?!\d)")
# An export's part may be named after the pages that it has, so deleted pages leave small gaps.
_GAP_IN_EXPORTS = 0.01


class _Range(NamedTuple):
    first: int
    last: int
    allowed_gap: float
    path: Path


def _ranges(paths: Iterable[Path]) -> list[_Range]:
    ranges = []
    for path in paths:
        if named := _RANGE.search(path.name):
            first, last = int(named[2]), int(named[3])
            ranges.append(_Range(first, last, 0 if named[1] else _GAP_IN_EXPORTS * (last - first), path))
    return sorted(ranges)


def check_names(paths: Iterable[Path]) -> None:
    """Raise if the page ids in the files' names leave a gap or overlap."""
    paths = list(paths)
    ranges = _ranges(paths)
    for before, after in pairwise(ranges):
        if after.first <= before.last:
            raise repeated(before.path, after.path, f"the pages from id {after.first}")
    if not ranges or len(ranges) < len(paths):  # A file with another name may fill a gap.
        return
    if ranges[0].first - 1 > ranges[0].allowed_gap:
        raise _missing(1, ranges[0].first - 1, f"before {ranges[0].path}")
    for before, after in pairwise(ranges):
        if after.first - before.last - 1 > min(before.allowed_gap, after.allowed_gap):
            raise _missing(before.last + 1, after.first - 1, f"between {before.path} and {after.path}")


def check_first_pages(paths: Iterable[Path]) -> None:
    """Raise if two files start with the same page, as a copy or the combined file does."""
    seen: dict[bytes, Path] = {}
    for path in paths:
        if (page := first_page(path)) and seen.setdefault(page, path) != path:
            raise repeated(seen[page], path, "the same first page")


def repeated(first: Path, second: Path, what: str) -> EnelinkError:
    """The error for two files with pages in common."""
    return EnelinkError(f"{first} and {second} both hold {what}: give each part of one dump once")


def _missing(first: int, last: int, where: str) -> EnelinkError:
    return EnelinkError(
        f"the part p{first}p{last} is missing, {where}: give all the parts. "
        "To build from only some, take the p…p… out of their names"
    )
