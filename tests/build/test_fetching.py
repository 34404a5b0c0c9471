import bz2
import shutil
from types import SimpleNamespace

import pytest
from commands import enelink as run
from commands import refusal, succeeds
from mirror import Mirror, page_props_dump, sql_dump

import enelink
from enelink.build import fetching, pipeline
from enelink.wiki import releases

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

    def stop(*_):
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
    mirror.add_export("2026-02-01", [mirror.dump], wiki="eowiki")
    for options in ([], ["--downloads", own]):
        run(*command, *options)
    newest = {"eowiki-2026-02-01-p1p1.xml.bz2", "eowiki-20260101-page_props.sql.gz"}
    assert {path.name for path in cache.glob("*wiki*")} == newest | {"jawiki-20250101-pages.xml.bz2"}
    assert len(list(own.glob("*wiki*"))) == 3
    run(*command, "--date", "20260101")
    assert {path.name for path in cache.iterdir()} > newest


@pytest.mark.parametrize("same_disk", [True, False])
def test_too_little_disk_for_the_build_stops_the_download(mirror, command, tmp_path, monkeypatch, same_disk):
    size = releases.plan("eowiki").total_bytes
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
