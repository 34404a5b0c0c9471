"""Mentions as a pandas data frame."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from enelink.corpus.documents import VALUE_FIELDS, Document, Mention, carried
from enelink.errors import import_extra

if TYPE_CHECKING:
    import pandas

# These types allow gaps, so that a NIL does not turn a column of page ids into floats.
_TYPES = {
    "start": "int64",
    "end": "int64",
    "text": "string",
    "type": "string",
    "title": "string",
    "page_id": "Int64",
    "qid": "string",
    "url": "string",
    "confidence": "float64",
}


def to_frame(documents: Document | Iterable[Document]) -> "pandas.DataFrame":
    """A frame with a row for each mention, and a column for each field of its record.

    `document` is the id of the mention's document, or else its position among the documents, and the
    document's other fields come last. `candidates`, `id` and the like are there if any mention has them.
    """
    pandas = import_extra("pandas", "pandas")
    owners: list[str | int] = []
    mentions: list[Mention] = []
    inputs: list[dict[str, Any]] = []
    for position, document in enumerate([documents] if isinstance(documents, Document) else documents):
        owners += [position if document.id is None else document.id] * len(document.mentions)
        inputs += [document.extra] * len(document.mentions)
        mentions += document.mentions
    columns = {"document": pandas.Series(owners)}
    for place, name in enumerate(Mention._fields):
        values = [mention[place] for mention in mentions]
        if name in _TYPES or (name != "extra" and any(value is not None for value in values)):
            columns[name] = pandas.Series(values, dtype=object if name in VALUE_FIELDS else _TYPES.get(name))
    for extras in ([mention.extra or {} for mention in mentions], inputs):
        for column, name in carried({name: name for extra in extras for name in extra}, columns).items():
            columns[column] = pandas.Series([extra.get(name) for extra in extras])
    return pandas.DataFrame(columns)
