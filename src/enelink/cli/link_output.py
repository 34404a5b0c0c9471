"""The formats in which `enelink link` writes."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from enelink.cli.table import table
from enelink.corpus import html, jsonl, rows
from enelink.corpus.documents import Document, Mention

SUFFIXES = {".jsonl": "jsonl", ".csv": "csv", ".html": "html", ".txt": "table"}

# Links a stream of documents, and gives what a function makes of each batch of them.
Link = Callable[[Iterable[Document], Callable[[list[Document]], Any]], Iterator[Any]]


def _meaning(mention: Mention) -> str:
    """The article, or the value of a time or a number."""
    if mention.title or mention.value is None:
        return mention.title or "NIL"
    ends = [str(end) for end in (mention.value, mention.value_to) if end is not None]
    return f"{' to '.join(ends)} {mention.unit or ''}"


def _table_rows(documents: list[Document]) -> list[tuple[object, ...]]:
    shown: list[tuple[object, ...]] = []
    for document in documents:
        if not document.mentions:
            shown.append((document.id, "", "", "no mentions", "", "", ""))
        for mention in document.mentions:
            shown.append((document.id, *mention[:4], _meaning(mention), mention.confidence))
            for other in mention.candidates or ():
                shown.append(("", "", "", "", f"  {other.type}", f"  {other.title}", other.confidence))
    return shown


def _table(link: Link, documents: Iterator[Document]) -> Iterator[bytes]:
    head = list(islice(documents, 2))
    first_column = 1 if len(head) == 1 and head[0].id is None else 0
    header = [("document", "start", "end", "mention", "type", "article", "confidence")]
    widths: list[int] = []
    for shown in link(rows.numbered(chain(head, documents)), _table_rows):
        yield table((row[first_column:] for row in header + shown), widths).encode()
        header = []


def written(
    format_: str, link: Link, documents: Iterator[Document], lost: Counter[str], also: list[str], given: bool
) -> Iterator[bytes]:
    """The output in pieces. `lost` counts the fields that it cannot hold, and `also` names more for CSV."""

    def counted() -> Iterator[Document]:
        for document in documents:
            lost.update(document.other_fields(of_mentions=given))
            yield document

    if format_ == "jsonl":
        yield from link(documents, jsonl.written)
    elif format_ == "csv":
        columns, documents = rows.plan_table(documents, lost, also, keeps_mentions=given, linking=True)
        yield from chain([columns.header()], link(documents, columns.rows))
    elif format_ == "html":
        yield from chain([html.HEAD], link(counted(), html.pictures), [html.FOOT])
    else:
        yield from _table(link, counted())
