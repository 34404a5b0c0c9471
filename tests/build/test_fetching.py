import bz2
import shutil
import threading
from types import SimpleNamespace

import pytest
from commands import enelink as run
from commands import refusal, succeeds
from dumps import write_dump
from mirror import Mirror, page_props_dump, sql_dump

import enelink
from enelink.build import fetching, pipeline
from enelink.wiki import releases, tables, transfer

DBPEDIA = (
    "<http://dbpedia.org/resource/Paris> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> "
    "<http://dbpedia.org/ontology/City> .\n"
)


@pytest.fixture
def mirror(esperanto_dump, tmp_path, monkeypatch):
    """It also stands in for the default hosts, so that no test can reach them."""
    for name, value in {"no_proxy": "127.0.0.1", "XDG_CACHE_HOME": tmp_path / "cache"}.items():
        monkeypatch.setenv(name, str(value))
    langlinks = sql_dump("langlinks", ["ll_from", "ll_lang", "ll_title"], ["(1,'en','Paris')"])
    with Mirror() as server:
        monkeypatch.setattr(releases, "WIKIMEDIA", server.url)
        monkeypatch.setattr(releases, "DBPEDIA", server.url)
        server.dump = esperanto_dump.read_bytes()
        props = page_props_dump({1: 90})
        server.add_monthly("20260101", [server.dump], page_props=props, langlinks=langlinks, wiki="eowiki")
        server.files[releases.DBPEDIA_PATH] = bz2.compress(DBPEDIA.encode())
        yield server


@pytest.fixture
def command(mirror, seeds, tmp_path):
    return [
        "build",
        "--mirror",
        mirror.url,
        "--wiki",
        "eowiki",
        "--seeds",
        seeds,
        "--out",
        tmp_path / "out/kb",
    ]


@pytest.fixture
def no_build(monkeypatch):
    """Stops each build as soon as its download is done."""

    def stop(_writer, _workers, incoming, *_):
        list(incoming.arrivals)
        raise KeyboardInterrupt

    monkeypatch.setattr(pipeline, "_run_stages", stop)


def downloads(mirror):
    return [it.path for it in mirror.requests if it.method == "GET" and it.path.endswith((".bz2", ".gz"))]


def test_downloads_the_newest_complete_dump_and_builds_it(mirror, command, tmp_path):
    mirror.add_monthly("20260201", [b"half"], status="in-progress", wiki="eowiki")
    log = succeeds(*command, "--with-dbpedia").stderr
    assert log.startswith("enelink: the dump of 2026-01-01 is ") and "the build needs about" in log
    kb = enelink.load(tmp_path / "out/kb")
    assert kb.entity("Parizo").qid == "Q90"
    assert len(downloads(mirror)) == 4
    assert {path.rpartition("/")[2] for path in downloads(mirror)} < {it["name"] for it in kb.info["sources"]}


def test_a_stopped_build_goes_on_without_downloading_again(mirror, command, no_build):
    assert run(*command).status == 130
    mirror.requests.clear()
    log = run(*command).stderr
    assert "0 bytes is to download" in log and "going on from" in log
    assert downloads(mirror) == []


def test_earlier_dumps_leave_the_cache_but_never_a_folder_of_the_users(mirror, command, tmp_path, no_build):
    cache, own = tmp_path / "cache/enelink/dumps", tmp_path / "own"
    for options in ([], ["--downloads", own]):
        run(*command, *options)
    (cache / "jawiki-20250101-pages.xml.bz2").write_bytes(b"another wiki")
    (cache / "eowiki-20250101-pages.xml.bz2.part").write_bytes(b"abandoned")
    mirror.add_export("2026-04-01", [mirror.dump], wiki="eowiki")
    for options in ([], ["--downloads", own]):
        run(*command, *options)
    newest = {"eowiki-2026-04-01-p1p1.xml.bz2", "eowiki-20260101-page_props.sql.gz"}
    assert {path.name for path in cache.glob("*wiki*")} == newest | {"jawiki-20250101-pages.xml.bz2"}
    assert len(list(own.glob("*wiki*"))) == 3
    run(*command, "--date", "20260101")
    assert {path.name for path in cache.iterdir()} > newest


@pytest.mark.parametrize("same_disk", [True, False])
def test_too_little_disk_for_the_build_stops_the_download(mirror, command, tmp_path, monkeypatch, same_disk):
    with transfer.Client() as client:
        size = releases.plan(client, "eowiki").total_bytes
    other_disk = SimpleNamespace(stat=lambda: SimpleNamespace(st_dev=-1))
    if same_disk:
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=size + 1))
    else:
        monkeypatch.setattr(
            fetching, "_existing", lambda path: other_disk if path.name == "out" else tmp_path
        )
        monkeypatch.setattr(
            shutil, "disk_usage", lambda at: SimpleNamespace(free=1 if at is other_disk else 1e12)
        )
    result = run(*command)
    assert result.status == 1
    assert f"not enough disk space in {tmp_path / ('cache' if same_disk else 'out')}" in result.stderr
    assert downloads(mirror) == []


def test_what_can_be_refused_is_refused_before_any_request(mirror, command, tmp_path):
    assert "not a knowledge base" in refusal(*command, "--out", tmp_path)
    assert "no feature group" in refusal(*command, "--without", "nothing")
    assert "no such file" in refusal(*command, "--page-props", tmp_path / "absent")
    assert "--seeds" in refusal("build", "--mirror", mirror.url, "--wiki", "eowiki")
    assert mirror.requests == []


@pytest.fixture
def late_part(mirror, tmp_path):
    """The path of a part that comes first in the dump and last in the download."""
    small = write_dump(tmp_path / "small.bz2", {"Romo": "Urbo apud [[Parizo]]."}, language="eo", first_id=90)
    parts = [small.read_bytes(), mirror.dump]
    return mirror.add_monthly("20260201", parts, page_props=page_props_dump({1: 90}), wiki="eowiki")[0]


def test_a_part_is_read_while_another_is_still_to_come(
    mirror, command, late_part, seeds, tmp_path, monkeypatch
):
    gate, scan = mirror.gates.setdefault(late_part, threading.Event()), tables.scan_partition
    monkeypatch.setattr(tables, "scan_partition", lambda *it: gate.set() or scan(*it))
    succeeds(*command, "--downloads", tmp_path / "files")
    dumps, (props,) = (sorted((tmp_path / "files").glob(pattern)) for pattern in ("*.bz2", "*.gz"))
    succeeds("build", *dumps, "--page-props", props, "--seeds", seeds, "--out", tmp_path / "local")
    assert enelink.load(tmp_path / "out/kb").info["file"] == enelink.load(tmp_path / "local").info["file"]


def test_a_failed_download_keeps_the_parts_that_were_read(mirror, command, late_part, monkeypatch):
    gate, scan, scanned = mirror.gates.setdefault(late_part, threading.Event()), tables.scan_partition, []
    monkeypatch.setattr(tables, "scan_partition", lambda *it: gate.set() or scanned.append(it) or scan(*it))
    good, mirror.files[late_part] = mirror.files[late_part], bytes(len(mirror.files[late_part]))
    result = run(*command)
    assert result.status == 1 and "checksum" in result.stderr and "the same command goes on" in result.stderr
    mirror.files[late_part] = good
    assert "going on from" in succeeds(*command).stderr
    assert len(scanned) == 2


def test_wikidata_ids_are_never_lost_silently(mirror, command, no_build, monkeypatch):
    monkeypatch.setenv("ENELINK_CONTACT", "https://example.org/kb")
    mirror.add_monthly("20260101", [mirror.dump], wiki="eowiki")
    assert "there will be no Wikidata ids" in run(*command).stderr
    assert "https://example.org/kb" in mirror.requests[-1].agent
