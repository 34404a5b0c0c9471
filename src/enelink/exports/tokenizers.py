"""The sources of user dictionaries for Sudachi and MeCab."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, BinaryIO, NamedTuple

from enelink import data
from enelink.ene import hierarchy
from enelink.exports.names import Name, names
from enelink.exports.selection import Selection
from enelink.text import sudachi

_TO_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)} | dict.fromkeys(
    map(ord, " 　・")
)
_KATAKANA = re.compile("[ァ-ヺー]+")
_SILENT = re.compile(r"[\s・]+")
# Sudachi reads backslashes as escapes, and commas as the parts of a reference to another word.
_SUDACHI_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in '\\,"\t'}


class _PartOfSpeech(NamedTuple):
    sudachi_id: str
    sudachi: str
    mecab_id: str
    mecab: str


@cache
def _part_of_speech(type_: str) -> _PartOfSpeech:
    table = {node: _PartOfSpeech(*row) for node, *row in data.rows("ja/exports/parts-of-speech.tsv")}
    return next(table[node] for node in (*reversed(hierarchy.path(type_)), "*") if node in table)


def _cost(text: str) -> int:
    """A name should beat its parts and the system's entry for it; one character should break up no word."""
    return 7000 if len(text) == 1 else max(4000 - 1000 * len(text), -3000)


def _reading(name: Name, tokenize: Callable[[str], Any]) -> str:
    """Wikipedia's reading, else Sudachi's, else none. An entry hides the reading that its parts have."""
    if name.reading:
        return name.reading.translate(_TO_KATAKANA)
    words = tokenize(_SILENT.sub("", name.text))
    reading = "".join(word.reading_form() for word in words).translate(_TO_KATAKANA)
    spoken = all(any(map(str.isalpha, word.raw_surface())) for word in words)
    return reading if spoken and _KATAKANA.fullmatch(reading) else ""


def _write(entries: Selection, stream: BinaryIO, line: Callable[[Name, str], str]) -> int:
    tokenize = sudachi.tokenizer()
    written = 0
    for batch in names(entries):
        stream.write("".join(line(name, _reading(name, tokenize)) for name in batch).encode())
        written += len(batch)
    return written


def write_sudachi(entries: Selection, stream: BinaryIO) -> int:
    """The columns that every version of Sudachi reads, and then the type as the word's user data."""
    normalize = sudachi.normalizer()

    def line(name: Name, reading: str) -> str:
        part = _part_of_speech(name.type)
        index, headword, reading = (
            text.translate(_SUDACHI_ESCAPES) for text in (normalize(name.text), name.text, reading)
        )
        return (
            f"{index},{part.sudachi_id},{part.sudachi_id},{_cost(name.text)},{headword},{part.sudachi},*,*,"
            f"{reading},{headword},*,*,*,*,*,*,,{name.type}\n"
        )

    return _write(entries, stream, line)


def _mecab_cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text


def _mecab_line(name: Name, reading: str) -> str:
    part = _part_of_speech(name.type)
    text, reading, article = map(_mecab_cell, (name.text, reading or "*", name.article or "*"))
    return (
        f"{text},{part.mecab_id},{part.mecab_id},{_cost(name.text)},{part.mecab},*,*,"
        f"{text},{reading},{reading},{name.type},{article}\n"
    )


def write_mecab(entries: Selection, stream: BinaryIO) -> int:
    """IPADIC's columns, and then the type and the article."""
    return _write(entries, stream, _mecab_line)
