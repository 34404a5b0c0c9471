"""For each partition of the pages, every name by which each page may be mentioned."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from enelink.build.columns import keys_of, write_table
from enelink.kb.names import WHOLE, Source
from enelink.linking.candidates.variants import bare, loose, short_forms
from enelink.text.codes import pair
from enelink.text.keys import MAX_NAME, name_key, scatter
from enelink.text.language import Language, language

_YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")
_SHORTEST_EVENT = 4  # An edition's last words name it from this length on.
_CUTS = 3  # How many of a title's beginnings, and of its endings, become names.
_PROPER = "固有名詞"
_NOUNS = ("名詞", "接頭辞", "接尾辞", "形状詞", "word", "capitalised")
# Names from these sources are looked for in running text. The others only supply candidates.
MATCHED = WHOLE | Source.STEM | Source.EDITION

Name = tuple[str, int]

# Titles share their endings, and each title is needed twice.
_loose = lru_cache(maxsize=1 << 16)(loose)


def _cut_forms(title: str, analyser: Language) -> Iterator[Name]:
    """A title's first words and its last, where the cut leaves a noun at the edge."""
    ends, tags = analyser.segment(title[:MAX_NAME])
    nouns = [analyser.tags[tag].startswith(_NOUNS) for tag in tags]
    heads = [title[:end] for end, noun in zip(ends[:-1], nouns, strict=False) if noun and end > 1]
    if len(ends) == 2 and ends[0] == 1 and _PROPER in analyser.tags[tags[0]]:  # 菅直人, 柏レイソル
        heads.append(title[0])
    tails = [title[end:] for end, noun in zip(ends, nouns[1:], strict=False) if noun and end < len(title) - 1]
    for forms, source in ((heads, Source.HEAD), (tails, Source.TAIL)):
        for form in forms if len(forms) <= _CUTS else (forms[0], *forms[1 - _CUTS :]):
            yield form, source


def spellings(name: str, source: int) -> Iterator[Name]:
    """A whole name, its loose form and its short forms."""
    yield name, source
    yield _loose(name), Source.LOOSE
    for short_source, form in short_forms(name, "article"):
        if short_source == Source.STEM:
            yield form, Source.STEM
        if short_source == Source.EDITION:
            yield form, Source.EDITION
        yield _loose(form), short_source


def _names(
    title: str, redirect: bool, opening: list[str], readings: list[str], analyser: Language
) -> Iterator[Name]:
    name, source = bare(title), Source.REDIRECT if redirect else Source.TITLE
    if name != title:
        yield title, source
    yield from spellings(name, source if name == title else Source.BARE)
    if not redirect:
        numbered = any(short == Source.EDITION for short, _ in short_forms(name, "article"))
        for form, cut in _cut_forms(name, analyser):
            yield form, cut
            if cut == Source.TAIL:  # 知事選挙 is also written 知事選.
                yield _loose(form), cut
                if numbered and len(form) >= _SHORTEST_EVENT:
                    yield _loose(form), Source.EDITION
        for other in opening:
            if other != name:
                yield from spellings(other, Source.OPENING)
        yield from ((_loose(reading), Source.READING) for reading in readings[:2])


def page_names(pages: Path, language_code: str) -> Path:
    """The file of a partition's names, by each page's place in the partition. It is written if it is missing.

    So is the table `series`: each page's year, and the key that its editions go under. Neither needs the
    rest of the dump.
    """
    folder, analyser = pages.parents[1], language(language_code)
    if (out := folder / "page-names" / pages.name).exists():
        return out
    table = pq.read_table(pages, columns=["title", "redirect", "names", "readings", "first_sentence"])
    names: list[Name] = []
    places: list[int] = []
    editions: list[tuple[int, int]] = []
    years = np.zeros(len(table), np.int16)
    columns = (table[column].to_pylist() for column in ("title", "redirect", "names", "readings"))
    for at, (title, redirect, opening, readings) in enumerate(zip(*columns, strict=True)):
        own = dict.fromkeys(_names(title, redirect is not None, opening, readings, analyser))
        names += own
        places += [at] * len(own)
        series = [name for name, source in own if source == Source.EDITION]
        if year := _YEAR.search(title) or (series and _YEAR.search(table["first_sentence"][at].as_py())):
            years[at] = int(year[0])
            editions += [(pair(name_key(name), int(year[0])), at) for name in series]
    bare_titles = pa.array([_loose(bare(title)) for title in table["title"].to_pylist()], pa.string())
    write_table(folder / "series" / out.name, pa.table({"year": years, "key": keys_of(bare_titles)[1]}))
    write_table(out, name_table(names, places, editions))
    return out


def name_table(names: list[Name], rows: list[int], editions: list[tuple[int, int]]) -> pa.Table:
    """Names as a stage's table. `editions` are pairs of a ready key and a row."""
    texts = pa.array([text for text, _ in names], pa.string())
    keys = np.append(keys_of(texts)[1], np.array([key for key, _ in editions], np.int64))
    table = {
        "key": scatter(keys),  # type: ignore[arg-type]
        "row": np.array(rows + [row for _, row in editions], np.int32),
        "sources": np.array([source for _, source in names] + [Source.EDITION] * len(editions), np.uint16),
        "matched": pa.array(
            [t if s & MATCHED else None for t, s in names] + [None] * len(editions), pa.string()
        ),
    }
    return pa.table(table).filter(keys != 0)


def link_table(links: list[tuple[str, int, int]]) -> pa.Table:
    """Rows of a name, an article and a count of links as the same table, with one more column."""
    texts = pa.array([text for text, _, _ in links], pa.string())
    keys = keys_of(texts)[1]
    rows, counts = (np.array([link[column] for link in links], np.int32) for column in (1, 2))
    return pa.table(
        {
            "key": scatter(keys),  # type: ignore[arg-type]
            "row": rows,
            "sources": np.zeros(len(rows), np.uint16),
            "matched": texts,
            "count": counts,
        }
    ).filter(keys != 0)
