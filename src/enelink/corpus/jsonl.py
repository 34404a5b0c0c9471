"""Document records as JSON lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from enelink.corpus.annotated import Annotated, check_layers, check_span
from enelink.corpus.documents import Document, Mention
from enelink.corpus.files import BOM, OnError, located, report
from enelink.errors import EnelinkError

_OPTIONAL: dict[str, tuple[tuple[type, ...], str]] = {
    "text": ((str,), "a string"),
    "type": ((str,), "a string"),
    "title": ((str,), "a string"),
    "page_id": ((int,), "a whole number"),
    "qid": ((str,), "a string"),
    "url": ((str,), "a string"),
    "confidence": ((float, int), "a number"),
    "section": ((str,), "a string"),
}


def read_objects(
    path: Path, lines: Iterable[tuple[int, str]], on_error: OnError = None
) -> Iterator[tuple[int, dict[str, Any]]]:
    """The JSON object on each line that is not empty, with the line's number."""
    for number, line in lines:
        try:
            # Files that were joined with `cat` have a BOM in the middle.
            record = orjson.loads(line.removeprefix(BOM))
        except orjson.JSONDecodeError as error:
            if line.removeprefix(BOM).strip():
                problem = f"not valid JSON ({error.msg}, column {error.colno}); write one object a line"
                report(located(path, number, problem), on_error)
            continue
        if type(record) is dict:
            yield number, record
        else:
            report(located(path, number, 'write one object a line, such as {"text": "…"}'), on_error)


def _whole(value: Any) -> Any:
    """Data frames save the whole numbers of a column with gaps as 12.0, and some tools as "12"."""
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return int(value) if type(value) is str and value.isdecimal() and len(value) < 19 else value


def _span(record: Any, text: str) -> tuple[int, int]:
    if type(record) is not dict:
        raise EnelinkError('a mention must be an object with "start" and "end"')
    start, end = record.get("start"), record.get("end")
    if type(start) is not int or type(end) is not int:
        start, end = _whole(start), _whole(end)
        if type(start) is not int or type(end) is not int:
            raise EnelinkError('a mention needs whole numbers as "start" and "end"')
    check_span(start, end, text)
    return start, end


def _mention(record: dict[str, Any], start: int, end: int, text: str) -> Mention:
    covered = text[start:end]
    get = record.get
    if type(written := get("text")) is str and written != covered:
        raise EnelinkError(
            f'the span {start}-{end} holds {covered[:60]!r}, not its "text" {written[:60]!r}; '
            "offsets count code points, and the end is exclusive"
        )
    for name, value in record.items():
        if value is not None and name in _OPTIONAL:
            kinds, description = _OPTIONAL[name]
            if type(_whole(value) if name == "page_id" else value) not in kinds:
                raise EnelinkError(f'"{name}" of the mention at {start}-{end} must be {description} or null')
    link = get("title") or None, _whole(get("page_id")), get("qid") or None, get("url")
    return Mention(start, end, covered, get("type") or None, *link, get("confidence"))


def document_from_record(record: dict[str, Any], column: str = "text") -> Document:
    """The document of a parsed record, whose text is under `column`. An error names the field at fault."""
    text, id_, mentions = record.get(column), record.get("id"), record.get("mentions")
    if type(text) is not str:
        found = "" if column in record else f"; it has {', '.join(map(repr, list(record)[:8])) or 'nothing'}"
        raise EnelinkError(f'the record needs a string as "{column}"{found}')
    if id_ is not None and type(id_) is not str and type(id_ := _whole(id_)) is not int:
        raise EnelinkError('"id" must be a string, a whole number or null')
    extra = {name: value for name, value in record.items() if name not in (column, "id", "mentions")}
    if mentions is None:
        return Document(text, [], id_, extra)
    if type(mentions) is not list:
        raise EnelinkError('"mentions" must be a list')
    spans = [_span(mention, text) for mention in mentions]
    if len(spans) > 1:
        check_layers((end - start for start, end in spans), text)
    return Document(
        text, [_mention(m, *span, text) for m, span in zip(mentions, spans, strict=True)], id_, extra
    )


def read_jsonl(
    path: Path, lines: Iterable[tuple[int, str]], column: str = "text", on_error: OnError = None
) -> Iterator[Annotated]:
    """The documents on numbered lines. A mention may also have `"answered": false` or a `"section"`."""
    for number, record in read_objects(path, lines, on_error):
        try:
            document = document_from_record(record, column)
        except EnelinkError as error:
            report(located(path, number, error), on_error)
            continue
        mentions = record.get("mentions")
        if mentions and any("answered" in m or "section" in m for m in mentions):
            unanswered = frozenset(index for index, m in enumerate(mentions) if m.get("answered") is False)
            sections = {index: m["section"] for index, m in enumerate(mentions) if m.get("section")}
            yield Annotated(document, path, number, unanswered, sections)
        else:
            yield Annotated(document, path, number)
