"""From the body of a request to `/link` to the body of its answer."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from enelink.api import KnowledgeBase
from enelink.corpus import html
from enelink.corpus.documents import Document, as_document
from enelink.corpus.jsonl import document_from_record, states_mentions
from enelink.corpus.rows import MentionTable, columns_of, numbered
from enelink.errors import EnelinkError
from enelink.linking.options import Options, branches, default_date
from enelink.streaming import link_stream
from enelink.web.serve.schemas import LinkOptions, LinkRequest

Request = TypeVar("Request", bound=BaseModel)

_KEY = re.compile(r'"(\w{1,40})"\s*:')
MOST_COLUMNS = 200  # A CSV has a cell in every column, however few fields each record has.
NO_SPANS = 'given: the request has no spans; send them as "mentions", or leave "given" out'
_MOST_REPEATED = 100_000_000
_LONGEST_OPTION = 10_000  # Characters: more than the names of all the types together.


def first_problem(problems: Sequence[Mapping[str, Any]], depth: int = 0) -> str:
    """Pydantic's first complaint as one line, named by the field at a depth of its location."""
    return f"{problems[0]['loc'][depth]!s:.60}: {problems[0]['msg']}"


@contextmanager
def in_field(name: str) -> Iterator[None]:
    """Put a field's name before the errors of a block."""
    try:
        yield
    except EnelinkError as error:
        raise EnelinkError(f"{name}: {error}") from None


def parse(body: bytes, shape: type[Request]) -> Request:
    """A body as a request of some shape. An error names the field at fault."""
    try:
        record = orjson.loads(body.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise EnelinkError(f"body: not valid UTF-8 at byte {error.start}") from None
    except orjson.JSONDecodeError as error:
        # NaN and half a surrogate pair, which many encoders write, fail here, before there are any fields.
        field = ["body", *_KEY.findall(error.doc, 0, error.pos)][-1]
        raise EnelinkError(f"{field}: not valid JSON ({error})") from None
    if type(record) is not dict:
        raise EnelinkError("body: send a JSON object; /docs has examples")
    try:
        return shape.model_validate(record)
    except ValidationError as error:
        raise EnelinkError(first_problem(error.errors(include_input=False))) from None


def leaves_of(types: str | list[str] | None) -> frozenset[str] | None:
    """The leaves under a request's `types`."""
    with in_field("types"):
        if sum(map(len, types or ())) > _LONGEST_OPTION:
            raise EnelinkError(f"longer than {_LONGEST_OPTION:,} characters")
        return branches(types)


def options_of(request: LinkOptions) -> Options:
    """A request's options. An error names the field at fault."""
    leaves = leaves_of(request.types)
    with in_field("date"):
        date = default_date(request.date)
    with in_field("method"):
        return Options(
            request.given,
            request.method[:_LONGEST_OPTION],
            request.candidates,
            leaves,
            request.min_confidence,
            date,
        )


def document_of(record: dict[str, Any]) -> Document:
    """The document of a record in a request."""
    try:
        return document_from_record(record)
    except RecursionError:
        raise EnelinkError("mentions: nested too deeply") from None
    except EnelinkError as error:
        # The mentions are at fault only if the rest is sound.
        with in_field("id" if type(record.get("text")) is str else "text"):
            document_from_record(record | {"mentions": None})
        raise EnelinkError(f"mentions: {error}") from None


def _states_spans(request: LinkRequest) -> bool:
    items: Any = request.texts
    if type(items) is not list or not items:
        return request.mentions is not None or items is not None
    return any(type(item) is dict and states_mentions(item) for item in items)


def _documents(request: LinkRequest) -> list[str | Document]:
    single = {"text": request.text, "id": request.id, "mentions": request.mentions}
    if request.texts is None:
        if request.text is None:
            raise EnelinkError('text: send a string as "text", or a list as "texts"')
        return [document_of(single)]
    if others := [name for name, value in single.items() if value is not None]:
        raise EnelinkError(f'{others[0]}: with "texts", this belongs in each of its items')
    if type(request.texts) is not list:
        raise EnelinkError("texts: must be a list")
    items: list[Any] = request.texts
    for position, item in enumerate(items):
        try:
            if type(item) is dict:
                items[position] = document_of(item)
            elif type(item) is not str:
                raise EnelinkError('must be a string, or an object with "text"')
        except EnelinkError as error:
            raise EnelinkError(f"texts[{position}]: {error}") from None
    return items


def _records(documents: list[Document]) -> bytes:
    return b",".join([orjson.dumps(document.to_record()) for document in documents])


def added_fields(kb: KnowledgeBase, options: Options) -> list[str]:
    """The fields that linked mentions may have beyond the usual ones."""
    return [name for name, wanted in (("candidates", options.candidates), ("id", kb.own_entities)) if wanted]


def csv_rows(
    kb: KnowledgeBase, documents: Iterable[Document], options: Options, table: MentionTable
) -> bytes:
    """The rows for some documents' mentions, without a header."""
    pieces, size = [], 0
    for batch in link_stream(kb, documents, options, list):
        # Each row repeats its document's other fields, so the answer could be many times the request.
        size += sum(len(d.mentions) * len(orjson.dumps([d.id, d.extra])) for d in batch)
        if size > _MOST_REPEATED:
            raise EnelinkError(
                "format: the rows would repeat too much of the texts' other fields; ask for JSON"
            )
        pieces.append(table.rows(batch))
    return b"".join(pieces)


def _csv(kb: KnowledgeBase, texts: list[str | Document], options: Options) -> bytes:
    documents = list(numbered(map(as_document, texts)))
    table = columns_of(documents, added_fields(kb, options), keeps_mentions=options.given, linking=True)
    if len(table.document_fields) + len(table.mention_fields) > MOST_COLUMNS:
        raise EnelinkError(f"format: CSV is written for up to {MOST_COLUMNS} columns")
    return table.header() + csv_rows(kb, documents, options, table)


def answer(kb: KnowledgeBase, body: bytes) -> tuple[bytes, str]:
    """The answer and its media type. A malformed request raises an `EnelinkError` that names the field."""
    request = parse(body, LinkRequest)
    has_spans = not request.given or _states_spans(request)
    options, documents = options_of(request), _documents(request)
    if not has_spans:
        raise EnelinkError(NO_SPANS)
    if request.format == "csv":
        return _csv(kb, documents, options), "text/csv"
    if request.format == "html":
        return b"".join(
            [html.HEAD, *link_stream(kb, documents, options, html.pictures), html.FOOT]
        ), "text/html"
    records = b",".join(link_stream(kb, documents, options, _records))
    return records if request.texts is None else b'{"documents":[%b]}' % records, "application/json"
