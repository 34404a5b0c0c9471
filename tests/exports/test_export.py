"""Choosing entries, formats and destinations."""

import io
import json
import os
import pty
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from listed_kb import ListedKb

from enelink.api import load
from enelink.ene.hierarchy import leaves_under
from enelink.errors import EnelinkError
from enelink.exports import FORMATS, attribution, export
from enelink.kb.locations import STARTER

COMMAND = [Path(sys.executable).with_name("enelink"), "export"]
ONE_SONG = ListedKb([{"title": "となりのトトロ"}])


def entries(kb, **filters):
    count = export(kb, stream := io.BytesIO(), format="jsonl", **filters)
    records = [json.loads(line) for line in stream.getvalue().splitlines()]
    assert count == len(records)
    return records


def test_entries_agree_with_look_ups(kb):
    records = entries(kb, threshold=0, all_classes=True)
    assert len(records) == kb.info["counts"]["articles"] + kb.info["counts"]["redirects"]
    assert all(record.items() <= kb.entity(record["title"])._asdict().items() for record in records)


def test_filters(kb):
    every = entries(kb, threshold=0, all_classes=True)
    named = [record for record in every if record["type"] not in ("Concept", "Ignored")]
    places = [record for record in every if record["type"] in leaves_under("Location")]
    middle = sorted(record["confidence"] for record in named)[len(named) // 2]
    assert 0 < len(places) < len(named) < len(every)
    assert entries(kb, threshold=0) == named
    assert entries(kb, threshold=0, types=["location"]) == places
    assert entries(kb, threshold=middle) == [record for record in named if record["confidence"] >= middle]


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_writes_a_built_knowledge_base_or_nothing(kb, format):
    assert export(kb, stream := io.BytesIO(), format=format) > 10
    assert export(ListedKb([]), empty := io.BytesIO(), format=format) == 0
    assert len(stream.getvalue()) > len(empty.getvalue())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "xlsx"}, "choose one of tsv, csv"),
        ({"types": ["Persn"]}, "did you mean 'Person'"),
        ({"threshold": 50}, "from 0 to 1"),
        ({"threshold": float("nan")}, "from 0 to 1"),
        ({"format": "brat"}, "needs page ids.*enelink build"),
        ({"format": "shinra"}, "needs page ids"),
    ],
)
def test_a_refusal_comes_before_any_output(options, message):
    with pytest.raises(EnelinkError, match=message):
        export(load(STARTER), stream := io.BytesIO(), **options)
    assert not stream.getvalue()


def test_the_suffix_chooses_the_format_unless_one_is_named(tmp_path):
    export(ONE_SONG, tmp_path / "a.PARQUET")
    export(ONE_SONG, str(tmp_path / "b.txt"))
    export(ONE_SONG, tmp_path / "c.csv", format="MeCab")
    assert pq.read_table(tmp_path / "a.PARQUET")["title"].to_pylist() == ["となりのトトロ"]
    assert (tmp_path / "b.txt").read_bytes().startswith(b"title\ttype\t")
    assert (tmp_path / "c.csv").read_text(encoding="utf-8").startswith("となりのトトロ,1288,")


def test_a_stopped_export_leaves_the_old_file(tmp_path):
    class Stopped(ListedKb):
        def dictionary(self, **filters):
            yield from super().dictionary()
            raise KeyboardInterrupt

    out = tmp_path / "old.tsv"
    out.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        export(Stopped([{"title": "となりのトトロ"}]), out)
    assert [(path, path.read_bytes()) for path in tmp_path.iterdir()] == [(out, b"old")]


def test_a_folder_is_not_a_destination(tmp_path):
    with pytest.raises(EnelinkError, match=r"cannot write .*directory"):
        export(ONE_SONG, tmp_path)


def test_links_and_pipes_are_written_through(tmp_path):
    link, pipe = tmp_path / "link", tmp_path / "pipe"
    link.symlink_to("real")
    os.mkfifo(pipe)
    export(ONE_SONG, link)
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        export(ONE_SONG, pipe)
    assert link.is_symlink() and pipe.is_fifo()
    assert received.result() == (tmp_path / "real").read_bytes() != b""


def test_parquet_is_refused_on_a_terminal():
    reader, writer = pty.openpty()
    with open(reader, "rb"), open(writer, "wb") as terminal, pytest.raises(EnelinkError, match="--out"):
        export(ONE_SONG, terminal, format="parquet")


def test_the_starter_claims_no_credit_from_wikipedia():
    assert "model-labelled" in attribution(load(STARTER))


def test_the_command_pipes_entries_and_credits_wikipedia_apart(kb, kb_path):
    options = ["--kb", kb_path, "--format", "parquet", "--types", "Person,Location", "--threshold", "0"]
    done = subprocess.run([*COMMAND, *options], capture_output=True, check=True)
    table = pq.read_table(io.BytesIO(done.stdout)).drop_columns(["reading", "english_title"])
    assert table.to_pylist() == entries(kb, threshold=0, types=["Person", "Location"]) != []
    assert b"CC BY-SA 4.0" in done.stderr


def test_the_help_names_every_format():
    words = subprocess.run([*COMMAND, "--help"], capture_output=True, text=True, check=True).stdout
    assert FORMATS.keys() <= {word.strip(",.") for word in words.split()}
