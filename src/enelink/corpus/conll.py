"""CoNLL's columns with BIO tags. We write one character a line, so that no tokenizer can cut a mention."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from enelink.corpus.annotated import Annotated
from enelink.corpus.documents import Document, Mention
from enelink.corpus.files import located
from enelink.corpus.standoff import UNTYPED, escaped, unescaped

_START = "-DOCSTART-"
_TAG = re.compile(r"O|[BIESLU]-.+")
_ESCAPED = re.compile(r"U\+([0-9A-F]{4})")

_Sentence = list[tuple[str, str]]


def to_conll(text: str, mentions: Iterable[Mention]) -> str:
    """A text whose mentions do not overlap. A line of it is a sentence, and white space is written U+0020."""
    tags = ["O"] * len(text)
    for mention in mentions:
        label = escaped(mention.type or UNTYPED)
        tags[mention.start : mention.end] = [f"B-{label}"] + [f"I-{label}"] * (
            mention.end - mention.start - 1
        )
    lines = [f"{_START}\tO", ""]
    for position, (character, tag) in enumerate(zip(text, tags, strict=True), 1):
        if character == "\n" and tag == "O" and lines[-1] and position < len(text):
            lines.append("")
        else:
            lines.append(f"U+{ord(character):04X}\t{tag}" if character.isspace() else f"{character}\t{tag}")
    return "\n".join(lines) + "\n\n"


def _document(sentences: list[_Sentence], id_: str) -> Document:
    of_words = any(len(token) > 1 for sentence in sentences for token, _ in sentence)
    pieces: list[str] = []
    spans: list[tuple[int, int, str]] = []
    length = 0
    for sentence in sentences:
        gap, open_label = "\n" if pieces else "", None
        for token, tag in sentence:
            joint = pieces[-1][-1] + token[0] if pieces else ""
            gap = gap or (" " if of_words and joint.isascii() and joint.isalnum() else "")
            pieces.append(gap + token)
            length, gap = length + len(pieces[-1]), ""
            if tag[0] in "IEL" and tag[2:] == open_label:
                spans[-1] = (spans[-1][0], length, tag[2:])
            elif tag != "O":
                spans.append((length - len(token), length, tag[2:]))
            open_label = tag[2:] if tag[0] in "BI" else None
    text = "".join(pieces)
    return Document(
        text, [Mention(a, b, text[a:b], None if t == UNTYPED else unescaped(t)) for a, b, t in spans], id_
    )


def read_conll(path: Path, lines: Iterable[tuple[int, str]], name: str | None) -> Iterator[Annotated]:
    """A document for each -DOCSTART-, or for each sentence before the first. The tag is the last column."""
    sentences: list[_Sentence] = []
    first, count, started, in_sentence = 1, 0, False, False
    for number, line in chain(lines, [(0, _START)]):
        cells = line.rstrip("\r\n\t ").split("\t") if "\t" in line else line.strip(" \r\n").split(" ")
        if cells[0] == _START or not line.strip():
            if (cells[0] == _START and started) or (sentences and not started):
                count += 1
                yield Annotated(_document(sentences, f"{name or 'stdin'}-{count}"), path, first)
                sentences, first = [], number
            started, in_sentence = started or cells[0] == _START, False
        elif len(cells) > 1 and cells[0] and _TAG.fullmatch(cells[-1]):
            if not in_sentence:
                sentences.append([])
            code = _ESCAPED.fullmatch(cells[0])
            token = chr(int(code[1], 16)) if code and chr(int(code[1], 16)).isspace() else cells[0]
            sentences[-1].append((token, cells[-1]))
            in_sentence = True
        elif not line.startswith("# "):
            raise located(path, number, "a line needs a token first, and a tag such as O or B-City last")
