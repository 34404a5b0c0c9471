"""Version 7 of the hierarchy: 243 nodes, of which 200 are leaves."""

import difflib
import unicodedata
from functools import cache

from enelink import data
from enelink.errors import EnelinkError

_ROWS = data.rows("ene-types.tsv")

PARENT: dict[str, str | None] = {name: parent or None for name, parent, _, _ in _ROWS}
JAPANESE: dict[str, str] = {name: japanese for name, _, japanese, _ in _ROWS}
LEAVES: tuple[str, ...] = tuple(name for name, _, _, leaf in _ROWS if leaf == "yes")

CONCEPT = "Concept"
IGNORED = "Ignored"
# Knowledge bases store a class as its position here, so the order is part of the stored format.
CLASSES: tuple[str, ...] = (*LEAVES, CONCEPT, IGNORED)
CLASS_INDEX: dict[str, int] = {name: index for index, name in enumerate(CLASSES)}


@cache
def path(name: str) -> tuple[str, ...]:
    """The nodes from the top of the hierarchy down to `name`, itself included."""
    parent = PARENT.get(name)
    return (*path(parent), name) if parent else (name,)


@cache
def leaves_under(name: str) -> tuple[str, ...]:
    """The classes that a node takes in: itself, if it is a leaf, `Concept` or `Ignored`."""
    return tuple(leaf for leaf in CLASSES if name in path(leaf))


# Mentions of these leaves are typed and never linked, by the linker and by annotators alike.
NEVER_LINKED = frozenset(
    leaf
    for node in ("Time_Top", "Numex", "Address", "Title_Other", "Facility_Part")
    for leaf in leaves_under(node)
)


def at_level(name: str, level: int) -> str:
    """The ancestor at a depth (1 is `Name`, 2 is `Organization`), or `name` if it lies no deeper."""
    return path(name)[:level][-1]


def _spelling(label: str) -> str:
    return unicodedata.normalize("NFKC", label).strip().replace(" ", "_").replace("-", "_").casefold()


@cache
def _labels() -> dict[str, tuple[str, ...]]:
    """Each accepted label, as written, with the nodes that it stands for."""
    labels: dict[str, tuple[str, ...]] = {name: (name,) for name in (*PARENT, CONCEPT, IGNORED)}
    labels |= {japanese: (name,) for name, japanese in JAPANESE.items()}
    return labels | {label: tuple(nodes.split("|")) for label, nodes in data.rows("coarse-labels.tsv")}


@cache
def _written() -> dict[str, str]:
    return {_spelling(label): label for label in reversed(_labels())}


def known_leaves(label: str) -> tuple[str, ...]:
    """`leaves_of` a label, or none if it is no type."""
    written = label if label in _labels() else _written().get(_spelling(label))
    return _leaves_of_written(written) if written else ()


@cache
def _leaves_of_written(label: str) -> tuple[str, ...]:
    return tuple(leaf for node in _labels()[label] for leaf in leaves_under(node))


def leaves_of(label: str) -> tuple[str, ...]:
    """The classes that a user's label allows.

    The label is a node or its Japanese name, in any letter case, or one of IREX's or Stockmark's
    coarse labels. An unknown one raises an error that suggests the nearest.
    """
    leaves = known_leaves(label)
    if not leaves:
        near = difflib.get_close_matches(_spelling(label), _written(), n=1, cutoff=0.4)
        hint = f"; did you mean {_written()[near[0]]!r}?" if near else ""
        raise EnelinkError(f"unknown type {label!r}{hint}")
    return leaves
