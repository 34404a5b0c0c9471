"""The labelled text that the shipped recogniser learns from, in one form."""

import csv
import gzip
import json
import re
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from enelink.corpus.inline import parse_inline
from enelink.ene.hierarchy import CLASS_INDEX
from enelink.linking.groups import GROUP_OF, GROUPS
from enelink.text.cleaning import clean

HERE = Path(__file__).parent
CORPORA = ("stockmark", "gsd", "wikipedia-openings-irex")
SOURCES = (*CORPORA, "written")

_NAME = re.compile(r"(\d+)-(\d+):(\w+)")
_PERSON, _CORPORATION, _POLITICAL, _ORGANIZATION, _LOCATION, _FACILITY, _PRODUCT, _EVENT = range(GROUPS)
_BODIES = (_CORPORATION, _POLITICAL, _ORGANIZATION, _FACILITY)
# The groups that each corpus's labels allow. With none, the span may or may not be a proper name.
# Other labels, such as those of dates, mark no name.
_GROUPS_OF_LABEL = {
    **dict.fromkeys(["人名", "PERSON", "PET_NAME"], (_PERSON,)),
    "法人名": (_CORPORATION,),
    "政治的組織名": (_POLITICAL,),
    "その他の組織名": (_ORGANIZATION,),
    **dict.fromkeys(["地名", "GPE", "LOC"], (_LOCATION,)),
    **dict.fromkeys(["施設名", "FAC"], (_FACILITY,)),
    **dict.fromkeys(["製品名", "PRODUCT", "WORK_OF_ART", "LAW"], (_PRODUCT,)),
    **dict.fromkeys(["イベント名", "EVENT"], (_EVENT,)),
    "ORG": _BODIES,
    "ORGANIZATION": (*_BODIES, _EVENT),
    "LOCATION": (_LOCATION, _FACILITY),
    "ARTIFACT": (_PRODUCT, _EVENT),
    **dict.fromkeys(["OPTIONAL", "NORP", "MOVEMENT"], ()),
}
# Stockmark puts these in another group than the hierarchy does: a university is a corporation there.
GROUPED_OTHERWISE = ("School", "International_Organization")


class Name(NamedTuple):
    """A span, the groups that it may have, and its leaf if that is known."""

    start: int
    end: int
    groups: tuple[int, ...]
    leaf: str | None = None


class Sentence(NamedTuple):
    """A text with all its proper names, and which of `SOURCES` it is from."""

    text: str
    names: list[Name]
    source: str


def is_held_out(record: dict) -> bool:
    """A tenth of each corpus is never trained on."""
    return zlib.crc32(str(record["id"]).encode()) % 10 == 0


def read_labels(name: str) -> list[dict[str, str]]:
    """The rows of a table in `labels/`, which are model-labelled."""
    path = HERE / "labels" / f"{name}.tsv"
    return list(csv.DictReader(path.read_text("utf-8").splitlines() if path.exists() else [], delimiter="\t"))


@cache
def texts_of(path: Path) -> list[str]:
    """The text of each line of a corpus."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line)["text"] for line in file]


def _with_leaf(start: int, end: int, leaf: str) -> Name:
    group = int(GROUP_OF[CLASS_INDEX[leaf]])
    return Name(start, end, (group,) if group < GROUPS else (), leaf)


def read_corpus(data: Path, corpus: str, held_out: bool = False) -> list[Sentence]:
    """The training part of a public corpus, or its held-out part. A leaf narrows a label that it suits."""
    leaves = {(int(row["line"]), int(row["start"])): row["type"] for row in read_labels(corpus)}
    sentences = []
    for line, text in enumerate((data / "corpora" / f"{corpus}.jsonl").read_text("utf-8").splitlines(), 1):
        record, names = json.loads(text), []
        if is_held_out(record) != held_out:
            continue
        for mention in record["mentions"]:
            if (groups := _GROUPS_OF_LABEL.get(mention["type"])) is not None:
                leaf = leaves.get((line, mention["start"]))
                if leaf and (GROUP_OF[CLASS_INDEX[leaf]] in groups or leaf in GROUPED_OTHERWISE):
                    groups = (int(GROUP_OF[CLASS_INDEX[leaf]]),)
                names.append(Name(mention["start"], mention["end"], groups, leaf))
        sentences.append(Sentence(record["text"], sorted(names, key=lambda name: name.start), corpus))
    return sentences


def read_written() -> list[Sentence]:
    """The model-labelled sentences that were written for the genres that the corpora lack."""
    lines = (
        line for path in sorted(HERE.glob("sentences/*.txt")) for line in path.read_text("utf-8").splitlines()
    )
    return [
        Sentence(document.text, [_with_leaf(m.start, m.end, m.type) for m in document.mentions], "written")
        for document in map(parse_inline, lines)
    ]


def read_excerpts(data: Path, file: str) -> list[Sentence]:
    """The model-labelled sentences of a file of raw text. A name's offsets count from its sentence's
    start."""
    texts = texts_of(data / "text" / f"{file}.jsonl.gz")
    return [
        Sentence(
            texts[int(row["line"]) - 1][int(row["start"]) : int(row["end"])],
            [_with_leaf(int(start), int(end), leaf) for start, end, leaf in _NAME.findall(row["names"])],
            "written",
        )
        for row in read_labels(file)
    ]


def _cleaned(sentence: Sentence) -> Sentence:
    cleaned = clean(sentence.text)
    names = [Name(*cleaned.cleaned_span(name.start, name.end), *name[2:]) for name in sentence.names]
    return Sentence(cleaned.text, [name for name in names if name.start < name.end], sentence.source)


def read_all(data: Path) -> list[Sentence]:
    """All that may be trained on, as the linker would read it."""
    sentences = [sentence for corpus in CORPORA for sentence in read_corpus(data, corpus)]
    sentences += read_written() + read_excerpts(data, "wikipedia") + read_excerpts(data, "chat")
    return [_cleaned(sentence) for sentence in sentences]
