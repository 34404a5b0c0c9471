"""A MediaWiki XML dump: its site, its partitions, and the pages of each."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from enelink.errors import EnelinkError
from enelink.wiki.compression import CHUNK, chunks, compression_of, cut_short, tail

ARTICLE, FILE, TEMPLATE, CATEGORY = 0, 6, 10, 14
PARTITION_BYTES = 100 * CHUNK
BATCH_BYTES = 4 * CHUNK
# MediaWiki stores at most 2 MiB of wikitext a page.
MAX_PAGE_BYTES = 8 * CHUNK
_BZ2_RATIO = 4
_PAGE, _END = b"<page>", b"</mediawiki>"


@dataclass(frozen=True)
class Site:
    """The wiki that a dump is of. `namespaces` pairs each local name with its number."""

    dbname: str
    language: str
    article_url: str
    namespaces: tuple[tuple[str, int], ...]
    capitalises: bool = True


@dataclass(frozen=True)
class Partition:
    """The pages that begin in `size` bytes of a file, from byte `start`."""

    site: Site
    path: Path
    start: int
    size: int


class Page(NamedTuple):
    """An article, a category page or a redirect, with its newest wikitext in UTF-8."""

    page_id: int
    namespace: int
    title: str
    redirect: str | None
    wikitext: bytes


def read_site(path: Path) -> Site:
    """The site that a dump's header describes."""
    root = _parse(_header(path) + _END, path)
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname
    dbname = root.findtext("siteinfo/dbname") or ""
    base, slash, _ = (root.findtext("siteinfo/base") or "").partition("/wiki/")
    language = root.get("{http://www.w3.org/XML/1998/namespace}lang") or dbname.removesuffix("wiki")
    if not language:
        raise EnelinkError(f"{path} does not say which wiki it is of: it has no xml:lang and no <dbname>")
    try:
        namespaces = tuple((n.text, int(n.get("key", ""))) for n in root.iter("namespace") if n.text)
    except ValueError as error:
        raise EnelinkError(f"{path} is corrupt: a <namespace> has no number as its key") from error
    return Site(
        dbname=dbname or f"{language}wiki",
        language=language,
        article_url=base + slash if slash else f"https://{language}.wikipedia.org/wiki/",
        namespaces=namespaces,
        capitalises=root.findtext("siteinfo/case") != "case-sensitive",
    )


def partition(paths: Iterable[Path], *, xml_bytes: int = PARTITION_BYTES) -> list[Partition]:
    """Split the files of one wiki into parts of about `xml_bytes` of XML that can be read apart.

    Only the two ends of each file are read, which shows whether it is a dump and is whole. A gz
    file makes one partition, and is found to be cut short only when that is read.
    """
    partitions: list[Partition] = []
    for path in map(Path, paths):
        site = read_site(path)
        if partitions and site.dbname != (first := partitions[0]).site.dbname:
            raise EnelinkError(
                f"{path} is of {site.dbname} but {first.path} is of {first.site.dbname}: give only one wiki"
            )
        if (ending := tail(path)) is not None and not ending.rstrip().endswith(_END):
            raise cut_short(path)
        size, compression = path.stat().st_size, compression_of(path)
        count = math.ceil(size * {"bz2": _BZ2_RATIO, "gz": 0, "none": 1}[compression] / xml_bytes) or 1
        unit = CHUNK if compression == "none" else 1
        starts = sorted({size * number // count // unit * unit for number in range(count)})
        partitions += [Partition(site, path, start, end - start) for start, end in pairwise([*starts, size])]
    return partitions


def partitions_in(bz2_bytes: int) -> int:
    """How many partitions a bz2 file of this size makes."""
    return math.ceil(bz2_bytes * _BZ2_RATIO / PARTITION_BYTES)


def first_page(path: Path) -> bytes:
    """The title, namespace and id of a file's first page as they are written, which tell a copy of it."""
    head = b""
    for _, data in chunks(path):
        head += data
        opening, end, _ = head.partition(_PAGE)[2].partition(b"</id>")
        if end or len(head) >= CHUNK:
            return b"".join(opening.split()) if end else b""
    return b""


def packed_bytes(partitions: Iterable[Partition]) -> float:
    """The size of some partitions, with plain XML counted as if it were compressed."""
    return sum(part.size / (_BZ2_RATIO if compression_of(part.path) == "none" else 1) for part in partitions)


def read_pages(part: Partition) -> Iterator[list[Page]]:
    """A partition's articles, categories and their redirects, and its template redirects, in dump order."""
    for batch in _batches(part):
        if len(batch) > MAX_PAGE_BYTES and len(largest := max(batch.split(_PAGE), key=len)) > MAX_PAGE_BYTES:
            raise _too_large(part.path, largest)
        pages = (
            _page(element, part.path) for element in _parse(b"".join((b"<p>", batch, b"</p>")), part.path)
        )
        yield [
            page
            for page in pages
            if page.namespace in (ARTICLE, CATEGORY) or (page.namespace == TEMPLATE and page.redirect)
        ]


def _header(path: Path) -> bytes:
    if path.is_dir():
        raise EnelinkError(f"{path} is a folder: give the dump files in it")
    head = b""
    for _, data in chunks(path):
        head += data
        if _PAGE in head or len(head) >= CHUNK:
            break
    header, *rest = head.replace(_END, _PAGE).split(_PAGE, 1)
    if not head.strip():
        raise EnelinkError(f"{path} is empty")
    if b"<mediawiki" not in header:
        raise EnelinkError(f"{path} is not a MediaWiki XML dump (plain, gz or bz2, in UTF-8)")
    if b"<!DOCTYPE" in header:
        raise EnelinkError(f"{path} has a DOCTYPE, which no dump has: its XML entities are refused")
    if not rest:
        raise cut_short(path)
    return header


def _batches(part: Partition) -> Iterator[bytearray]:
    """Runs of whole <page> elements. The last one is followed into the next partition's bytes."""
    pending = bytearray()
    owned = 0  # How much of `pending` is from this partition's bytes.
    for place, data in chunks(part.path, part.start):
        pending += data
        if place < part.start + part.size:
            owned = len(pending)
        elif (end := pending.find(_PAGE, owned)) >= 0:
            yield _from_first_page(pending[:end])
            return
        if len(pending) >= BATCH_BYTES:
            end = max(0, pending.rfind(_PAGE, 0, owned))
            if len(pending) - end > MAX_PAGE_BYTES + CHUNK:
                raise _too_large(part.path, pending[end : end + 1000])
            if end:
                yield _from_first_page(pending[:end])
                del pending[:end]
                owned -= end
    pending = pending.rstrip()
    if pending.find(_PAGE) >= 0 and not pending.endswith(_END):
        raise cut_short(part.path)
    yield _from_first_page(pending[: -len(_END)])


def _from_first_page(xml: bytearray) -> bytearray:
    start = xml.find(_PAGE)
    return xml[start:] if start >= 0 else bytearray()


def _too_large(path: Path, opening: bytes | bytearray) -> EnelinkError:
    title = opening.partition(b"<title>")[2].partition(b"</title>")[0].decode(errors="replace")
    page = f"the page {title}" if title else "a page"
    return EnelinkError(f"{path}: {page} is over the limit of {MAX_PAGE_BYTES // CHUNK} MiB of XML a page")


def _parse(xml: bytes, path: Path) -> etree._Element:
    # Pages are parsed apart from the header, so they can never use an entity that it declares.
    parser = etree.XMLParser(resolve_entities=False, remove_blank_text=True, remove_comments=True)
    try:
        return etree.fromstring(xml, parser)
    except etree.XMLSyntaxError as error:
        before = b"\n".join(xml.split(b"\n", error.lineno or 0)[: error.lineno])
        _, found, rest = before.rpartition(b"<title>")
        near = f" near the page {rest[:255].partition(b'<')[0].decode(errors='replace')}" if found else ""
        raise EnelinkError(f"{path} is corrupt: its XML is not well formed{near}") from error


def _age_order(revision: etree._Element) -> tuple[str, str]:
    """A history is not always in order, and imported revisions have later ids than their dates suggest."""
    return revision.findtext("timestamp") or "", (revision.findtext("id") or "").zfill(20)


def _page(element: etree._Element, path: Path) -> Page:
    fields = {child.tag: child for child in element}
    try:
        title, redirect = fields["title"].text or "", fields.get("redirect")
        page_id, namespace = int(fields["id"].text or ""), int(fields["ns"].text or "")
        if not title or not 0 <= page_id < 1 << 63:
            raise ValueError
    except (KeyError, ValueError) as error:
        name = element.findtext("title") or "without a title"
        raise EnelinkError(
            f"{path} is corrupt: the page {name} lacks a proper <title>, <ns> or <id>"
        ) from error
    text = b""
    if namespace in (ARTICLE, CATEGORY) and "revision" in fields:
        revisions = element.findall("revision")
        newest = max(reversed(revisions), key=_age_order) if len(revisions) > 1 else revisions[0]
        for slot in newest.iterchildren("text"):
            text = etree.tostring(slot, method="text", encoding="utf-8", with_tail=False)
    return Page(page_id, namespace, title, None if redirect is None else redirect.get("title", ""), text)
