"""From the body of a request to `/link` to the body of its answer."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import orjson
from pydantic import ValidationError

from enelink.api import KnowledgeBase
from enelink.corpus import html
from enelink.corpus.documents import Document
from enelink.corpus.jsonl import document_from_record
from enelink.errors import EnelinkError
from enelink.linking.options import Options, branches
from enelink.streaming import link_stream
from enelink.web.serve.schemas import LinkRequest

_KEY = re.compile(r'"(\w{1,40})"\s*:')
_LONGEST_OPTION = 10_000  # Characters: more than the names of all the types together.


def first_problem(problems: Sequence[Mapping[str, Any]], depth: int = 0) -> str:
    """Pydantic's first complaint as one line, named by the field at a depth of its location."""
    return f"{problems[0]['loc'][depth]!s:.60}: {problems[0]['msg']}"


@contextmanager
def _field(name: str) -> Iterator[None]:
    try:
        yield
    except EnelinkError as error:
        raise EnelinkError(f"{name}: {error}") from None


def _parse(body: bytes) -> LinkRequest:
    try:
        record = orjson.loads(body.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise EnelinkError(f"body: not valid UTF-8 at byte {error.start}") from None
    except orjson.JSONDecodeError as error:
        # NaN and half a surrogate pair, which many encoders write, fail here, before there are any fields.
        field = ["body", *_KEY.findall(error.doc, 0, error.pos)][-1]
        raise EnelinkError(f"{field}: not valid JSON ({error})") from None
    if type(record) is not dict:
        raise EnelinkError('body: send an object, such as {"text": "…"} or {"texts": ["…", "…"]}')
    try:
        return LinkRequest.model_validate(record)
    except ValidationError as error:
        raise EnelinkError(first_problem(error.errors(include_input=False))) from None


def _options(request: LinkRequest) -> Options:
    with _field("types"):
        if sum(map(len, request.types or ())) > _LONGEST_OPTION:
            raise EnelinkError(f"longer than {_LONGEST_OPTION:,} characters")
        leaves = branches(request.types)
    with _field("method"):
        return Options(request.given, request.method[:_LONGEST_OPTION], request.candidates, leaves)


def _document(record: dict[str, Any]) -> Document:
    try:
        return document_from_record(record)
    except RecursionError:
        raise EnelinkError("mentions: nested too deeply") from None
    except EnelinkError as error:
        # The mentions are at fault only if the rest is sound.
        with _field("id" if type(record.get("text")) is str else "text"):
            document_from_record(record | {"mentions": None})
        raise EnelinkError(f"mentions: {error}") from None


def _documents(request: LinkRequest) -> list[str | Document]:
    single = {"text": request.text, "id": request.id, "mentions": request.mentions}
    if request.texts is None:
        if request.text is None:
            raise EnelinkError('text: send a string as "text", or a list as "texts"')
        return [_document(single)]
    if others := [name for name, value in single.items() if value is not None]:
        raise EnelinkError(f'{others[0]}: with "texts", this belongs in each of its items')
    if type(request.texts) is not list:
        raise EnelinkError("texts: must be a list")
    items: list[Any] = request.texts
    for position, item in enumerate(items):
        try:
            if type(item) is dict:
                items[position] = _document(item)
            elif type(item) is not str:
                raise EnelinkError('must be a string, or an object with "text"')
        except EnelinkError as error:
            raise EnelinkError(f"texts[{position}]: {error}") from None
    return items


def _records(documents: list[Document]) -> bytes:
    return b",".join([orjson.dumps(document.to_record()) for document in documents])


def answer(kb: KnowledgeBase, body: bytes) -> tuple[bytes, str]:
    """The answer and its media type. A malformed request raises an `EnelinkError` that names the field."""
    request = _parse(body)
    options, documents = _options(request), _documents(request)
    if request.format == "html":
        return b"".join(
            [html.HEAD, *link_stream(kb, documents, options, html.pictures), html.FOOT]
        ), "text/html"
    records = b",".join(link_stream(kb, documents, options, _records))
    return records if request.texts is None else b'{"documents":[%b]}' % records, "application/json"
