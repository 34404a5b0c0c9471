import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

import enelink
from enelink import Document, Mention
from enelink.corpus.html import picture
from enelink.kb.locations import STARTER
from enelink.linking.options import LINK_PRIORS, METHODS
from enelink.web.serve import linking, schemas
from enelink.web.serve.app import create_app

TEXT = "名古屋でW杯の予選が開かれた。"
TEXTS = [TEXT, "", "😀𠮷野家と楽天は\r\n2020年に東京で\x00会った。"]


def client_of(kb, **options):
    """A client that calls the application in this process, with no socket."""
    return TestClient(create_app(kb, **options), base_url="http://localhost")


@pytest.fixture(scope="module")
def starter():
    return enelink.load(STARTER)


@pytest.fixture(scope="module")
def client(starter):
    with client_of(starter) as client:
        yield client


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"candidates": 3},
        {"types": "Location"},
        {"types": ["Game"]},
        *({"method": m} for m in METHODS if m not in LINK_PRIORS),
    ],
)
def test_answers_are_the_librarys(client, starter, options):
    expected = [starter.link(text, **options).to_record() for text in TEXTS]
    assert expected[0]["mentions"]
    assert [client.post("/link", json={"text": text} | options).json() for text in TEXTS] == expected
    assert client.post("/link", json={"texts": TEXTS} | options).json() == {"documents": expected}


def test_the_starter_refuses_a_method_that_needs_links(client):
    refused = client.post("/link", json={"text": TEXT, "method": "anchor-prior"})
    assert refused.is_client_error
    assert "counts of Wikipedia's links" in refused.text


def test_given_spans_and_ids(client, starter):
    record = {
        "id": 7,
        "text": TEXT,
        "mentions": [{"start": 7, "end": 9}, {"start": 0, "end": 3, "type": "City"}],
    }
    document = Document(TEXT, [Mention(7, 9, "予選"), Mention(0, 3, "名古屋", "City")], 7)
    expected = starter.link(document, given=True).to_record()
    assert client.post("/link", json=record | {"given": True}).json() == expected
    assert client.post("/link", json={"texts": [record], "given": True}).json() == {"documents": [expected]}


@pytest.mark.parametrize("count", [0, 7000])
def test_no_texts_and_several_batches_keep_their_order(client, count):
    texts = [{"id": number, "text": "はい"} for number in range(count)]
    documents = client.post("/link", json={"texts": texts}).json()["documents"]
    assert [document["id"] for document in documents] == list(range(count))


def test_a_file_with_a_bom_sent_as_curl_sends_it(client):
    body = json.dumps({"text": TEXT}, ensure_ascii=False).encode("utf-8-sig")
    response = client.post(
        "/link", content=body, headers={"content-type": "application/x-www-form-urlencoded"}
    )
    assert response.json()["text"] == TEXT


def test_html(client, starter):
    response = client.post("/link", json={"text": TEXT, "format": "html"})
    assert response.headers["content-type"] == "text/html; charset=utf-8"
    assert picture(starter.link(TEXT)) in response.text


@pytest.mark.parametrize(
    ("body", "field"),
    [
        (b"", "body"),
        (b"[]", "body"),
        (b"[" * 100_000, "body"),
        ('{"text": "東京"}'.encode("cp932"), "body"),
        (b"{}", "text"),
        (b'{"text": 1}', "text"),
        (b'{"id": 1, "text": "a\\"b\\": \\ud800"}', "text"),
        (b'{"text": "a", "texts": []}', "text"),
        (b'{"txt": "a"}', "txt"),
        (b'{"texts": "a"}', "texts"),
        (b'{"texts": ["a", null]}', "texts[1]"),
        (b'{"texts": ["a", {"id": 1}]}', "texts[1]"),
        (b'{"texts": [{"text": "a", "mentions": [1]}]}', "texts[0]: mentions"),
        (b'{"text": "a", "given": "yes"}', "given"),
        (b'{"texts": ["a"], "given": true}', "given"),
        (b'{"text": "a", "method": "best"}', "method"),
        (b'{"text": "a", "format": "xml"}', "format"),
        (b'{"text": "a", "types": "Persn"}', "types"),
        (b'{"text": "a", "types": [1]}', "types"),
        (b'{"text": "a", "types": "%b"}' % (b"a" * 20_000), "types"),
        (b'{"text": "a", "candidates": -1}', "candidates"),
        (b'{"text": "a", "candidates": NaN}', "candidates"),
        (b'{"text": "a", "candidates": %b}' % (b"9" * 30), "candidates"),
        (b'{"text": "a", "candidates": %b}' % (b"9" * 5000), "candidates"),
        (b'{"text": "a", "id": [1]}', "id"),
        (b'{"text": "a", "id": %b}' % (b"9" * 30), "id"),
        (b'{"text": "a", "mentions": {}}', "mentions"),
        (b'{"text": "a", "mentions": [{"start": 0}]}', "mentions"),
        (b'{"text": "a", "mentions": [{"start": 1, "end": 0}]}', "mentions"),
        (b'{"text": "a", "mentions": [{"start": 0, "end": 18446744073709551615}]}', "mentions"),
        (b'{"text": "a", "mentions": [{"start": 0, "end": 1, "text": "b"}]}', "mentions"),
        (
            b'{"text": "a", "mentions": [{"start": 0, "end": 1, "text": %b}]}' % (b"[" * 999 + b"]" * 999),
            "mentions",
        ),
    ],
    ids=lambda value: str(value)[:70],
)
def test_a_malformed_request_names_its_field(client, body, field):
    response = client.post("/link", content=body)
    assert response.status_code == 422
    assert response.json()["detail"].startswith(f"{field}: ")


def test_options_in_the_address_are_not_silently_dropped(client):
    assert client.post("/link?given=true", json={"text": TEXT}).json()["detail"].startswith("given: ")


values = st.one_of(
    st.sampled_from([None, True, 0, 1, 3, 2**63, 2**64 - 1, 10**40, "", "City", "html", "\ud800", TEXT]),
    st.floats(),
    st.text(max_size=5),
)
spans = st.lists(
    st.fixed_dictionaries({"start": st.integers(0, 3), "end": st.integers(1, 16), "type": values})
)


@given(
    st.dictionaries(st.sampled_from(list(schemas.LinkRequest.model_fields)), values | spans, max_size=2),
    spans,
)
def test_no_request_is_a_server_error(client, fields, mentions):
    for request in ({"text": TEXT}, {"text": TEXT, "given": True, "mentions": mentions}):
        assert client.post("/link", content=json.dumps(request | fields)).status_code in (200, 422)


def test_look_ups(client, starter):
    meanings = [entity._asdict() for entity in starter.type_of("楽天")]
    assert client.get("/type", params={"name": "楽天"}).json() == meanings
    assert client.get("/entity", params={"title": meanings[0]["title"]}).json() == meanings[0]
    found = client.get("/search", params={"query": "東京", "limit": 3}).json()
    assert found == [entity._asdict() for entity in starter.search("東京", 3)]
    assert len(found) == 3
    assert client.get("/type?name=%ED%A0%80%00").json() == []


def test_many_names_are_typed_at_once(client):
    names = ["楽天", "", "府中市", "楽天"]
    each = [{"name": n, "entities": client.get("/type", params={"name": n}).json()[:1]} for n in names]
    assert client.post("/type", json={"names": names, "limit": 1}).json() == {"names": each}


def test_entity_by_page_id(kb):
    title = next(kb.dictionary(threshold=0))["title"][0].as_py()
    entity = kb.entity(title)
    with client_of(kb) as client:
        assert client.get("/entity", params={"page_id": entity.page_id}).json() == entity._asdict()


@pytest.mark.parametrize(
    ("address", "status", "field"),
    [
        ("/type", 422, "name"),
        ("/type?name=" + "a" * 1001, 422, "name"),
        ("/entity", 422, "title"),
        ("/entity?title=a&page_id=1", 422, "title"),
        ("/entity?title=no+such+page", 404, "title"),
        ("/entity?page_id=5", 404, "page_id"),
        ("/entity?page_id=nan", 422, "page_id"),
        ("/entity?page_id=" + "9" * 30, 422, "page_id"),
        ("/search?query=a&limit=0", 422, "limit"),
        ("/export?format=xlsx", 422, "format"),
        ("/export?types=Compny", 422, "types"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_look_up_names_its_field(client, address, status, field):
    response = client.get(address)
    assert (response.status_code, response.json()["detail"].partition(":")[0]) == (status, field)


def test_the_schema_describes_real_answers(client):
    described = client.get("/openapi.json").json()
    assert set(described["paths"]) == {
        *(f"/{name}{way}" for name in ("link", "match", "stats") for way in ("", "/stream")),
        *(f"/{name}" for name in ("type", "entity", "search", "export", "health")),
    }
    assert {"LinkRequest", "GivenMention", "DocumentRecord"} <= set(described["components"]["schemas"])
    for example in schemas.EXAMPLES.values():
        answer = client.post("/link", json=example).json()
        shape = schemas.Documents if "texts" in example else schemas.DocumentRecord
        assert shape.model_validate(answer).model_dump(exclude_unset=True) == answer


def test_the_schema_describes_parameters_errors_and_the_token(client):
    described = client.get("/openapi.json").json()
    assert described["components"]["securitySchemes"]["token"]["scheme"] == "bearer"
    assert {"401", "403", "408", "413", "422", "503"} <= set(described["paths"]["/link"]["post"]["responses"])
    for routes in described["paths"].values():
        assert all(p["description"] for route in routes.values() for p in route.get("parameters", ()))
    for name in ("LinkRequest", "MatchRequest", "StatsRequest"):
        assert all(p["description"] for p in described["components"]["schemas"][name]["properties"].values())


def test_csv_match_stats_and_export_are_the_librarys(client, starter):
    texts = [{"id": "a", "text": TEXT, "source": "=x"}]
    table = client.post("/link", json={"texts": texts, "format": "csv"}).text.splitlines()
    assert table[1].startswith("a,'=x,0,3,名古屋,")
    for example in schemas.MATCH_EXAMPLES.values():
        rows = starter.match(example["rows"], example.get("column"), types=example.get("types"))
        assert client.post("/match", json=example).json() == {"rows": list(rows)}
        assert "enelink_title" in client.post("/match", json=example | {"format": "csv"}).text
    counted = client.post("/stats", json=client.post("/link", json={"texts": texts}).json()).json()
    assert [e["name"] for e in counted["entities"]] == [
        e.name for e in enelink.count_entities([starter.link(TEXT)]).entities
    ]
    assert (
        "<svg"
        in client.post("/stats", json=schemas.STATS_EXAMPLES["Linked documents"] | {"format": "html"}).text
    )
    unsure = client.post("/match", json={"rows": ["府中市"], "min_confidence": 0.999}).json()
    assert unsure["rows"][0]["enelink_type"] is None
    assert "日本銀行, 日銀" in client.get("/export?format=synonyms&types=Organization").text


@pytest.mark.parametrize(
    ("route", "request_", "field"),
    [
        ("/match", {"rows": "a"}, "rows"),
        ("/match", {"rows": ["a", {"b": "c"}]}, "rows[1]"),
        ("/match", {"rows": [[1]]}, "rows[0]"),
        ("/match", {"rows": [], "types": "Compny"}, "types"),
        ("/stats", {"documents": ["a"]}, "documents[0]"),
        ("/stats", {}, "documents"),
        ("/type", {"names": ["a", 1]}, "names"),
        ("/type", {"names": ["a"] * 10_001}, "names"),
    ],
)
def test_a_malformed_table_names_its_field(client, route, request_, field):
    response = client.post(route, json=request_)
    assert (response.status_code, response.json()["detail"].partition(":")[0]) == (422, field)


def test_own_entities_are_looked_up(tmp_path):
    (tmp_path / "own.csv").write_text("name,type,aliases,id\nホゲテック,Company,HGT,c-1\n", "utf-8")
    with client_of(enelink.load(STARTER, entities=tmp_path / "own.csv")) as client:
        assert client.get("/entity?title=ホゲテック").json()["id"] == "c-1"
        assert [client.get(f"/search?query={query}").json()[0]["id"] for query in ("ホゲ", "hgt")] == [
            "c-1"
        ] * 2


def test_token_and_size_limit(starter):
    with client_of(starter, token="secret", most_bytes=100) as client:
        bearer = {"authorization": "Bearer secret"}
        assert client.get("/health").json()["status"] == "ok"
        assert client.post("/link", json={"text": "a"}).status_code == 401
        assert client.post("/link", json={"text": "a"}, headers=bearer).status_code == 200
        assert client.post("/link", json={"text": "a" * 100}, headers=bearer).status_code == 413


def test_other_sites_are_refused(client):
    assert (
        client.post("/link", json={"text": "a"}, headers={"origin": "http://other.example"}).status_code
        == 403
    )


def test_a_long_request_holds_up_no_other(starter, monkeypatch):
    started, finish, answer = threading.Event(), threading.Event(), linking.answer

    def slow_answer(kb, body):
        if b"long" in body:
            started.set()
            assert finish.wait(20)
        return answer(kb, body)

    monkeypatch.setattr(linking, "answer", slow_answer)
    with client_of(starter) as client, ThreadPoolExecutor() as background:
        long = background.submit(client.post, "/link", json={"text": "long"})
        assert started.wait(20)
        assert client.get("/health").status_code == 200
        assert client.post("/link", json={"text": TEXT}).status_code == 200
        finish.set()
        assert long.result().status_code == 200


def test_the_manuals_requests(client):
    manual = (Path(__file__).parents[2] / "docs" / "http.md").read_text(encoding="utf-8")
    requests = [("/link", body) for body in re.findall(r"```json\n(.*?)```", manual, re.DOTALL)]
    requests += re.findall(r"8000(/\w+) -d '(.*)'", manual)
    assert len(requests) > 3
    assert {client.post(route, content=body).status_code for route, body in requests} == {200}


def test_a_requests_date_serves_the_texts_without_one(client):
    request = {"texts": ["明日だ。", {"text": "明日だ。", "date": "2020-01-01"}], "date": "2024-09-18"}
    documents = client.post("/link", json=request).json()["documents"]
    assert [d["mentions"][0]["value"] for d in documents] == ["2024-09-19", "2020-01-02"]
    assert client.post("/link", json={"text": "明日", "date": "soon"}).json()["detail"].startswith("date: ")
