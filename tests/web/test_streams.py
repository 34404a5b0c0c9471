"""The routes that take a file and answer as they go."""

import asyncio
import json
import tempfile

import pytest
from commands import succeeds
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

import enelink
from enelink.kb.locations import STARTER
from enelink.web.guard import REQUESTS_HELD
from enelink.web.serve import linking, streams, uploads
from enelink.web.serve.app import create_app

MOST_BYTES = 5000
OWN = """name,type,id,article
ホゲテック,Company,c-1,
トヨタ自動車,Company,c-2,トヨタ自動車
マック,,,マクドナルド
"""
SPAN = {"start": 0, "end": 3, "type": "City", "note": "x"}
RECORDS = [
    {"text": "名古屋で明日、ホゲテックが△3億円と発表した。", "mentions": [SPAN], "source": "=x"},
    {"id": "b", "text": "", "mentions": []},
    {"id": 7, "text": "トヨタとマックは明日会う。", "date": "2020-01-01"},
    {"text": "名古屋は晴れ。", "late": [1]},
]
TEXTS = '番号,本文,備考\r\n007,"名古屋で\n""W杯""の予選",=1\r\n008,,\r\n009,トヨタは明日,x\r\n'
NAMES = "code,社名,,enelink_id\n007,(株)日立製作所,=1+1,a\n008,,,\n009,ホゲテック,,\n010,府中市,,\n"


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    (path := tmp_path_factory.mktemp("own") / "own.csv").write_text(OWN, "utf-8")
    return path


@pytest.fixture(scope="module")
def app(own, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(uploads, "_PART_RECORDS", 2)
        patch.setattr(tempfile, "tempdir", str(folder := tmp_path_factory.mktemp("uploads")))
        yield create_app(enelink.load(STARTER, entities=own), most_bytes=MOST_BYTES, most_streamed=100_000)
    assert list(folder.glob("enelink-*")) == []


@pytest.fixture(scope="module")
def client(app):
    with TestClient(app, base_url="http://localhost") as client:
        yield client


@pytest.mark.parametrize(
    ("route", "content", "options"),
    [
        ("link", lines(RECORDS), {"date": "2024-09-18"}),
        ("link", lines(RECORDS), {"format": "csv", "candidates": 2, "types": "Location,Company"}),
        ("link", lines(RECORDS), {"format": "csv", "given": True}),
        ("link", lines(RECORDS), {"format": "html"}),
        ("link", json.dumps(RECORDS, indent=1), {"given": True}),
        ("link", TEXTS, {"format": "csv", "encoding": "cp932"}),
        ("link", "a\t記事\n1\t名古屋で\n", {"column": "記事", "min_confidence": 0.1}),
        ("link", "", {"format": "csv"}),
        ("match", NAMES, {"column": "社名", "types": "Company"}),
        ("match", NAMES, {"column": "社名", "format": "jsonl", "min_confidence": 0.9}),
        ("match", "name\n東京都\n\n京都府\n", {"column": "name"}),
        (
            "match",
            lines([{"n": "トヨタ"}, {"県": "広島県", "n": "府中市"}]),
            {"column": "n", "format": "csv"},
        ),
    ],
)
def test_a_file_gets_the_commands_answer(client, own, tmp_path, route, content, options):
    path = tmp_path / ("a.jsonl" if content.startswith(("{", "[")) else "a.txt")
    path.write_bytes(content.encode(options.get("encoding", "utf-8")))
    arguments = [f"--{k.replace('_', '-')}" + ("" if v is True else f"={v}") for k, v in options.items()]
    more = ["--kb", STARTER, "--entities", own, "--entities-encoding", "utf-8", "--out", tmp_path / "out"]
    if not content:
        path = path.rename(tmp_path / "a.jsonl")
    succeeds(route, path, *arguments, *more)
    response = client.post(f"/{route}/stream", params=options, content=path.read_bytes())
    assert response.content == (tmp_path / "out").read_bytes()


def test_corrections_own_ids_and_values_reach_the_statistics(client):
    linked = client.post("/link/stream?date=2024-09-18", content=lines(RECORDS * 20))
    assert len(linked.content) > MOST_BYTES
    documents = [json.loads(line) for line in linked.iter_lines()]
    values = [m["value"] for document in documents[:3] for m in document["mentions"] if "value" in m]
    assert values == ["2024-09-19", -300_000_000, "2020-01-02"]
    counted = client.post("/stats/stream?top=5", content=linked.content).json()
    found = {(e["name"], e["id"], e["mentions"]) for e in counted["entities"]}
    assert found >= {("ホゲテック", "c-1", 20), ("トヨタ自動車", "c-2", 20), ("マクドナルド", None, 20)}
    few = client.post("/stats/stream", content=lines(documents[:4])).json()
    assert few == client.post("/stats", json={"documents": documents[:4]}).json()
    assert "トヨタ自動車 (id c-2)" in client.post("/stats/stream?format=html", content=linked.content).text


def test_lines_of_text_and_json_rows(client):
    linked = client.post("/link/stream?lines=true", content="名古屋\n\n東京都\n")
    assert [json.loads(line)["id"] for line in linked.iter_lines()] == [1, 3]
    rows = [{"name": "ソニー", "n": 1.5}, {"name": None}, {"name": 7}]
    matched = client.post("/match/stream", content=lines(rows)).iter_lines()
    assert [*map(json.loads, matched)] == client.post("/match", json={"rows": rows}).json()["rows"]


GOOD = lines([{"text": "東京", "name": "東京"}] * 9)
WIDE = ",".join(["text", "name", *map(str, range(200))])


@pytest.mark.parametrize(
    ("address", "content", "status", "start"),
    [
        ("/link/stream", GOOD + "{\n" + GOOD, 422, "body, line 10: not valid JSON"),
        ("/link/stream?format=csv", GOOD + '{"text": 1}', 422, "body, line 10: "),
        ("/link/stream", "text,a\n" + "x,y\n" * 40 + "x,y,z\n", 422, "body, line 42: 3 cells"),
        ("/link/stream", GOOD.encode() + b"\xff\n", 422, "body, line 10: this is not utf-8"),
        ("/link/stream", "名古屋で会う。\n", 422, "body, line 1: no column"),
        ("/link/stream?given=true", GOOD, 422, "given: "),
        ("/link/stream?method=anchor-prior", GOOD, 422, "the method"),
        ("/link/stream?date=soon", GOOD, 422, "date: "),
        ("/link/stream?fromat=csv", GOOD, 422, "fromat: "),
        ("/link/stream?encoding=utf-16", GOOD, 422, "encoding: "),
        ("/link/stream", WIDE, 422, "body, line 1: a table may have up to 200"),
        ("/link/stream?format=csv", lines({"text": "", n: 1} for n in range(300)), 422, "body, line 201: "),
        ("/link/stream", GOOD + "a" * 5001 + "\n", 413, "body, line 10: a line may"),
        ("/link/stream", "text,a\n" + "x,y\n" * 40 + '"' + "x\n" * 6000, 413, "body, line 42: no record"),
        ("/link/stream", json.dumps(["東京"] * 1000, indent=1), 413, "body, line 1: no record"),
        ("/link/stream", GOOD * 1000, 413, "the request is larger than the limit of 100,000"),
        ("/link/stream", iter([GOOD.encode()] * 1000), 413, "the request is larger"),
        ("/match/stream", GOOD + '{"text": "a"}', 422, "body, line 10: no column 'name'"),
        ("/match/stream", GOOD + '{"name": "a", "b": %s}' % ("[" * 300 + "]" * 300), 422, "body, line 10"),
        ("/match/stream", "name,a\n" + "x,y\n" * 40 + '"x,y\n', 422, "body, line 42: a quote"),
        ("/match/stream", WIDE, 422, "body, line 1: a table may have up to 200"),
        ("/match/stream?types=Compny", GOOD, 422, "types: "),
        ("/match/stream?min_confidence=90", GOOD, 422, "min_confidence: "),
        ("/stats/stream", GOOD + "[1]\n", 422, "body, line 10: "),
    ],
    ids=lambda value: ascii(value)[:30] if isinstance(value, str | int) else "",
)
def test_a_bad_file_is_refused_before_any_answer(client, address, content, status, start):
    response = client.post(address, content=content)
    assert (response.status_code, response.json()["detail"][: len(start)]) == (status, start)


def test_the_counts_have_a_limit(client, monkeypatch):
    monkeypatch.setattr(streams, "STATS_MEMORY", 2)

    def status(names):
        documents = ({"text": name, "mentions": [{"start": 0, "end": 2}]} for name in names)
        return client.post("/stats/stream", content=lines(documents)).status_code

    assert (status(["aa"] * 20), status(map(str, range(10, 30)))) == (200, 413)


@given(
    st.sampled_from(["link", "match", "stats"]),
    st.lists(st.sampled_from(["text", "name", ",", "\t", '"', "\n", "\r", "[", "]", "{}", "東", "\0", GOOD])),
)
def test_no_file_is_a_server_error(client, route, pieces):
    assert client.post(f"/{route}/stream", content="".join(pieces)).status_code in (200, 413, 422)


async def exchange(app, content, *, query=b"", finished=True, take=None):
    """The messages of an answer. `take` is awaited with each, as a client that reads slowly would be."""
    messages, answers = asyncio.Queue(), []
    messages.put_nowait({"type": "http.request", "body": content.encode(), "more_body": not finished})
    headers = [(b"host", b"localhost")]
    scope = {"type": "http", "method": "POST", "path": "/link/stream", "headers": headers}

    async def send(message):
        answers.append(message)
        if take:
            await take(messages)

    await app(scope | {"query_string": query}, messages.get, send)
    return answers


def test_a_failure_after_the_start_is_the_last_row_of_an_unfinished_answer(app, monkeypatch):
    monkeypatch.setattr(linking, "_MOST_REPEATED", 500)
    content = lines([*[{"text": "東京都"}] * 4, {"text": "東京都", "note": "x" * 600}])
    start, *pieces = asyncio.run(exchange(app, content, query=b"format=csv"))
    assert (start["status"], [piece["more_body"] for piece in pieces]) == (200, [True] * 3)
    assert pieces[-1]["body"].startswith(b'error,"body, lines 5 to 5: format: the rows would repeat')


def test_linking_stops_for_a_client_that_leaves_or_does_not_read(app, monkeypatch):
    async def leave(messages):
        messages.put_nowait({"type": "http.disconnect"})

    assert len(asyncio.run(exchange(app, GOOD))) == 7
    assert len(asyncio.run(exchange(app, GOOD, take=leave))) == 2
    monkeypatch.setattr(app, "upload_seconds", 0.05)
    assert len(asyncio.run(exchange(app, GOOD, take=lambda _: asyncio.Event().wait()))) == 1


def test_unfinished_streams_are_capped_and_timed_out(app, monkeypatch):
    monkeypatch.setattr(app, "upload_seconds", 0.2)

    async def crowd():
        stalled = [exchange(app, GOOD, finished=False) for _ in range(REQUESTS_HELD + 1)]
        return [
            answers[0]["status"] for answers in [*await asyncio.gather(*stalled), await exchange(app, GOOD)]
        ]

    assert asyncio.run(crowd()) == [*[408] * REQUESTS_HELD, 503, 200]
