import bz2
import gzip
import os
import random

import pytest
from commands import contents, refusal, succeeds
from dumps import FOOTER, header, page_xml, write_dump
from mirror import page_props_dump

NOISE = random.Random(0)
PAGES = [page_xml(number, f"頁{number}", NOISE.randbytes(200).hex()) for number in range(1, 300)]
XML = (header() + "".join(PAGES) + FOOTER).encode()
STREAMS = [bz2.compress(text.encode()) for text in (header(), *PAGES, FOOTER)]


def flipped(data):
    middle = len(data) // 2
    return data[:middle] + bytes(255 - byte for byte in data[middle : middle + 8]) + data[middle + 8 :]


BAD_DUMPS = {
    "empty": (b"", "is empty"),
    "empty bz2": (bz2.compress(b""), "is empty"),
    "empty gz": (gzip.compress(b""), "is empty"),
    "cut": (XML[:-5000], "cut short"),
    "cut bz2": (bz2.compress(XML)[:-5000], "cut short"),
    "cut between streams": (b"".join(STREAMS[:-9]), "cut short"),
    "cut gz": (gzip.compress(XML)[:-5000], "cut short"),
    "flipped": (flipped(XML), "corrupt"),
    "flipped bz2": (flipped(b"".join(STREAMS)), "corrupt"),
    "flipped gz": (flipped(gzip.compress(XML)), "corrupt"),
    "noise": (NOISE.randbytes(5000), "not a MediaWiki XML dump"),
    "error page": (b"<html><body>404 Not Found</body></html>", "not a MediaWiki XML dump"),
    "index": (bz2.compress(b"600:1:A\n600:2:B\n"), "not a MediaWiki XML dump"),
    "entities": (b'<!DOCTYPE m [<!ENTITY a "aa">]>' + XML, "DOCTYPE"),
    "no pages": ((header() + FOOTER).encode(), "nothing to learn from"),
    "only redirects": (
        (
            header() + page_xml(1, "甲", "#REDIRECT [[乙]]") + page_xml(2, "乙", "#REDIRECT [[甲]]") + FOOTER
        ).encode(),
        "nothing to learn from",
    ),
    "only categories": (
        (header() + page_xml(1, "Category:国", "国") + FOOTER).encode(),
        "nothing to learn from",
    ),
}


@pytest.mark.parametrize("kind", BAD_DUMPS)
def test_a_bad_dump_gets_one_message_and_leaves_the_earlier_knowledge_base(kind, earlier, kb_path, tmp_path):
    data, cause = BAD_DUMPS[kind]
    (dump := tmp_path / "dump").write_bytes(data)
    message = refusal("build", dump, "--out", earlier)
    assert str(dump) in message and cause in message
    assert contents(earlier) == contents(kb_path)
    assert not (tmp_path / ".kb.build").exists()


def test_a_worker_that_meets_a_corrupt_part_gives_the_same_message(japanese, tmp_path):
    (dump := tmp_path / "dump").write_bytes(flipped(XML))
    message = refusal(*japanese.command, dump, "--workers", 2, "--out", tmp_path / "kb")
    assert f"{dump} is corrupt" in message
    assert not (tmp_path / "kb").exists() and not (tmp_path / ".kb.build").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("jawiki-truncated.xml.bz2", "cut short"),
        ("enwiki-head.xml.bz2", "cut short"),
        ("rmwiki-20240301-page_props.sql.gz", "not a MediaWiki XML dump"),
        ("aawiki-20260101-categorylinks.sql.gz", "not a MediaWiki XML dump"),
    ],
)
def test_real_files_that_are_not_whole_dumps(shared_data, tmp_path, name, cause):
    message = refusal("build", shared_data / "formats" / name, "--out", tmp_path / "kb")
    assert name in message and cause in message
    assert not any(tmp_path.iterdir())


def test_paths_that_are_not_dump_files(tmp_path, small_dump, esperanto_dump):
    out = ["--out", tmp_path / "kb"]
    os.mkfifo(tmp_path / "pipe")
    assert "absent: there is no such file" in refusal("build", tmp_path / "absent", *out)
    assert "is a folder" in refusal("build", tmp_path, *out)
    assert "pipe is a pipe" in refusal("build", tmp_path / "pipe", *out)
    assert "only one wiki" in refusal("build", small_dump, esperanto_dump, *out)


@pytest.mark.parametrize("held", ["notes.txt", "manifest.json", "arrays-1.bin notes.txt", ".git"])
def test_out_never_takes_a_folder_of_other_files(small_dump, tmp_path, held):
    for name in held.split():
        (tmp_path / name).write_text("{}")
    before = contents(tmp_path)
    assert "is not a knowledge base" in refusal("build", small_dump, "--out", tmp_path)
    assert contents(tmp_path) == before


def test_out_never_takes_a_file(small_dump, tmp_path):
    (file := tmp_path / "notes").write_text("mine")
    assert "is not a knowledge base" in refusal("build", small_dump, "--out", file)
    assert str(file) in refusal("build", small_dump, "--out", file / "kb")
    assert file.read_text() == "mine"


def test_a_rebuild_mends_a_damaged_knowledge_base_and_keeps_other_files(esperanto, earlier):
    (earlier / "manifest.json").write_text('{"format": "enelink-knowledge-base", "form')
    (earlier / "notes.txt").write_text("mine")
    succeeds(*esperanto.command, "--workers", 1, "--out", earlier)
    assert contents(earlier) == contents(esperanto.folder) | {"notes.txt": hash(b"mine")}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--method", "neural"], "unknown typing method"),
        (["--without", "T3"], "no feature group 'T3'"),
        (["--seeds", "absent.tsv"], "no such file"),
        (["--seeds", "empty.tsv"], "empty.tsv"),
        (["--corpus", "plain.jsonl"], "nothing to learn from"),
        (["--dbpedia", "empty.tsv"], "joined through langlinks"),
        (["--date", "20260101"], "take no DUMP"),
    ],
)
def test_bad_options_are_refused_before_any_work(small_dump, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.tsv").write_text("title\ttype\n")
    (tmp_path / "plain.jsonl").write_text('{"text": "no mentions"}\n')
    assert cause in refusal("build", small_dump, *options, "--out", "new/kb")
    assert not (tmp_path / "new").exists()


def test_another_language_without_seeds_is_refused_before_any_work(esperanto_dump, tmp_path):
    assert "--seeds" in refusal("build", esperanto_dump, "--out", tmp_path / "new" / "kb")
    assert not (tmp_path / "new").exists()


def test_seeds_that_match_no_title(seeds, tmp_path):
    dump = write_dump(tmp_path / "eo.xml", {"Pomo": "Pomo estas frukto."}, language="eo")
    message = refusal("build", dump, "--seeds", seeds, "--out", tmp_path / "kb")
    assert str(seeds) in message and "nothing to learn from" in message
    assert not (tmp_path / ".kb.build").exists()


@pytest.mark.parametrize(
    ("table", "cause"),
    [(page_props_dump({1: 2})[:-20], "cut short"), (XML, "not an SQL")],
    ids=["cut", "xml"],
)
def test_a_bad_table_is_found_before_the_dump_is_read(tmp_path, table, cause):
    (dump := tmp_path / "dump").write_bytes(flipped(XML))
    (props := tmp_path / "props").write_bytes(table)
    message = refusal("build", dump, "--page-props", props, "--out", tmp_path / "kb")
    assert str(props) in message and cause in message
