import bz2
import gzip
import io
import pickle
import random
from itertools import chain, pairwise, permutations

import numpy as np
import pytest
from dumps import FOOTER, header, page_xml, write_dump
from hypothesis import given
from hypothesis import strategies as st

from enelink.errors import EnelinkError
from enelink.wiki import bzip2, dump
from enelink.wiki.dump import MAX_PAGE_BYTES, Page, Partition, partition, read_pages, read_site
from enelink.wiki.tables import scan_partition

CHANCE = random.Random(0)
# Some pages are longer than a bz2 block of the smallest kind, so that a block can hold no page's start.
PAGES = {
    f"頁{number}": CHANCE.randbytes(CHANCE.choice([20, 300, 3000]) if number % 90 else 130_000).hex()
    + "<page>"
    for number in range(500)
}
XML = "".join([header(), *(page_xml(n, *page) for n, page in enumerate(PAGES.items(), 1)), FOOTER]).encode()
SMALL = (header() + page_xml(1, "日本", "東アジアの国。") + FOOTER).encode()


def read(*paths, **options):
    return [page for part in partition(paths, **options) for pages in read_pages(part) for page in pages]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dumps")
    (folder / "single.bz2").write_bytes(bz2.compress(XML, 1))
    for name in ("plain.xml", "multi.bz2", "dump.gz"):
        write_dump(folder / name, PAGES)
    return folder


@pytest.mark.parametrize("name", ["plain.xml", "multi.bz2", "single.bz2", "dump.gz"])
@pytest.mark.parametrize("xml_bytes", [10**9, 1_000_000, 250_000])
def test_each_page_is_read_once_however_a_file_is_split(files, name, xml_bytes, monkeypatch):
    monkeypatch.setattr(dump, "BATCH_BYTES", 200_000)
    parts = pickle.loads(pickle.dumps(partition([files / name], xml_bytes=xml_bytes)))
    assert (len(parts) > 1) == (name != "dump.gz" and xml_bytes < len(XML))
    assert sum(part.size for part in parts) == (files / name).stat().st_size
    pages = chain.from_iterable(chain.from_iterable(map(read_pages, parts)))
    assert [(page.title, page.wikitext.decode()) for page in pages] == list(PAGES.items())


def test_a_bz2_file_splits_at_any_byte_even_within_a_tag(tmp_path):
    xml = (header() + page_xml(1, "甲", "一") + page_xml(2, "乙", "二") + FOOTER).encode()
    cuts = [0, xml.index(b"<page>") + 3, xml.rindex(b"<page>"), xml.rindex(b"<page>") + 5, len(xml) - 5, None]
    path = tmp_path / "dump.bz2"
    path.write_bytes(b"".join(bz2.compress(xml[cuts[n] : cuts[n + 1]]) for n in range(5)) + bz2.compress(b""))
    site, size = read_site(path), path.stat().st_size
    for border in range(1, size, 3):
        parts = [Partition(site, path, 0, border), Partition(site, path, border, size - border)]
        assert [page.title for part in parts for pages in read_pages(part) for page in pages] == ["甲", "乙"]


@given(st.lists(st.binary(max_size=300), min_size=1, max_size=5))
def test_blocks_decompress_to_what_was_compressed(tmp_path_factory, streams):
    path = tmp_path_factory.getbasetemp() / "streams.bz2"
    path.write_bytes(b"".join(map(bz2.compress, streams)))
    with path.open("rb") as file:
        assert [block for _, block in bzip2.blocks(file, 0)] == list(filter(None, streams))


def test_blocks_go_on_from_one_window_to_the_next(files, monkeypatch):
    monkeypatch.setattr(bzip2, "_WINDOW", 150_001)
    with (files / "single.bz2").open("rb") as file:
        assert b"".join(block for _, block in bzip2.blocks(file, 0)) == XML


def spelling(mark):
    """Data whose block holds a mark, in the bitmap of the bytes that it uses."""
    used = [0x40 + bit for bit in range(48) if mark >> 47 - bit & 1]
    return bytes(used) * 20


@pytest.mark.parametrize("mark", [bzip2.BLOCK_MARK, bzip2.END_MARK], ids=["block", "end"])
def test_a_mark_inside_compressed_data_is_passed_over(mark, capfd):
    streams = [b"first", spelling(mark), b"between", spelling(mark)]
    data = b"".join(map(bz2.compress, streams))
    assert len(bzip2._find_marks(np.frombuffer(data, np.uint8))) == 2 * len(streams) + 2
    whole = list(bzip2.blocks(io.BytesIO(data), 0))
    assert [block for _, block in whole] == streams
    for start in range(1, len(data)):
        assert list(bzip2.blocks(io.BytesIO(data), start)) == [it for it in whole if it[0] >= start]
    assert bzip2.last_blocks(io.BytesIO(data)).endswith(streams[-1])
    assert capfd.readouterr().err == ""


def test_a_file_splits_just_after_the_first_bits_of_a_block():
    data = bz2.compress(XML, 1)
    places = [place for place, _ in bzip2.blocks(io.BytesIO(data), 0)]
    for place, following in pairwise(places):
        assert next(bzip2.blocks(io.BytesIO(data), place + 1))[0] == following


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_history_gives_its_newest_revision(tmp_path, order):
    history = [(900, "2004", "輸入"), (99, "2024", "旧"), (100, "2024", "新")]
    revision = "<revision><id>{}</id><timestamp>{}-01-01T00:00:00Z</timestamp><text>{}</text></revision>"
    revisions = "".join(revision.format(*history[at]) for at in order)
    (path := tmp_path / "dump.xml").write_text(
        f"{header()}<page><title>甲</title><ns>0</ns><id>1</id>{revisions}</page>{FOOTER}", "utf-8"
    )
    assert read(path)[0].wikitext.decode() == "新"


def test_a_damaged_bit_never_changes_the_pages_unnoticed(tmp_path, capfd):
    path = write_dump(tmp_path / "dump.bz2", {f"頁{number}": "本文" for number in range(210)})
    good, pages, refused = path.read_bytes(), read(path), 0
    for place in range(0, len(good), 7):
        path.write_bytes(good[:place] + bytes([good[place] ^ 1 << place % 8]) + good[place + 1 :])
        try:
            assert read(path, xml_bytes=2 * len(good)) == pages
        except EnelinkError:
            refused += 1
    assert refused > 0.8 * len(good) / 7
    assert capfd.readouterr().err == ""


def test_site(files):
    site = read_site(files / "multi.bz2")
    assert (site.dbname, site.language, site.article_url) == (
        "jawiki",
        "ja",
        "https://ja.wikipedia.org/wiki/",
    )
    assert ("ファイル", 6) in site.namespaces


def test_schema_0_11_with_slots_deleted_text_and_history(tmp_path):
    slot = "<content><role>extra</role><text>別</text></content>"
    pages = [
        f"<title>甲</title><ns>0</ns><id>1</id><revision><id>9</id><text>本文</text>{slot}</revision>",
        '<title>乙</title><ns>0</ns><id>2</id><revision><text deleted="deleted" /></revision>',
        "<title>ノート:甲</title><ns>1</ns><id>3</id><revision><text>話</text></revision>",
        "<title>丙</title><ns>0</ns><id>4</id><revision><text>旧</text></revision><revision><text>新</text></revision>",
    ]
    path = tmp_path / "dump.xml"
    path.write_text(
        header(schema="0.11") + "".join(f"<page>{page}</page>" for page in pages) + FOOTER, "utf-8"
    )
    assert read(path) == [
        Page(1, 0, "甲", None, "本文".encode()),
        Page(2, 0, "乙", None, b""),
        Page(4, 0, "丙", None, "新".encode()),
    ]


@pytest.mark.parametrize(
    "contents",
    [
        b"\xef\xbb\xbf" + SMALL,
        b'<?xml version="1.0" encoding="UTF-8"?>\n' + SMALL.replace(b"\n", b"\r\n") + b"\r\n",
        SMALL.replace(b"\n", b""),
        gzip.compress(SMALL),
    ],
    ids=["BOM", "declaration and CRLF", "one line", "gz"],
)
def test_reads_a_file_however_it_was_saved_or_named(tmp_path, contents):
    (tmp_path / "dump.xml.bz2").write_bytes(contents)
    assert read(tmp_path / "dump.xml.bz2") == [Page(1, 0, "日本", None, "東アジアの国。".encode())]


def test_a_dump_may_have_no_pages(tmp_path):
    assert read(write_dump(tmp_path / "dump.xml.bz2", {})) == []


@pytest.mark.parametrize("name", ["plain.xml", "multi.bz2", "single.bz2", "dump.gz"])
@pytest.mark.parametrize("keep", [8, 100, 700_000, -3])
def test_a_file_cut_short_is_noticed_before_its_pages_are_read_unless_it_is_gz(files, tmp_path, name, keep):
    path = tmp_path / name
    path.write_bytes(
        (files / name).read_bytes()[: max(keep, 12) if name == "plain.xml" and keep > 0 else keep]
    )
    with pytest.raises(EnelinkError, match=f"{name} is cut short"):
        read(path) if name == "dump.gz" else partition([path])


@pytest.mark.parametrize("compress", [bz2.compress, gzip.compress])
def test_whole_streams_without_the_footer_are_cut_short(tmp_path, compress):
    (tmp_path / "dump").write_bytes(compress(SMALL.removesuffix(FOOTER.encode())))
    with pytest.raises(EnelinkError, match="cut short"):
        read(tmp_path / "dump")


BOMB = '<!DOCTYPE m [<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "is empty"),
        (bz2.compress(b""), "is empty"),
        (b"<html><body>403 Forbidden</body></html>", "is not a MediaWiki XML dump"),
        (SMALL.decode().encode("utf-16"), "is not a MediaWiki XML dump"),
        (SMALL.replace(b"</title>", b"</titel>"), "not well formed near the page 日本"),
        (SMALL.replace("国".encode(), b"\xff"), "not well formed"),
        (SMALL.replace(b"<id>1<", b"<id>one<"), "the page 日本 lacks a proper"),
        (gzip.compress(SMALL)[:-8] + bytes(8), "is corrupt"),
        (BOMB.encode() + b"]>" + SMALL.replace("国".encode(), b"&e12;"), "entities are refused"),
    ],
    ids=range(9),
)
def test_bad_files_are_named_with_the_cause(tmp_path, contents, message):
    (tmp_path / "bad").write_bytes(contents)
    with pytest.raises(EnelinkError, match=f"bad.*{message}"):
        read(tmp_path / "bad")


@pytest.mark.parametrize("size", [MAX_PAGE_BYTES, 3 * MAX_PAGE_BYTES])
@pytest.mark.parametrize("suffix", ["xml", "bz2"])
def test_an_oversized_page_is_refused_by_name(tmp_path, size, suffix):
    path = write_dump(tmp_path / f"dump.{suffix}", {"前": "", "巨大": "a" * size, "後": ""})
    with pytest.raises(EnelinkError, match="the page 巨大 is over the limit of 8 MiB"):
        read(path)


def test_parts_are_read_in_the_order_given_and_must_be_of_one_wiki(tmp_path):
    first, second = write_dump(tmp_path / "b.gz", {"甲": ""}), write_dump(tmp_path / "a.bz2", {"乙": ""})
    assert [page.title for page in read(first, second)] == ["甲", "乙"]
    with pytest.raises(EnelinkError, match="is of enwiki but"):
        partition([first, write_dump(tmp_path / "en.xml", {"Japan": ""}, language="en")])


@pytest.mark.parametrize("name", ["jawiki-truncated.xml.bz2", "enwiki-head.xml.bz2"])
def test_real_broken_downloads(shared_data, name):
    with pytest.raises(EnelinkError, match="cut short"):
        partition([shared_data / "formats" / name])


@pytest.mark.parametrize(
    ("name", "opener"),
    [("aawiki-20260101-pages-meta-current.xml.bz2", bz2.open), ("ltgwiki-pages-articles.xml.gz", gzip.open)],
)
def test_real_dumps_of_other_wikis(shared_data, name, opener):
    path = shared_data / "formats" / name
    with opener(path) as file:
        xml = file.read()
    batches = [batch for part in partition([path]) for batch in scan_partition(part, 1.0)]
    categories = [row for batch in batches for row in batch.categories.to_pylist()]
    assert sum(batch.pages.num_rows for batch in batches) == xml.count(b"<ns>0</ns>")
    assert len(categories) == xml.count(b"<ns>14</ns>")
    # Parents are written with the wiki's own name for the namespace.
    assert {parent for row in categories for parent in row["categories"]} & {
        row["title"] for row in categories
    }
