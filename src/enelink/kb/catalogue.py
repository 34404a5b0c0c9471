"""Look-ups of titles, ids and names. Nothing here needs numba, so it starts quickly."""

import unicodedata
from bisect import bisect_left
from itertools import takewhile

from enelink.ene.hierarchy import CLASSES
from enelink.kb import names
from enelink.kb.entities import Entity, url_path
from enelink.kb.index import find
from enelink.kb.names import Source
from enelink.kb.store import Arrays, group
from enelink.text.arrays import Bytes, Ints, Mask
from enelink.text.keys import name_key

_PREFIX_MATCHES = 300


class Strings:
    """Strings stored end to end as UTF-8."""

    def __init__(self, starts: Ints, utf8: Bytes) -> None:
        self._starts, self._utf8 = starts.data, utf8.data

    def __getitem__(self, row: int) -> str:
        return str(self._utf8[self._starts[row] : self._starts[row + 1]], "utf-8")


class Catalogue:
    """The titles of a knowledge base, by row."""

    def __init__(self, arrays: Arrays, article_url: str | None) -> None:
        self.arrays = arrays
        self.pages = group(arrays, "pages")
        self.titles = Strings(**group(arrays, "titles"))
        self._leads = Strings(**group(arrays, "leads"))
        self._readings = Strings(**group(arrays, "readings"))
        self._english = Strings(**english) if (english := group(arrays, "english")) else None
        self._names = names.Names(**group(arrays, "names"))
        self._article_url = article_url

    def has_lead(self) -> Mask:
        """Whether each row has a first sentence."""
        starts = self.arrays["leads.starts"]
        return starts[1:] > starts[:-1]

    def identify(self, row: int) -> tuple[str, int | None, str | None, str | None]:
        """A row's title, page id, Wikidata id and URL."""
        title, qid = self.titles[row], self.pages["qid"].item(row)
        url = self._article_url and self._article_url + url_path(title)
        return title, self.pages["page_id"].item(row) or None, f"Q{qid}" if qid else None, url

    def entity(self, row: int) -> Entity:
        """All that is known of a row."""
        title, page_id, qid, url = self.identify(row)
        target = self.pages["target"].item(row)
        return Entity(
            title=title,
            type=CLASSES[self.pages["types"][row, 0]],
            confidence=round(self.pages["confidence"].item(row, 0), 4),
            page_id=page_id,
            qid=qid,
            redirect_to=None if target == row else self.titles[target],
            source="seed" if self.pages["seed"][row] else "model",
            url=url,
            lead=self._leads[target],
            reading=self._readings[row] or None,
            disambiguation=bool(self.pages["disambiguation"][target]),
            english_title=(self._english and self._english[target]) or None,
        )

    def rows_starting(self, prefix: str, limit: int) -> list[int]:
        """The first rows, in the order of their titles, whose title starts with `prefix`."""
        order = self.pages["by_title"]
        first = bisect_left(order, prefix, key=self.titles.__getitem__)
        rows = order[first : first + limit].tolist()
        return list(takewhile(lambda row: self.titles[row].startswith(prefix), rows))

    def row_of(self, title: str) -> int | None:
        """The row of a title, which may be written as in a link or a URL's path."""
        spaced = unicodedata.normalize("NFC", title).replace("_", " ").strip()
        for written in dict.fromkeys(
            (title, spaced[:1].upper() + spaced[1:], spaced[:1].lower() + spaced[1:])
        ):
            for row in self.rows_starting(written, 1):
                if self.titles[row] == written:
                    return row
        return None

    def row_of_id(self, page_id: int) -> int | None:
        """The row of a page id."""
        order, ids = self.pages["by_id"], self.pages["page_id"]
        at = bisect_left(order, page_id, key=ids.item)
        return order.item(at) if at < len(order) and ids.item(order[at]) == page_id else None

    def rows_named(self, name: str, sources: int | None = None) -> list[int]:
        """The articles that a name may mean, the likeliest first: all, or those from links and `sources`."""
        table = self._names
        found = find(table.buckets, table.keys, name_key(name))
        places = range(table.starts[found], table.starts[found + 1]) if found >= 0 else ()
        return [
            table.rows.item(at)
            for at in places
            if table.rows[at] != names.NO_ARTICLE
            and (sources is None or table.counts[at] or table.sources.item(at) & sources)
        ]

    def is_everyday(self, name: str) -> bool:
        """Whether a name is far more often an ordinary word or phrase, as the title 会いたかった is."""
        found = find(self._names.buckets, self._names.keys, name_key(name))
        return found >= 0 and self.arrays["lexicon.grades"].item(found) == names.EVERYDAY

    def meanings(self, name: str) -> list[int]:
        """The row with exactly this title, unless it only lists others, then the name's other articles."""
        rows = self.rows_named(name, names.WHOLE | Source.LISTED) or self.rows_named(
            name, Source.STEM | Source.LOOSE
        )
        own = self.row_of(name)
        if own is None:
            return rows
        target = self.pages["target"][own]
        if rows and self.pages["disambiguation"][target]:
            return rows
        return [own, *(row for row in rows if row != target)]

    def search(self, query: str, limit: int) -> list[int]:
        """Articles by title, by name, and then by the beginning of their title, the most linked first."""
        query = unicodedata.normalize("NFC", query).strip()
        if not query:
            return []
        own, targets = self.row_of(query), self.pages["target"]
        prefixes = dict.fromkeys(first + query[1:] for first in (query[0].upper(), query[0].lower()))
        started = targets[
            [row for it in prefixes for row in self.rows_starting(it, _PREFIX_MATCHES)]
        ].tolist()
        started.sort(key=lambda row: -self.pages["inlinks"].item(row))
        exact = [] if own is None else [targets.item(own)]
        return list(dict.fromkeys([*exact, *self.rows_named(query), *started]))[:limit]
