"""Reading brat's files: `NAME.txt` with `NAME.ann`."""

import re
from collections.abc import Callable, Iterable
from itertools import accumulate, product
from pathlib import Path
from typing import NamedTuple

from enelink.corpus.annotated import check_layers, check_span
from enelink.corpus.files import located, read_lines, read_text
from enelink.corpus.standoff import (
    BY_ID,
    BY_TITLE,
    UNANSWERED,
    WIKIDATA,
    Reference,
    Span,
    Standoff,
    unescaped,
)
from enelink.errors import EnelinkError

_PAIR = r"[0-9]{1,12} [0-9]{1,12}"
_SPAN = re.compile(rf"(T\S*)[\t ]+(\S+) ({_PAIR}(?:; ?{_PAIR})*+)(?:[\t ](.*))?", re.DOTALL)
_DATABASES = f"(?i:{BY_ID}|{BY_TITLE}|{WIKIDATA}|jawiki)"
_REFERENCE = re.compile(rf"(N\S*)[\t ]+Reference (T\S*) ({_DATABASES}):(\S+)(?:[\t ](.*))?", re.DOTALL)
_UNANSWERED = re.compile(rf"A\S*[\t ]+{UNANSWERED} (T\S*)\s*")


class _Written(NamedTuple):
    line: int
    span: Span
    text: str | None


def _check(written: _Written, text: str) -> None:
    for start, end in written.span.fragments:
        check_span(start, end, text)
    covered = " ".join(text[start:end] for start, end in written.span.fragments)
    # A line cannot hold a line break, and editors trim the spaces at its end.
    if written.text and "".join(covered.split()) != "".join(written.text.split()):
        span = f"{written.span.start}-{written.span.end}"
        raise EnelinkError(f"the span {span} holds {covered[:60]!r}, not {written.text[:60]!r}")


def _recounted(spans: list[_Written], text: str, width: Callable[[str], int], first: int) -> list[_Written]:
    """The spans in code points, from offsets that start at `first` and count `width` for a character."""
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    wanted = {offset for written in spans for fragment in written.span.fragments for offset in fragment}
    for position, offset in enumerate(accumulate(map(width, text), initial=first)):
        if offset in wanted:
            starts[offset] = position
            ends.setdefault(offset, position)
    moved = [tuple((starts.get(a, -1), ends.get(b, -1)) for a, b in w.span.fragments) for w in spans]
    return [w._replace(span=w.span._replace(fragments=to)) for w, to in zip(spans, moved, strict=True)]


def _first_fault(path: Path, spans: list[_Written], text: str) -> EnelinkError | None:
    for written in spans:
        try:
            _check(written, text)
        except EnelinkError as error:
            return located(path, written.line, error)
    return None


def _aligned(path: Path, spans: list[_Written], text: str) -> list[_Written]:
    """The spans with offsets that fit the text.

    brat counts an emoji as two and a BOM as one, and a text's line ends change when it moves between
    systems. Another way of counting is taken only if it makes every span hold its own text.
    """
    fault = _first_fault(path, spans, text)
    if fault is None:
        return spans
    if all(written.text for written in spans):
        line_end = {"\r": 0} if "\r" in text else {"\n": 2}
        for widths, astral, first in product(({}, line_end), (1, 2), (0, 1)):

            def width(character: str, widths: dict[str, int] = widths, astral: int = astral) -> int:
                return astral if character > "\uffff" else widths.get(character, 1)

            recounted = _recounted(spans, text, width, first)
            if _first_fault(path, recounted, text) is None:
                return recounted
    raise fault


def parse_ann(path: Path, lines: Iterable[tuple[int, str]], text: str) -> Standoff:
    """The numbered lines of the `.ann` file at `path`, checked against their text."""
    spans: dict[str, _Written] = {}
    rest = []
    for number, whole in lines:
        line = whole.rstrip("\r\n")
        if match := _SPAN.fullmatch(line.lstrip()):
            if match[1] in spans:
                raise located(path, number, f"{match[1]} is already on line {spans[match[1]].line}")
            pieces = tuple((int(a), int(b)) for a, b in map(str.split, match[3].split(";")))
            spans[match[1]] = _Written(number, Span(match[1], unescaped(match[2]), pieces), match[4])
        elif re.match(r"\s*T\d", line):
            raise located(path, number, "a mention is written T1<tab>Type start end<tab>text")
        elif line.strip():
            rest.append((number, line))
    references: dict[str, list[Reference]] = {id_: [] for id_ in spans}
    unanswered, others = set(), []
    for number, line in rest:
        if match := _REFERENCE.fullmatch(line.strip()):
            if match[2] not in spans:
                raise located(path, number, f"{match[1]} links {match[2]}, which is not in this file")
            references[match[2]].append(Reference(match[1], match[3], match[4], (match[5] or "").strip()))
        elif match := _UNANSWERED.fullmatch(line.strip()):
            unanswered.add(match[1])
        else:
            others.append(line)
    try:
        extents = [w.span.fragments for w in spans.values()]
        extents += [((w.span.start, w.span.end),) for w in spans.values() if len(w.span.fragments) > 1]
        check_layers((len(range(len(text))[a:b]) for pieces in extents for a, b in pieces), text)
    except EnelinkError as error:
        raise EnelinkError(f"{path}: {error}") from None
    complete = (
        span._replace(references=tuple(references[span.id]), unanswered=span.id in unanswered)
        for _, span, _ in _aligned(path, list(spans.values()), text)
    )
    return Standoff(text, tuple(complete), tuple(others))


def sibling(path: Path, suffix: str) -> Path:
    """The other file of a pair, whose suffix may be in either letter case."""
    upper = path.with_suffix(suffix.upper())
    return upper if not path.with_suffix(suffix).exists() and upper.exists() else path.with_suffix(suffix)


def read_standoff(path: Path, encoding: str = "utf-8") -> Standoff:
    """The pair of files that `path` is one of."""
    ann = sibling(path, ".ann")
    return parse_ann(ann, read_lines(ann, encoding), read_text(sibling(path, ".txt"), encoding))
