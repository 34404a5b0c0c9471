"""A dump's paragraphs as a corpus: each link is a mention, with the type of the page that it leads to."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from enelink.classify.priors import INDIVIDUAL
from enelink.corpus.annotated import Annotated
from enelink.corpus.documents import Document, Mention
from enelink.ene.hierarchy import CLASSES, LEAVES, leaves_under
from enelink.errors import EnelinkError
from enelink.kb.catalogue import Catalogue
from enelink.kb.store import Stored
from enelink.linking.candidates.variants import bare
from enelink.text.keys import fold
from enelink.text.language import language
from enelink.wiki import parts
from enelink.wiki.dump import partition
from enelink.wiki.tables import scan_partition

_CACHED_TITLES = 1 << 17
_CONTEXT = 20  # Characters on each side of a repeat that are analysed with it.
# Parts of speech, by their beginnings: those of a name, and those that join a name into a longer one.
_PROPER = ("名詞-固有名詞", "capitalised")
_COMPOUNDING = ("名詞", "接頭辞", "接尾辞", "capitalised", "number")
# A work's title shorter than this is as often a plain word, so its repeats must stand in quotes.
_DISTINCTIVE_TITLE = 5
_WORKS = frozenset((*leaves_under("Art"), *leaves_under("Printing")))
_OPENING_QUOTES = ("『", "「", '"', "“")
_NAMES = frozenset(leaves_under("Name"))


class _Page(NamedTuple):
    """What a title leads to. `mention` has all but a span."""

    article: int
    mention: Mention


class Extractor:
    """Turns scanned articles into documents, with one knowledge base."""

    def __init__(self, stored: Stored, min_confidence: float) -> None:
        self._catalogue = Catalogue(stored.arrays, stored.manifest["article_url"])
        self._analyser = language(stored.manifest["language"])
        self._min_confidence = min_confidence
        self._page = lru_cache(_CACHED_TITLES)(self._look_up)

    def _look_up(self, written: str) -> _Page | None:
        """A redirect of another type than its target, as a singer's to their band, has no article."""
        if (row := self._catalogue.row_of(written)) is None:
            return None
        pages = self._catalogue.pages
        article, confidence = pages["target"].item(row), round(pages["confidence"].item(row, 0), 4)
        type_, article_type = (CLASSES[pages["types"][it, 0]] for it in (row, article))
        same = type_ == article_type
        title, page_id, qid, url = self._catalogue.identify(article) if same else (None, None, None, None)
        return _Page(article, Mention(0, 0, "", type_, title, page_id, qid, url, confidence))

    def _is_kept(self, mention: Mention) -> bool:
        return mention.type in LEAVES and (mention.confidence or 0) >= self._min_confidence

    def _is_whole_name(self, anchor: str, target: str, page: _Page) -> bool:
        if fold(anchor) == fold(bare(target)):
            return True
        named = self._page(anchor)
        return named is not None and named.article == page.article

    def _could_name(self, anchor: str, target: str, type_: str | None) -> bool:
        """Editors also link a named thing by a description, such as 同名の映画, which is no mention."""
        if type_ not in INDIVIDUAL or (len(anchor) > 1 and fold(target).startswith(fold(anchor))):
            return True
        return any(word.pos.startswith(_PROPER) for word in self._analyser.words(anchor))

    def _stands_alone(self, text: str, start: int, end: int, type_: str | None, linked: set[int]) -> bool:
        """Whether a span is whole words, and no part of a longer name. `linked` has the edges of links."""
        if (
            type_ in _WORKS
            and end - start < _DISTINCTIVE_TITLE
            and text[start - 1 : start] not in _OPENING_QUOTES
        ):
            return False
        first = max(0, start - _CONTEXT)
        ends, tags = self._analyser.segment(text[first : end + _CONTEXT])
        bounds = [first, *(first + at for at in ends)]
        if start not in bounds or end not in bounds:
            return False
        joins = [self._analyser.tags[tag].startswith(_COMPOUNDING) for tag in tags] + [False]
        before = joins[bounds.index(start) - 1] and start not in linked
        # What follows a person's name is a title, such as 選手.
        after = joins[bounds.index(end)] and end not in linked and type_ != "Person"
        return not (before or after)

    def _links_and_names(
        self, page: dict[str, Any]
    ) -> tuple[list[tuple[int, int, Mention | None]], dict[str, Mention]]:
        """Every link in the text, with its mention if it is one; and the names whose repeats are mentions."""
        links: list[tuple[int, int, Mention | None]] = []
        meanings: dict[str, set[Mention | None]] = defaultdict(set)
        if subject := self._page(page["title"]):
            for name in _spellings(bare(page["title"]), page["text"]):
                meanings[name].add(subject.mention)
        for link in page["links"]:
            anchor, target, mention = link["anchor"], link["target"], None
            found = self._page(target)
            if found and self._is_whole_name(anchor, target, found):
                meanings[anchor].add(mention := found.mention)
            elif found and self._could_name(anchor, target, found.mention.type):
                mention = found.mention
            if 0 <= link["start"] < link["end"]:
                links.append((link["start"], link["end"], mention))
        # A name that the article uses for two things is filled in for neither.
        names = {name: mention for name, (mention, *others) in meanings.items() if mention and not others}
        return links, {name: it for name, it in names.items() if len(name) > 1 and it.type in _NAMES}

    def paragraphs(self, page: dict[str, Any]) -> Iterator[Document]:
        """The paragraphs with a mention, of a row of the table `wiki.tables.TEXTS`."""
        text, (spans, names) = page["text"], self._links_and_names(page)
        taken, edges = bytearray(len(text)), {edge for span in spans for edge in span[:2]}
        for start, end, _ in spans:
            taken[start:end] = b"\1" * (end - start)
        for name in sorted(names, key=len, reverse=True):
            start = -1
            while (start := text.find(name, start + 1)) >= 0:
                end = start + len(name)
                if not any(taken[start:end]) and self._stands_alone(
                    text, start, end, names[name].type, edges
                ):
                    taken[start:end] = b"\1" * len(name)
                    spans.append((start, end, names[name]))
        kept = sorted((start, end, it) for start, end, it in spans if it and self._is_kept(it))
        for number, line in enumerate(re.finditer(r"[^\n]+", text), 1):
            first, last = line.span()
            mentions = [
                mention._replace(start=start - first, end=end - first, text=text[start:end])
                for start, end, mention in kept[bisect_left(kept, (first,)) : bisect_left(kept, (last,))]
            ]
            if mentions:
                yield Document(line[0], mentions, f"{page['page_id']}-{number}", {"article": page["title"]})


def _spellings(name: str, text: str) -> Iterable[str]:
    """A subject's name, and the form that its article opens with: 山田 太郎 for 山田太郎."""
    opening = re.match(r"\W?(" + " ?".join(map(re.escape, name)) + ")", text, re.IGNORECASE)
    return {name, opening[1]} if opening else {name}


def extract(dumps: Sequence[Path], stored: Stored, min_confidence: float) -> Iterator[Annotated]:
    """The typed and linked paragraphs of some of a dump's files, in order and in constant memory."""
    if not 0 <= min_confidence <= 1:
        raise EnelinkError(f"the minimum confidence is from 0 to 1, not {min_confidence}")
    dumps = list(dict.fromkeys(dumps))
    partitions = partition(dumps)
    parts.check_first_pages(dumps)
    if (wiki := partitions[0].site.dbname) != stored.manifest["wiki"]:
        raise EnelinkError(f"{dumps[0]} is of {wiki}, but the knowledge base is of {stored.manifest['wiki']}")
    extractor = Extractor(stored, min_confidence)
    return (
        Annotated(document, part.path)
        for part in partitions
        for batch in scan_partition(part, text_share=1.0)
        for page in batch.texts.to_pylist()
        for document in extractor.paragraphs(page)
    )
