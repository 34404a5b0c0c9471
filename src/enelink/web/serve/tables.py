"""From the body of a request to `/match`, `/type` or `/stats` to the body of its answer."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import orjson

from enelink.api import KnowledgeBase
from enelink.corpus import report, statistics
from enelink.corpus.annotated import Annotated
from enelink.corpus.rows import write_table
from enelink.errors import EnelinkError
from enelink.matching import COLUMNS, match_rows
from enelink.web.serve.linking import MOST_COLUMNS, document_of, in_field, leaves_of, parse
from enelink.web.serve.schemas import MatchRequest, StatsOptions, StatsRequest, TypeRequest


def _listed(name: str, value: Any) -> list[Any]:
    if type(value) is not list:
        raise EnelinkError(f"{name}: must be a list")
    return value


def match(kb: KnowledgeBase, body: bytes) -> tuple[bytes, str]:
    """The rows with their matches, and the media type."""
    request = parse(body, MatchRequest)
    rows = _listed("rows", request.rows)
    matched = match_rows(kb, rows, request.column, leaves_of(request.types), request.min_confidence)
    try:
        if request.format == "json":
            return b'{"rows":[%b]}' % b",".join(map(orjson.dumps, matched)), "application/json"
        records = list(matched)
        header = [*dict.fromkeys(name for row in records for name in row if name not in COLUMNS), *COLUMNS]
        if len(header) > MOST_COLUMNS:
            raise EnelinkError(f"rows: CSV is written for up to {MOST_COLUMNS} columns")
        write_table(stream := io.BytesIO(), "csv", header, ([row.get(n) for n in header] for row in records))
    except orjson.JSONEncodeError:
        raise EnelinkError("rows: nested too deeply") from None
    return stream.getvalue(), "text/csv"


def types(kb: KnowledgeBase, body: bytes) -> tuple[bytes, str]:
    """The articles that each name may mean, and the media type."""
    request = parse(body, TypeRequest)
    typed = (
        {"name": name, "entities": [entity._asdict() for entity in kb.type_of(name)[: request.limit]]}
        for name in request.names
    )
    return b'{"names":[%b]}' % b",".join(map(orjson.dumps, typed)), "application/json"


def stats(kb: KnowledgeBase, body: bytes) -> tuple[bytes, str]:
    """The statistics of linked documents, and the media type."""
    request = parse(body, StatsRequest)

    def read(position: int, record: Any) -> Annotated:
        with in_field(f"documents[{position}]"):
            if type(record) is not dict:
                raise EnelinkError("must be a document's record, as /link answers it")
            return Annotated(document_of(record), Path(), position + 1)

    corpus = (read(*pair) for pair in enumerate(_listed("documents", request.documents)))
    return described(corpus, request), "text/html" if request.format == "html" else "application/json"


def described(corpus: Iterable[Annotated], options: StatsOptions) -> bytes:
    """A corpus's statistics in the format that was asked for."""
    figures = statistics.describe(corpus, min_mentions=options.min_mentions, top=options.top)
    if options.format == "html":
        return report.as_html(figures, options.min_mentions).encode()
    return orjson.dumps(figures.to_record())
