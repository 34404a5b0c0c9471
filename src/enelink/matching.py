"""A table's column of names, matched to articles. The other cells of a row are its name's context."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any, Protocol

from enelink.corpus.documents import Document, Mention, carried
from enelink.corpus.tables import Table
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
_REMEMBERED = 1 << 15
_NOTHING = Document("")
_NO_FIELDS: dict[str, Any] = {}
_fields_of = attrgetter(*_FIELDS)
_EMPTY = (None,) * len(COLUMNS)

Match = tuple[Any, ...]  # The values of `COLUMNS`.
Query = tuple[str, str]  # A name and its context.


class Matcher(BatchLinker, Protocol):
    """What matching needs of a `KnowledgeBase`."""

    def entity(self, title: str) -> Entity | None: ...


@lru_cache(maxsize=1 << 12)
def _as_context(cell: str) -> str:
    words = " ".join(cell.split())
    return "" if _NO_CONTEXT.fullmatch(words) else words


def _query(name: str, others: Sequence[str]) -> Query:
    """A cell's name, and what the other cells of its row say."""
    name = " ".join(name[:_LONGEST_NAME].split())
    if not (name and others):
        return name, ""
    cells = [_as_context(cell[:_LONGEST_CONTEXT]) for cell in others if not cell.isdecimal()]
    return name, "、".join(filter(None, cells))[:_LONGEST_CONTEXT]


def _is_context(header: str) -> bool:
    """Whether a column is the user's own, and not one that an earlier match added."""
    return not header.endswith(COLUMNS)


def _document(name: str, context: str, hint: str | None) -> Document:
    text = f"{context}、{name}" if context else name
    return Document(text, [Mention(len(text) - len(name), len(text), "", hint)], None, _NO_FIELDS)


def _matches(documents: list[Document]) -> list[Match]:
    return [_fields_of(document.mentions[0]) if document.mentions else _EMPTY for document in documents]


def _match_queries(
    kb: Matcher,
    queries: Iterable[Query],
    leaves: frozenset[str] | None,
    min_confidence: float,
    workers: int,
) -> Iterator[Match]:
    """The answer for each query, in order and in constant memory. `leaves` are the types of the names.

    An answer below `min_confidence` is left empty.
    """
    options = Options(given=True, min_confidence=min_confidence)
    hint = "|".join(sorted(leaves)) if leaves else None
    broad_types = {at_level(leaf, 2) for leaf in leaves or ()}

    @lru_cache(maxsize=1 << 16)
    def fits(title: str, type_: str, url: str | None) -> bool:
        # A hint is not binding, and gives its type to the mention whatever the article's is.
        article = kb.entity(title) if url else None
        return at_level(article.type if article else type_, 2) in broad_types

    # Rows often repeat. Each waits on a list that the first of its kind puts its answer in.
    answers: dict[Query, list[Match]] = {}
    waiting: deque[list[Match]] = deque()

    def documents() -> Iterator[Document]:
        for query in queries:
            if answer := answers.get(query):
                waiting.append(answer)
                yield _NOTHING
                continue
            if len(answers) == _REMEMBERED:
                answers.clear()
            answers[query] = answer = [_EMPTY]
            waiting.append(answer)
            yield _document(*query, hint) if query[0] else _NOTHING

    def matches() -> Iterator[Match]:
        for batch in link_stream(kb, documents(), options, _matches, workers):
            for found in batch:
                answer = waiting.popleft()
                if found[1] and (not (leaves and found[0]) or fits(found[0], found[1], found[5])):
                    answer[0] = found
                yield answer[0]

    return matches()


def _is_missing(cell: object) -> bool:
    """None, or what a data frame puts for an empty cell."""
    return cell is None or str(cell) in ("nan", "<NA>")


def name_in(row: Mapping[str, Any], column: str) -> str:
    """A row's name, which is empty for an empty cell."""
    if column not in row:
        raise EnelinkError(f"no column {column!r:.60}; it has {list(row)[:12]!s:.200}")
    if isinstance(name := row[column], (str, int)):
        return str(name)
    if not _is_missing(name):
        raise EnelinkError(f"expected a name, not {name!r:.60}")
    return ""


def header_of(table: Table, format_: str) -> list[str]:
    """The header of a matched table. Except in JSON, it keeps the gaps and repeats of the input's."""
    names = list(carried(dict.fromkeys(table.names()), COLUMNS))
    if format_ != "jsonl":
        names = [new if old in COLUMNS else old for old, new in zip(table.header, names, strict=True)]
    return [*names, *COLUMNS]


def match_table(
    kb: Matcher,
    table: Table,
    rows: Iterable[list[str]],
    leaves: frozenset[str] | None,
    min_confidence: float = 0.0,
    workers: int = 1,
) -> Iterator[list[Any]]:
    """Rows of a table that has a column `name`, each with the cells of `COLUMNS` added."""
    name_at = table.positions["name"]
    context = [at for at, header in enumerate(table.header) if at != name_at and _is_context(header)]
    waiting: deque[list[str]] = deque()

    def queries() -> Iterator[Query]:
        for cells in rows:
            waiting.append(cells)
            yield _query(cells[name_at], [cells[at] for at in context] if context else ())

    found = _match_queries(kb, queries(), leaves, min_confidence, workers)
    return ([*waiting.popleft(), *values] for values in found)


def match_rows(
    kb: Matcher,
    rows: Iterable[str | Mapping[str, Any] | None],
    column: str | None,
    leaves: frozenset[str] | None,
    min_confidence: float = 0.0,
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
            try:
                name = name_in(row, key)
            except EnelinkError as error:
                raise EnelinkError(f"rows[{position}]: {error}") from None
            waiting.append(row)
            others = [
                c
                for header, c in row.items()
                if header != key and isinstance(c, str) and _is_context(str(header))
            ]
            yield _query(name, others)

    for found in _match_queries(kb, queries(), leaves, min_confidence, workers):
        yield carried(waiting.popleft(), COLUMNS) | dict(zip(COLUMNS, found, strict=True))
