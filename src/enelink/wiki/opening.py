"""An article's first sentence, and the names and readings that its opening gives its subject."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from enelink import data
from enelink.text.keys import MAX_NAME

MAX_CHARACTERS = 400
MAX_NAMES = 16
_LINES_SEARCHED = 4

_PUNCTUATION = re.compile(r"[（(「『）)」』。．.](?:(?<!\.)|(?<=[^ ]{3}\.)(?<![A-Z].\.)(?= [^a-z]|$))")
_QUALIFIER = re.compile(r" \([^()]*\)$")
_BRACKET = re.compile(r"[』」》〉”\"]? ?[（(]((?:[^（()）]|[（(][^（()）]*[)）])*)[)）]")
_INNER_BRACKET = re.compile(r"[（(\[〈〔][^（(\[〈〔]*?[)）\]〉〕]")
_SEPARATOR = re.compile(r"[、，；;／]|(?<=[^ -~]), ?|, (?![A-Z][a-z]{1,2}\.|Inc|Ltd|LTD)| / ")
_READING = re.compile(r"[ぁ-ゖァ-ヺ][ぁ-ゖァ-ヺーゝゞ・＝= 　]*")
_HIRAGANA = re.compile("[ぁ-ゖ]")
_LATIN = re.compile(r"(?=.*[A-Za-z].)[0-9A-Za-zÀ-ɏḀ-ỿ][0-9A-Za-zÀ-ɏḀ-ỿ .,&'’!?+/-]+")
_EMPHASIS_OR_SPACE = re.compile(r"''+|\s")
_QUOTED = re.compile("[「『]([^「『」』]+)[」』]")


class Opening(NamedTuple):
    """`names` and `readings` are in the order given, but for the title's reading, which is first."""

    first_sentence: str
    names: list[str]
    readings: list[str]


def read_opening(title: str, text: str, bold: list[str], rubies: Sequence[str] = ()) -> Opening:
    """Read the start of an article's plain text, given what is bold before its first heading.

    `rubies` are the `word|reading` arguments of the ruby templates there.
    """
    bold = [name for name in bold if 0 < len(name) <= MAX_NAME]
    subject = _QUALIFIER.sub("", title)
    lines = text.split("\n", _LINES_SEARCHED)[:_LINES_SEARCHED]
    # A note to the reader may stand before the paragraph that names the subject.
    first = next((number for number, line in enumerate(lines) if bold and bold[0] in line), 0)
    paragraph = lines[first]
    if _words("unfinished").fullmatch(paragraph[-1:]):
        paragraph = "".join(lines[first : first + 2])
    sentence = _first_sentence(
        paragraph[:MAX_CHARACTERS], len(subject) if paragraph.startswith(subject) else 0
    )
    squeezed = subject.replace(" ", "")
    spoken = _spoken(squeezed, rubies)
    names, readings = list(bold), [spoken] if _READING.fullmatch(spoken) else []
    for name in sorted(bold, key=lambda name: name.replace(" ", "") != squeezed) or [subject]:
        for value, is_reading in _bracketed(_bracket_after(name, paragraph)):
            (readings if is_reading else names).append(value)
        # Without the title's own reading, another name's would be taken for it.
        readings = readings or [""]
    for stated in _alias_statement().finditer(paragraph):
        names += _QUOTED.findall(stated[1]) or stated[1].split("、")
    names = [name for name in dict.fromkeys(map(str.strip, names)) if 0 < len(name) <= MAX_NAME]
    readings = list(dict.fromkeys(readings)) if readings[0] else []
    return Opening(sentence, names[:MAX_NAMES], readings[:MAX_NAMES])


def _spoken(subject: str, rubies: Sequence[str]) -> str:
    """The subject with each word that has a ruby replaced by its reading."""
    for ruby in rubies:
        word, _, reading = _EMPHASIS_OR_SPACE.sub("", ruby).partition("|")
        subject = subject.replace(word, reading) if word and reading else subject
        if len(subject) > MAX_CHARACTERS:
            return ""
    return subject


def _first_sentence(paragraph: str, name_end: int) -> str:
    """Up to the first full stop that is neither in brackets nor in the subject's name."""
    depth = 0
    for mark in _PUNCTUATION.finditer(paragraph, name_end):
        if mark[0] in "（(「『":
            depth += 1
        elif mark[0] in "）)」』":
            depth = max(0, depth - 1)
        elif depth == 0:
            return paragraph[: mark.end()]
    return paragraph


def _bracket_after(name: str, paragraph: str) -> str:
    at = paragraph.find(name)
    while at >= 0:
        if bracket := _BRACKET.match(paragraph, at + len(name)):
            return bracket[1]
        at = paragraph.find(name, at + len(name) + 1)
    return ""


def _bracketed(contents: str) -> Iterator[tuple[str, bool]]:
    """The names in the bracket after a bold name, each with whether it is a reading."""
    for position, part in enumerate(_SEPARATOR.split(_INNER_BRACKET.sub("", contents))):
        label, _, value = part.replace("：", ":").rpartition(":")
        value = value.strip(' 　「」『』“”"')
        if label and _words("other-label").search(label):
            continue
        if _LATIN.fullmatch(value) or (label and _words("alias").search(label)):
            yield value, False
        elif not label and _READING.fullmatch(value) and (position == 0 or _HIRAGANA.search(value)):
            yield value.replace(" ", "").replace("　", ""), True


@cache
def _words(role: str) -> re.Pattern[str]:
    return re.compile("|".join(words for name, words in data.rows("wikitext/openings.tsv") if name == role))


@cache
def _alias_statement() -> re.Pattern[str]:
    quoted = r"(?:[「『][^「『」』]{1,40}[」』][、や]?){1,4}"
    bare = rf"[^ぁ-ゖ。「『（(）)]{{2,40}}?(?=[。（(）)]|{_words('alias-end').pattern})"
    return re.compile(
        rf"(?:{_words('alias').pattern})(?:は、?|として、?|[:：、] ?|(?=[「『]))({quoted}|{bare})"
    )
