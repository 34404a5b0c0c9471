"""A table's column of names, matched to articles. The other cells of a row are its name's context."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, Protocol

from enelink.corpus.documents import Document, Mention, carried
from enelink.ene.hierarchy import at_level
from enelink.errors import EnelinkError
from enelink.kb.entities import Entity
from enelink.linking.options import Options
from enelink.streaming import BatchLinker, link_stream

_FIELDS = ("title", "type", "confidence", "page_id", "qid", "url", "id")
COLUMNS = tuple(f"enelink_{field}" for field in _FIELDS)

_LONGEST_CONTEXT = 300
_LONGEST_NAME = 1000
# Codes, amounts, dates and addresses on the web say nothing of which article is meant.
_NO_CONTEXT = re.compile(r"[\W\d_年月日円]*|[!-~]*[\d@/][!-~]*")
_EMPTY = (None,) * len(COLUMNS)

Match = tuple[Any, ...]  # The values of `COLUMNS`.
Query = tuple[str, str]  # A name and its context.


class Matcher(BatchLinker, Protocol):
    """What matching needs of a `KnowledgeBase`."""

    def entity(self, title: str) -> Entity | None: ...


def query_of(name: str, others: Iterable[object]) -> Query:
    """A cell's name, and what the other cells of its row say."""
    cells = (cell[:_LONGEST_CONTEXT].strip() for cell in others if isinstance(cell, str))
    context = "、".join([cell for cell in cells if not _NO_CONTEXT.fullmatch(cell)])
    return " ".join(name[:_LONGEST_NAME].split()), " ".join(context[:_LONGEST_CONTEXT].split())


def is_context(header: str) -> bool:
    """Whether a column is the user's own, and not one that an earlier match added."""
    return not header.endswith(COLUMNS)


def _document(query: Query, hint: str | None) -> Document:
    name, context = query
    if not name:
        return Document("")
    before = f"{context}、" if context else ""
    return Document(before + name, [Mention(len(before), len(before) + len(name), name, hint)])


def _matches(documents: list[Document]) -> list[Match]:
    return [
        (m.title, m.type, m.confidence, m.page_id, m.qid, m.url, m.id)
        if (m := next(iter(d.mentions), None))
        else _EMPTY
        for d in documents
    ]


def match_queries(
    kb: Matcher, queries: Iterable[Query], leaves: frozenset[str] | None, workers: int = 1
) -> Iterator[Match]:
    """The answer for each query, in order and in constant memory. `leaves` are the types of the names."""
    hint = "|".join(sorted(leaves)) if leaves else None
    documents = (_document(query, hint) for query in queries)
    broad_types = {at_level(leaf, 2) for leaf in leaves or ()}

    @lru_cache(maxsize=1 << 16)
    def fits(title: str, type_: str, url: str | None) -> bool:
        # A hint is not binding, and gives its type to the mention whatever the article's is.
        article = kb.entity(title) if url else None
        return at_level(article.type if article else type_, 2) in broad_types

    for batch in link_stream(kb, documents, Options(given=True), _matches, workers):
        for found in batch:
            yield found if not (leaves and found[0]) or fits(found[0], found[1], found[5]) else _EMPTY


def _is_missing(cell: object) -> bool:
    """None, or what a data frame puts for an empty cell."""
    return cell is None or str(cell) in ("nan", "<NA>")


def match_rows(
    kb: Matcher,
    rows: Iterable[str | Mapping[str, Any] | None],
    column: str | None,
    leaves: frozenset[str] | None,
    workers: int = 1,
) -> Iterator[dict[str, Any]]:
    """Each row with `COLUMNS` added. A row that is only a name comes back under `column`, or `name`."""
    if isinstance(rows, str | Mapping) or hasattr(rows, "columns"):
        raise EnelinkError('rows: give a list of names or of rows, such as frame.to_dict("records")')
    key = column or "name"
    waiting: deque[Mapping[str, Any]] = deque()

    def queries() -> Iterator[Query]:
        for position, item in enumerate(rows):
            row = item if isinstance(item, Mapping) else {key: item}
            if key not in row:
                raise EnelinkError(f"rows[{position}]: no column {key!r}; it has {list(row)[:12]!s:.200}")
            name = row[key]
            if not isinstance(name, str | int) and not _is_missing(name):
                raise EnelinkError(f"rows[{position}]: expected a name, not {name!r:.60}")
            waiting.append(row)
            others = (cell for header, cell in row.items() if header != key and is_context(str(header)))
            yield query_of(str(name) if isinstance(name, str | int) else "", others)

    for found in match_queries(kb, queries(), leaves, workers):
        yield carried(waiting.popleft(), COLUMNS) | dict(zip(COLUMNS, found, strict=True))
