import json
import random
import shutil
import threading
import time
from dataclasses import replace
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from filelock import FileLock
from mirror import Mirror
from rich.progress import Progress

from enelink.errors import EnelinkError
from enelink.wiki import download as downloads
from enelink.wiki import releases, transfer
from enelink.wiki.download import missing_bytes

PART = random.Random(0).randbytes(10_000)


def plan(*arguments, contact=None, notify=print, **options):
    with transfer.Client(contact, notify) as client:
        return releases.plan(client, *arguments, **options)


def download(planned, folder, *, notify=print, **options):
    """The paths of a plan's files, once they have all arrived."""
    with (
        transfer.Client(notify=notify) as client,
        downloads.download(client, planned, folder, **options) as files,
    ):
        assert sorted(files) == sorted(folder / file.name for file in planned.files)
    tables = {name: getattr(planned, name) for name in ("page_props", "langlinks", "dbpedia")}
    return SimpleNamespace(
        dumps=[folder / file.name for file in planned.dumps],
        **{name: file and folder / file.name for name, file in tables.items()},
    )


@pytest.fixture(autouse=True)
def origin(monkeypatch):
    """Stands in for the default hosts, so that no test can reach them."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Mirror() as server:
        monkeypatch.setattr(releases, "WIKIMEDIA", server.url)
        monkeypatch.setattr(releases, "DBPEDIA", server.url)
        yield server


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(transfer, "time", SimpleNamespace(sleep=seconds.append, time=time.time))
    return seconds


@pytest.fixture
def mirror():
    with Mirror() as server:
        (server.part,) = server.add_monthly("20260101", [PART], page_props=b"props", langlinks=b"links")
        yield server


def ranges(mirror):
    return [request.range for request in mirror.requests if request.path == mirror.part]


def test_downloads_the_parts_in_page_order_without_their_indexes(mirror, origin, tmp_path):
    parts = [b"part %d" % number for number in range(12)]
    mirror.add_monthly("20260201", parts, page_props=b"new props")
    planned, progress = plan(mirror=mirror.url + "/"), Progress(disable=True)
    files = download(planned, tmp_path, progress=progress)
    assert planned.date == "2026-02-01"
    assert [path.read_bytes() for path in files.dumps] == parts
    assert (files.page_props.read_bytes(), files.langlinks, files.dbpedia) == (b"new props", None, None)
    assert progress.tasks[0].completed == planned.total_bytes == len(b"".join(parts) + b"new props")
    assert origin.requests == []


def test_without_a_mirror_it_asks_the_default_host(origin):
    origin.add_monthly("20250101", [PART], wiki="ltgwiki")
    planned = plan("ltgwiki")
    assert (planned.date, planned.page_props) == ("2025-01-01", None)


def test_passes_over_unfinished_dumps(mirror):
    mirror.add_monthly("20260201", [PART], status="in-progress")
    mirror.add_export("2026-03-01", [PART], finished=False)
    mirror.files["/jawiki/20260401/dumpstatus.json"] = b'{"jobs": {"artic'
    del mirror.files[mirror.add_export("2026-05-01", [PART, PART])[1]]
    assert plan(mirror=mirror.url).date == "2026-01-01"
    with pytest.raises(EnelinkError, match=r"no complete dump of jawiki for 2026-02-01: it lists 2026-05-01"):
        plan(mirror=mirror.url, date="20260201")


def test_takes_the_recombined_file_where_there_are_no_parts(mirror):
    status = "/jawiki/20260101/dumpstatus.json"
    mirror.files[status] = mirror.files[status].replace(b"multistreamdump", b"multistreamdumprecombine")
    assert [file.size for file in plan(mirror=mirror.url).dumps] == [len(PART)]


@pytest.mark.parametrize("allows_head", [True, False])
def test_a_newer_content_export_gets_its_tables_from_a_monthly_dump(mirror, tmp_path, allows_head):
    mirror.allows_head = allows_head
    mirror.add_export("2026-04-01", [b"one", b"two"])
    notices = []
    files = download(plan(mirror=mirror.url, notify=notices.append), tmp_path)
    assert notices == ["page_props is that of 2026-01-01, so pages made since then get no Wikidata id"]
    assert [path.read_bytes() for path in (*files.dumps, files.page_props)] == [b"one", b"two", b"props"]


@pytest.mark.parametrize("date", ["20260101", "2026-01-01", "2026/01/01"])
def test_takes_the_date_asked_for(mirror, date):
    mirror.add_export("2026-02-01", [PART])
    assert plan(mirror=mirror.url, date=date).dumps[0].url == mirror.url + mirror.part


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"date": "20261301"}, "not a date"),
        ({"wiki": "../jawiki"}, "not the name of a wiki"),
        ({"wiki": "xxwiki"}, "it lists none"),
        ({"mirror": "127.0.0.1/dumps"}, "not an address"),
    ],
)
def test_refuses_bad_options(mirror, options, message):
    with pytest.raises(EnelinkError, match=message):
        plan(**{"mirror": mirror.url} | options)


def test_dbpedia_comes_from_the_mirror_or_else_its_own_host(mirror, origin, tmp_path):
    origin.files[releases.DBPEDIA_PATH] = b"origin"
    files = download(plan(mirror=mirror.url, with_dbpedia=True), tmp_path / "first")
    assert (files.langlinks.read_bytes(), files.dbpedia.read_bytes()) == (b"links", b"origin")
    mirror.files[releases.DBPEDIA_PATH] = b"copy"
    assert download(plan(mirror=mirror.url, with_dbpedia=True), tmp_path).dbpedia.read_bytes() == b"copy"


def test_resumes_for_as_long_as_dropped_connections_bring_something(mirror, tmp_path):
    mirror.drop_after = 1000
    assert download(plan(mirror=mirror.url), tmp_path).dumps[0].read_bytes() == PART
    assert ranges(mirror) == [None, *(f"bytes={start}-" for start in range(1000, 10_000, 1000))]


def test_starts_again_where_range_is_ignored(mirror, tmp_path):
    mirror.ignores_range, mirror.drop_after, mirror.drops = True, 4000, 1
    assert download(replace(plan(mirror=mirror.url), page_props=None), tmp_path).dumps[0].read_bytes() == PART
    assert ranges(mirror) == [None, "bytes=4000-"]


def test_a_failed_download_goes_on_next_time_and_a_finished_one_is_kept(mirror, tmp_path):
    planned = replace(plan(mirror=mirror.url), page_props=None)
    mirror.ignores_range, mirror.drop_after = True, 4000
    with pytest.raises(EnelinkError, match="Run the same command"):
        download(planned, tmp_path)
    assert not list(tmp_path.glob("*.bz2"))
    assert missing_bytes(planned, tmp_path) == planned.total_bytes - 4000
    mirror.ignores_range, mirror.drop_after, mirror.requests = False, None, []
    for _ in range(2):
        assert download(planned, tmp_path).dumps[0].read_bytes() == PART
    assert ranges(mirror) == ["bytes=4000-"]


@pytest.mark.parametrize("suffix", ["", ".part"])
@pytest.mark.parametrize("size", [100, len(PART), len(PART) + 1])
def test_replaces_damaged_bytes_on_disk(mirror, tmp_path, suffix, size):
    planned = plan(mirror=mirror.url)
    (tmp_path / (planned.dumps[0].name + suffix)).write_bytes(bytes(size))
    assert download(planned, tmp_path).dumps[0].read_bytes() == PART


def test_waits_as_long_as_the_server_asks(mirror, tmp_path, waits):
    mirror.refusals = [(429, "7")]
    planned = replace(plan(mirror=mirror.url), page_props=None)
    mirror.refusals = [(429, formatdate(time.time() + 120, usegmt=True)), (503, None), (429, "soon")]
    assert download(planned, tmp_path).dumps[0].read_bytes() == PART
    assert waits == [7, pytest.approx(115, abs=5), 1, 2]


@pytest.mark.parametrize(
    ("refusals", "message"), [([(429, "7200")], "120 minutes"), ([(429, None)] * 99, "429 Too Many")]
)
def test_says_why_it_gives_up(mirror, refusals, message, waits):
    mirror.refusals = list(refusals)
    with pytest.raises(EnelinkError, match=message):
        plan(mirror=mirror.url)
    assert sum(waits) < 16 * 60


@pytest.mark.parametrize("status", [503, 0], ids=["unavailable", "hangs up"])
def test_rides_out_an_outage_of_fifteen_minutes(mirror, tmp_path, monkeypatch, status):
    waits, notices = [], []

    def sleep(seconds):
        waits.append(seconds)
        mirror.refusals = [(status, None)] * (sum(waits) <= 15 * 60)

    monkeypatch.setattr(transfer.time, "sleep", sleep)
    planned = replace(plan(mirror=mirror.url), page_props=None)
    mirror.drop_after, mirror.drops = 4000, 1
    assert download(planned, tmp_path, notify=notices.append).dumps[0].read_bytes() == PART
    assert sum(waits) > 15 * 60 and max(waits) <= 30
    assert len(notices) == 1 and "trying again for up to 15 minutes" in notices[0]


def test_a_host_that_never_answered_is_given_up_soon(mirror, waits):
    mirror.refusals = [(0, None)] * 99
    with pytest.raises(EnelinkError, match="cannot download"):
        plan(mirror=mirror.url)
    assert sum(waits) < 60


def test_a_refusal_is_shown_in_the_servers_words(mirror, tmp_path):
    planned = plan(mirror=mirror.url)
    mirror.refusals = [(403, None)] * 99
    said = r'403 Forbidden: "Please respect our robot policy\.".*--contact'
    for step in (lambda: plan(mirror=mirror.url), lambda: download(planned, tmp_path)):
        with pytest.raises(EnelinkError, match=said):
            step()


def test_the_contact_goes_into_the_user_agent(mirror):
    plan(mirror=mirror.url, contact="kb@example.org")
    assert {"(kb@example.org; " in request.agent for request in mirror.requests} == {True}
    for contact in ("山田", "a\r\nCookie: b"):
        with pytest.raises(EnelinkError, match="not an e-mail address or URL"):
            plan(mirror=mirror.url, contact=contact)


def test_a_mirror_may_answer_403_for_what_it_lacks(mirror, origin):
    mirror.absent_status, origin.files[releases.DBPEDIA_PATH] = 403, b"types"
    mirror.files["/jawiki/20260201/index.html"] = b"just begun"
    planned = plan(mirror=mirror.url, with_dbpedia=True)
    assert planned.date == "2026-01-01" and planned.dbpedia.url.startswith(origin.url)


@pytest.mark.parametrize(("exported", "chosen"), [("2026-03-01", "2026-01-01"), ("2026-04-01", "2026-04-01")])
@pytest.mark.parametrize(("folder", "given"), [("", ""), ("/dumps", ""), ("/dumps", "/dumps/")])
def test_the_monthly_dump_wins_unless_it_is_much_older(mirror, exported, chosen, folder, given):
    mirror.files = {folder + path: data for path, data in mirror.files.items()}
    mirror.add_export(exported, [PART])
    planned = plan(mirror=mirror.url + given)
    assert planned.date == chosen
    assert planned.page_props.url.startswith(f"{mirror.url}{folder}/jawiki/20260101/")


def test_two_files_come_at_once_and_each_is_given_when_it_is_whole(mirror, tmp_path):
    slow, *others = mirror.add_monthly("20260201", [PART * 4, PART * 3, PART * 2, PART], page_props=b"props")
    mirror.gates = {path: threading.Event() for path in (slow, others[1])}
    with transfer.Client() as client, downloads.download(client, plan(mirror=mirror.url), tmp_path) as files:
        assert [next(files).read_bytes() for _ in range(2)] == [b"props", PART * 3]
        assert others[2] not in [request.path for request in mirror.requests]
        for gate in mirror.gates.values():
            gate.set()
        assert len(list(files)) == 3


@pytest.mark.parametrize("served", [bytes(len(PART)), PART * 2], ids=["other bytes", "too long"])
@pytest.mark.parametrize("export", [False, True])
def test_keeps_nothing_that_fails_its_checksum(mirror, tmp_path, served, export):
    path = mirror.add_export("2026-04-01", [PART])[0] if export else mirror.part
    planned = plan(mirror=mirror.url)
    mirror.files[path] = served
    with pytest.raises(EnelinkError, match="checksum"):
        download(planned, tmp_path)
    assert not list(tmp_path.glob("*.xml*"))


@pytest.mark.parametrize(
    "name", ["../a.xml.bz2", "b/../../a.xml.bz2", "/a.xml.bz2", "..\\a.xml", "C:a.xml", ".."]
)
def test_refuses_a_name_that_leads_out_of_the_folder(mirror, name):
    job = {"status": "done", "files": {name: {"size": 1, "sha1": "0" * 40}}}
    mirror.files["/jawiki/20260201/dumpstatus.json"] = json.dumps(
        {"jobs": {"articlesmultistreamdump": job}}
    ).encode()
    sums = "/other/mediawiki_content_current/jawiki/2026-03-01/xml/bzip2/SHA256SUMS"
    mirror.files[sums] = f"{'0' * 64}  {name}\n".encode()
    for date in ("20260201", "20260301"):
        with pytest.raises(EnelinkError, match="lead out of the folder"):
            plan(mirror=mirror.url, date=date)


def test_stops_before_the_first_byte_if_the_disk_is_too_small(mirror, tmp_path, monkeypatch):
    planned = plan(mirror=mirror.url)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=planned.total_bytes + 500))
    with pytest.raises(EnelinkError, match="not enough disk space"):
        download(planned, tmp_path, extra_disk=501)
    assert ranges(mirror) == []
    download(planned, tmp_path, extra_disk=500)
    assert download(planned, tmp_path, extra_disk=planned.total_bytes).dumps[0].read_bytes() == PART


def test_two_downloads_do_not_share_a_folder(mirror, tmp_path):
    with FileLock(tmp_path / ".lock"), pytest.raises(EnelinkError, match="another build"):
        download(plan(mirror=mirror.url), tmp_path)
