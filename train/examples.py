"""The student's examples: labelled sentences, the teacher's readings of raw text, and copies with other
names."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from labelled import Sentence

from enelink.classify import gazetteer
from enelink.ene.hierarchy import CLASS_INDEX
from enelink.linking.candidates.variants import bare
from enelink.linking.groups import GROUP_OF, GROUPS

NO_LEAF = -1
_SURE, _NEGLIGIBLE = 0.85, 0.1
_BETWEEN_WORDS = (" ", " ", "\u3000", "の", "と", "、", "・", "／", "/", "～", "…", "→", " #", "\n")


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


_ONE_HOT = np.eye(GROUPS, dtype=np.float32)


def from_labels(sentence: Sentence) -> Example:
    spans = []
    for start, end, groups, leaf in sentence.names:
        index = CLASS_INDEX[leaf] if leaf and GROUP_OF[CLASS_INDEX[leaf]] in groups else NO_LEAF
        spans.append(Span(start, end, _ONE_HOT[list(groups)].sum(axis=0), len(groups) > 1, index))
    return Example(sentence.text, spans)


def from_teacher(path: Path) -> list[Example]:
    """What `label_text.py` wrote. A sure name that the gazetteer has in the same group gets its leaf."""
    leaves: dict[tuple[str, int], int] = {}
    for name, leaf in _gazetteer_names():
        leaves.setdefault((name, int(GROUP_OF[leaf])), leaf)
    examples = []
    for text, rows in map(json.loads, path.read_text("utf-8").splitlines()):
        spans = []
        for start, end, *groups in rows:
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
            kept.append(Example(text, [s._replace(groups=_ONE_HOT[s.groups.argmax()]) for s in names]))
    return kept


def _gazetteer_names() -> list[tuple[str, int]]:
    return [
        (name, CLASS_INDEX[entry.type])
        for entry in gazetteer.shipped()
        for name in (bare(entry.title), *entry.aliases)
    ]


class NameSwapper:
    """Puts other names of the same leaf in a sentence, so that its context counts, and the names get
    learned."""

    def __init__(self, examples: Iterable[Example], chance: random.Random) -> None:
        self._chance = chance
        seen = {
            (text[s.start : s.end], s.leaf) for text, spans in examples for s in spans if s.leaf != NO_LEAF
        }
        listed = _gazetteer_names()
        self._everyday = [name for name, leaf in listed if GROUP_OF[leaf] >= GROUPS]
        self._names = [(name, leaf) for name, leaf in sorted(seen) + listed if GROUP_OF[leaf] < GROUPS]
        self._names = [(name, leaf) for name, leaf in self._names if len(name) > 1]
        self._of_leaf, self._of_group = defaultdict(list), defaultdict(list)
        for name, leaf in self._names:
            self._of_leaf[leaf].append((name, leaf))
            self._of_group[GROUP_OF[leaf]].append((name, leaf))

    def swap(self, example: Example) -> Example:
        text, spans, done = "", [], 0
        for span in example.spans:
            name, leaf = example.text[span.start : span.end], span.leaf
            if span.start < done:
                continue
            if len(name) > 1 and span.groups.sum() == 1 and self._chance.random() < 0.75:
                alike = self._of_leaf[leaf] if self._chance.random() < 0.85 else []
                name, leaf = self._chance.choice(alike or self._of_group[span.groups.argmax()])
            text += example.text[done : span.start] + name
            spans.append(span._replace(start=len(text) - len(name), end=len(text), leaf=leaf))
            done = span.end
        return Example(text + example.text[done:], spans)

    def fragment(self) -> Example:
        """A heading, a list or a search query: names and everyday words, with no sentence around them."""
        text, spans, choose = "", [], self._chance.choice
        between, alike = choose(_BETWEEN_WORDS), self._of_leaf[choose(self._names)[1]]
        for place in range(choose((1, 1, 2, 3))):
            text += between if place else ""
            if self._chance.random() < 0.3:
                text += choose(self._everyday)
            else:
                name, leaf = choose(alike)
                spans.append(Span(len(text), len(text) + len(name), _ONE_HOT[GROUP_OF[leaf]], False, leaf))
                text += name
        return Example(text, spans)
