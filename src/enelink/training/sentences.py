"""Labelled text as training data: the shipped, model-labelled sentences, and users' corpora."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from enelink import data
from enelink.classify import gazetteer
from enelink.corpus.documents import Document
from enelink.corpus.inline import parse_inline
from enelink.corpus.reading import read_documents
from enelink.ene.hierarchy import leaves_of
from enelink.errors import EnelinkError
from enelink.kb.names import Source
from enelink.linking.candidates.variants import bare, short_forms
from enelink.linking.groups import GROUP_OF, GROUPS, PERSON, leaf_mask
from enelink.linking.mentions.analysis import cut_points
from enelink.text.arrays import Mask
from enelink.training.recogniser import Example, Label

_LONGEST = 300
# Tags that corpora use for spans that may or may not be names.
_UNDECIDED = ("OPTIONAL", "rejectedBlock")
_SHORTENED = ("City", "Province")  # Types whose names mostly go without their suffix.
_SWAPPED_MASKED = 0.4
_FROM_GAZETTEER = 0.5
_WITH_OFFICE = 0.3  # How often a person before one of `_PARTICLES` gets a title such as 将軍.
_HONORIFIC_WEIGHT = 20
_PARTICLES = tuple("はがのとをに")


@cache
def _mask(label: str | None) -> Mask | None:
    return None if label is None or label in _UNDECIDED else leaf_mask(leaves_of(label))


def examples_of(document: Document) -> Iterator[Example]:
    """A document in pieces of a few sentences. Of nested mentions, the outer one counts."""
    labels: list[Label] = []
    for mention in sorted(document.mentions, key=lambda mention: (mention.start, -mention.end)):
        if not labels or mention.start >= labels[-1].end:
            labels.append(Label(mention.start, mention.end, _mask(mention.type)))
    complete = all(mention.type for mention in document.mentions)
    start = first = 0
    for end in cut_points(document.text, _LONGEST):
        last = first
        while last < len(labels) and labels[last].start < end:
            last += 1
        if last == first or labels[last - 1].end <= end:
            own = [
                Label(label.start - start, label.end - start, label.leaves) for label in labels[first:last]
            ]
            yield Example(document.text[start:end], own, complete)
            start, first = end, last


def read_corpora(paths: Sequence[Path], encoding: str) -> list[Document]:
    """The documents of users' corpora, once every label is known to be a type."""
    documents = []
    for path in paths:
        own = list(read_documents([path], encoding=encoding, answered_only=True))
        if not any(document.mentions for document in own):
            raise EnelinkError(f"{path}: the corpus has no mentions, so there is nothing to learn from it")
        for number, document in enumerate(own, 1):
            for mention in document.mentions:
                try:
                    _mask(mention.type)
                except EnelinkError as error:
                    raise EnelinkError(f"{path}: document {number} (id {document.id}): {error}") from error
        documents += own
    return documents


def check_sentences() -> list[Example]:
    """Ordinary Japanese that the network has not been trained on. It is model-labelled."""
    return [
        example
        for line in data.lines("ja/check-sentences.txt")
        for example in examples_of(parse_inline(line))
    ]


class NameSwapper:
    """Makes new sentences by putting other names of the same kind in the place of a sentence's own."""

    def __init__(self, examples: Sequence[Example], entries: Sequence[gazetteer.GazetteerEntry]) -> None:
        self._random = random.Random(0)
        self._seen: dict[int, list[tuple[str, Mask]]] = defaultdict(list)
        self._listed: dict[int, list[tuple[str, Mask]]] = defaultdict(list)
        for example in examples:
            for start, end, leaves in example.labels:
                if leaves is not None and (group := self._group(leaves)) < GROUPS:
                    self._seen[group].append((example.text[start:end], leaves))
        offices = [bare(entry.title) for entry in entries if entry.type == "Position_Vocation"]
        self._offices = offices and offices + data.lines("ja/linking/honorifics.txt") * _HONORIFIC_WEIGHT
        for entry in entries:
            if (leaves := _mask(entry.type)) is not None:
                names = [name for name in (bare(entry.title), *entry.aliases) if len(name) > 1]
                if entry.type in _SHORTENED:
                    names += [
                        form for source, form in short_forms(entry.title, "article") if source == Source.STEM
                    ]
                self._listed[self._group(leaves)] += [(name, leaves) for name in names]

    @staticmethod
    def _group(leaves: Mask) -> int:
        return int(GROUP_OF[leaves.argmax()])

    def _other_name(self, group: int) -> tuple[str, Mask]:
        listed = self._listed[group] and self._random.random() < _FROM_GAZETTEER
        return self._random.choice((self._listed if listed else self._seen)[group])

    def swap(self, example: Example) -> Example:
        """The sentence with other names."""
        text, labels, done = "", [], 0
        for start, end, leaves in example.labels:
            name = example.text[start:end]
            if leaves is not None and (group := self._group(leaves)) < GROUPS:
                name, leaves = self._other_name(group)
            text += example.text[done:start] + name
            labels.append(Label(len(text) - len(name), len(text), leaves))
            bare_person = (
                leaves is not None
                and self._group(leaves) == PERSON
                and example.text[end : end + 1] in _PARTICLES
            )
            if bare_person and self._offices and self._random.random() < _WITH_OFFICE:
                text += self._random.choice(self._offices)
            done = end
        return Example(text + example.text[done:], labels, example.complete, _SWAPPED_MASKED)
