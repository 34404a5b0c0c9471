"""A knowledge base that is just a list of entries, for titles that no dump could hold."""

from types import SimpleNamespace

import pyarrow as pa

SCHEMA = pa.schema(
    {
        "title": pa.string(),
        "type": pa.string(),
        "confidence": pa.float32(),
        "page_id": pa.int64(),
        "qid": pa.string(),
        "redirect_to": pa.string(),
        "source": pa.string(),
        "reading": pa.string(),
        "lead": pa.string(),
        "english_title": pa.string(),
    }
)


class ListedKb:
    """`unlisted` maps the titles of pages outside the dictionary to whether they are disambiguation pages."""

    def __init__(self, entries, unlisted=None, aliases=()):
        self.aliases = lambda: iter(aliases)
        defaults = {"type": "Music", "confidence": 0.75, "source": "model"}
        self.entries = [
            dict.fromkeys(SCHEMA.names) | defaults | {"page_id": number} | entry
            for number, entry in enumerate(entries, 1)
        ]
        self._pages = {entry["title"]: False for entry in entries} | (unlisted or {})
        self.info = {
            "path": __file__,
            "starter": False,
            "has_page_ids": True,
            "language": "ja",
            "article_url": "https://ja.wikipedia.org/wiki/",
        }

    def dictionary(self, **filters):
        return iter(pa.Table.from_pylist(self.entries, SCHEMA).to_batches(max_chunksize=4))

    def entity(self, title):
        type_ = next((entry["type"] for entry in self.entries if entry["title"] == title), None)
        return (
            SimpleNamespace(disambiguation=self._pages[title], type=type_) if title in self._pages else None
        )
