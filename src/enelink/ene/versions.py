"""Versions 8 and 9 of the hierarchy, which SHINRA's labels use, to and from our version 7."""

import difflib
from functools import cache, lru_cache
from typing import NamedTuple

from enelink import data
from enelink.ene import hierarchy
from enelink.errors import EnelinkError

LATER_VERSIONS = (8, 9)


class Node(NamedTuple):
    """A type of version 8 or 9."""

    id: str
    name: str


class _Version(NamedTuple):
    nodes: dict[str, Node]  # by id and by folded name
    meanings: dict[Node, tuple[str, ...]]
    exports: dict[str, Node]


def check_version(version: int | None) -> None:
    """Refuse a version that we have no table for."""
    if version not in (None, 7, *LATER_VERSIONS):
        raise EnelinkError(f"there is no table for version {version} of the hierarchy; choose 7, 8 or 9")


@cache
def _version(version: int) -> _Version:
    if version not in LATER_VERSIONS:
        raise EnelinkError(f"types have ids only in versions 8 and 9, not in {version}")
    table = _Version({}, {}, {})
    rows = [row[1:] for row in data.rows("ene-versions.tsv") if row[0] == str(version)]
    for id_, name, _, stands_for in rows:
        node = table.nodes[id_] = table.nodes[name.casefold()] = Node(id_, name)
        below = (means for other, _, means, _ in rows if means and f"{other}.".startswith(f"{id_}."))
        table.meanings[node] = tuple(dict.fromkeys("|".join(below).split("|")))
        table.exports.update((leaf, node) for leaf in stands_for.split("|") if leaf)
    return table


def find(label: str, version: int) -> Node | None:
    """The node of version 8 or 9 that has an id or an English name, in any letter case."""
    return _version(version).nodes.get(label.strip().replace(" ", "_").casefold())


def to_version_7(label: str, version: int | None) -> tuple[str, ...]:
    """The classes that a label of the given version allows; several where 7 draws finer lines.

    With no version the label must be one of version 7. A name that the given version lacks is also read
    as one of version 7, so that a user's own files can go with SHINRA's.
    """
    if version in LATER_VERSIONS and (node := find(label, version)):
        return _version(version).meanings[node]
    try:
        return hierarchy.leaves_of(label)
    except EnelinkError as error:
        if others := [str(other) for other in LATER_VERSIONS if find(label, other)]:
            raise EnelinkError(
                f"{label!r} is not a type of version {version or 7} but of version {' and '.join(others)}; "
                "say which version the file uses with --seed-version"
            ) from None
        if version in LATER_VERSIONS:
            nodes = _version(version).nodes
            for near in difflib.get_close_matches(label[:100].casefold(), nodes, n=1):
                hint = f"did you mean {nodes[near].name!r} ({nodes[near].id})?"
                raise EnelinkError(f"unknown type {label!r}; {hint}") from None
        raise error


@lru_cache(maxsize=4096)
def classes_of_tag(tag: str | None, version: int | None = None) -> tuple[str, ...]:
    """As `to_version_7` for a corpus's tag, which allows no class if it is missing or is no type."""
    if tag and version in LATER_VERSIONS and (node := find(tag, version)):
        return _version(version).meanings[node]
    return hierarchy.known_leaves(tag) if tag else ()


def from_version_7(leaf: str, version: int) -> Node:
    """The leaf of version 8 or 9 that is nearest to one of `hierarchy.CLASSES`."""
    return _version(version).exports[leaf]
