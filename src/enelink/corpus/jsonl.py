"""Document records in JSON: one a line, or an array of them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import orjson

from enelink.corpus.annotated import Annotated, check_layers, check_span
from enelink.corpus.documents import DOCUMENT_FIELDS, VALUE_FIELDS, Candidate, Document, Mention, carried
from enelink.corpus.files import BOM, Item, OnError, is_damaged, located, report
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
_USUAL_FIELDS = frozenset(("start", "end", *_OPTIONAL))
_MENTION_FIELDS = frozenset(Mention._fields) - {"extra"}
_READ_FIELDS = _MENTION_FIELDS | {"section", "answered"}
_DOCCANO_KEYS = ("label", "labels", "entities", "annotations")
_OPENING = re.compile(r'\s*(?:\[\s*(?:$|\{\s*(?:"|$))|\{\s*(?:$|"(?:text|id|mentions)"\s*:))')


def _parses_as(line: str) -> type | None:
    try:
        return type(orjson.loads(line))
    except orjson.JSONDecodeError:
        return None


def opens_a_record(line: str) -> bool:
    """Whether a file's first line is that of JSON records. The first record may be a broken one."""
    return bool(_OPENING.match(line)) or _parses_as(line) is dict


def _is_one_value(head: list[str]) -> bool:
    """Whether a file that starts with these two lines holds one JSON value, and not a record a line."""
    first = head[0].strip()
    if first.startswith("["):
        return len(head) == 1 or _parses_as(first) is None
    return first == "{" or (len(head) == 1 and first.replace(" ", "", 3).startswith('{"documents":'))


def _array_items(
    path: Path, lines: list[tuple[int, str]], on_error: OnError
) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        value = orjson.loads("".join(line for _, line in lines))
    except orjson.JSONDecodeError as error:
        line = lines[min(error.lineno, len(lines)) - 1][0]
        raise located(path, line, f"not valid JSON ({error.msg}, column {error.colno})") from None
    if type(value) is dict:  # One record, or the server's answer.
        value = value["documents"] if type(value.get("documents")) is list and len(value) == 1 else [value]
    for position, item in enumerate(value, 1):
        if type(item) in (dict, str):
            yield Item(position), item if type(item) is dict else {"text": item}
        else:
            report(located(path, Item(position), 'expected an object, such as {"text": "…"}'), on_error)


def read_objects(
    path: Path, lines: Iterable[tuple[int, str]], on_error: OnError = None
) -> Iterator[tuple[int, dict[str, Any]]]:
    """The JSON object on each of `decoded_lines` that is not empty, with its number; or an array's items."""
    lines = (numbered for numbered in lines if not numbered[1].isspace() and numbered[1])
    head = list(islice(lines, 2))
    if head and _is_one_value([line for _, line in head]):
        whole = [*head, *lines]
        if not any(is_damaged(line) for _, line in whole):  # An array might parse without such a line.
            yield from _array_items(path, whole, on_error)
        return
    for number, line in chain(head, lines):
        try:
            # Files that were joined with `cat` have a BOM in the middle.
            record = orjson.loads(line.removeprefix(BOM))
        except orjson.JSONDecodeError as error:
            if line.removeprefix(BOM).strip() and not is_damaged(line):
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
    mention = Mention(start, end, covered, get("type") or None, *link, get("confidence"))
    if record.keys() <= _USUAL_FIELDS:
        return mention
    known = {name: record[name] for name in record.keys() - _USUAL_FIELDS if name in _MENTION_FIELDS}
    extra = {name: value for name, value in record.items() if name not in _READ_FIELDS}
    if (listed := known.pop("candidates", None)) is not None:
        try:
            known["candidates"] = tuple(Candidate(**candidate) for candidate in listed)
        except TypeError:  # Another program's candidates.
            extra["candidates"] = listed
    if type(known.get("id", "")) is not str:
        extra["id"] = known.pop("id")
    for name in VALUE_FIELDS:
        if name in known and type(known[name]) not in (str, int, float):
            extra[name] = known.pop(name)
    return mention._replace(**known, extra=writable(extra) or None)


def writable(extra: dict[str, Any]) -> dict[str, Any]:
    """Fields that can be written out again: JSON is read to a greater depth than it is written."""
    try:
        orjson.dumps([[[extra]]])
    except orjson.JSONEncodeError:
        raise EnelinkError("a field is nested too deeply") from None
    return extra


def _from_doccano(span: Any) -> dict[str, Any] | None:
    """A span as our mention's record, or None if it is something else, such as a whole document's label."""
    if type(span) is list and len(span) == 3 and type(span[0]) is int and type(span[2]) is str:
        return dict(zip(("start", "end", "type"), span, strict=True))
    if type(span) is dict and ("start_offset" in span or span.keys() >= {"start", "end", "label"}):
        names: dict[str, str] = {"start_offset": "start", "end_offset": "end", "label": "type"}
        # Old versions give a label's number in place of its name.
        return {names.get(k) or k: str(v) if k == "label" and type(v) is int else v for k, v in span.items()}
    return None


def mentions_key(record: dict[str, Any]) -> str | None:
    """The key under which a record has its spans: ours, or one of doccano's."""
    if record.get("mentions") is not None:
        return "mentions"
    for key in _DOCCANO_KEYS:
        if type(spans := record.get(key)) is list and spans and _from_doccano(spans[0]):
            return key
    return None


def states_mentions(record: dict[str, Any]) -> bool:
    """Whether a record has spans, or says that it has none."""
    return mentions_key(record) is not None or any(record.get(key) == [] for key in _DOCCANO_KEYS)


def document_from_record(record: dict[str, Any], column: str = "text") -> Document:
    """The document of a parsed record, whose text is under `column`. An error names the field at fault."""
    key = mentions_key(record) or "mentions"
    text, id_, mentions = record.get(column), record.get("id"), record.get(key)
    if type(text) is not str:
        found = "" if column in record else f"; it has {', '.join(map(repr, list(record)[:8])) or 'nothing'}"
        raise EnelinkError(f'the record needs a string as "{column}"{found}')
    if id_ is not None and type(id_) is not str and type(id_ := _whole(id_)) is not int:
        raise EnelinkError('"id" must be a string, a whole number or null')
    if extra := {
        name: value for name, value in record.items() if name not in (column, "id", "mentions", key)
    }:
        extra = carried(writable(extra), DOCUMENT_FIELDS)
    if mentions is None:
        return Document(text, [], id_, extra)
    if type(mentions) is not list:
        raise EnelinkError('"mentions" must be a list')
    if key != "mentions":
        mentions = [_from_doccano(span) for span in mentions]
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
        writes_nil = type(mentions) is list and any(m.get("title", "") is None for m in mentions)
        if mentions and any("answered" in m or "section" in m for m in mentions):
            unanswered = frozenset(index for index, m in enumerate(mentions) if m.get("answered") is False)
            sections = {index: m["section"] for index, m in enumerate(mentions) if m.get("section")}
            yield Annotated(document, path, number, unanswered, sections, writes_nil=writes_nil)
        else:
            yield Annotated(
                document, path, number, states_mentions=states_mentions(record), writes_nil=writes_nil
            )


def lines_of(records: Iterable[dict[str, Any]]) -> bytes:
    """Records as JSON lines."""
    return b"".join([orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records])


def written(documents: Iterable[Document]) -> bytes:
    """Documents as JSON lines."""
    return lines_of(map(Document.to_record, documents))
