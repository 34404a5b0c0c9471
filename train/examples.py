"""The student's examples: labelled sentences, and the teacher's readings of raw text."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from labelled import GROUPED_OTHERWISE, Sentence

from enelink.classify import gazetteer
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES
from enelink.linking.candidates.variants import bare
from enelink.linking.groups import GROUP_OF, GROUPS

NO_LEAF = -1
_SURE, _NEGLIGIBLE = 0.85, 0.1


class Span(NamedTuple):
    """`groups` are probabilities, or with `either` the groups that are allowed. All zero, nothing is
    known."""

    start: int
    end: int
    groups: np.ndarray
    either: bool = False
    leaf: int = NO_LEAF


class Example(NamedTuple):
    """A text and its possible names."""

    text: str
    spans: list[Span]


ONE_HOT = np.eye(GROUPS, dtype=np.float32)


def from_labels(sentence: Sentence) -> Example:
    spans = []
    for start, end, groups, leaf in sentence.names:
        index = CLASS_INDEX[leaf] if leaf and GROUP_OF[CLASS_INDEX[leaf]] in groups else NO_LEAF
        spans.append(Span(start, end, ONE_HOT[list(groups)].sum(axis=0), len(groups) > 1, index))
    return Example(sentence.text, spans)


def from_teacher(path: Path) -> list[Example]:
    """What `label_text.py` wrote. A sure name that the gazetteer has in the same group gets its leaf."""
    leaves: dict[tuple[str, int | None], int] = {}
    for name, leaf in gazetteer_names():
        leaves.setdefault((name, int(GROUP_OF[leaf])), leaf)
        if CLASSES[leaf] in GROUPED_OTHERWISE and len(name) > 3:
            leaves[name, None] = leaf
    examples = []
    for text, rows in map(json.loads, path.read_text("utf-8").splitlines()):
        spans = []
        for start, end, *groups in rows:
            if (leaf := leaves.get((text[start:end], None), NO_LEAF)) != NO_LEAF:
                groups = sum(groups) * ONE_HOT[GROUP_OF[leaf]]
            leaf = leaves.get((text[start:end], int(np.argmax(groups))), NO_LEAF)
            spans.append(Span(start, end, np.array(groups, np.float32), False, leaf))
        examples.append(Example(text, spans))
    return examples


def hardened(examples: Iterable[Example]) -> list[Example]:
    """The examples with names about which the teacher has no doubt."""
    kept = []
    for text, spans in examples:
        names = [span for span in spans if span.groups.sum() > _NEGLIGIBLE]
        if names and all(span.groups.max() > _SURE for span in names):
            kept.append(Example(text, [s._replace(groups=ONE_HOT[s.groups.argmax()]) for s in names]))
    return kept


def gazetteer_names() -> list[tuple[str, int]]:
    return [
        (name, CLASS_INDEX[entry.type])
        for entry in gazetteer.shipped()
        for name in (bare(entry.title), *entry.aliases)
    ]
