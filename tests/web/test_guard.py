import asyncio

import pytest
from fastapi import FastAPI, Request
from fastapi.testclient import TestClient

from enelink.web.guard import REQUESTS_HELD, Guard, address, token_for


def client(**options):
    """A client that calls the application in this process, with no socket."""
    app = FastAPI()

    @app.api_route("/{path:path}", methods=["GET", "POST"])
    async def size(request: Request):
        return len(await request.body())

    return TestClient(Guard(app, **options), base_url="http://localhost:8000")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"host": "127.0.0.1:8000", "origin": "http://127.0.0.1:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"host": "[::1]"}, 200),
        ({"host": "other.example"}, 403),
        ({"host": "localhost.other.example:8000"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://localhost:9000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 403),
    ],
)
def test_only_this_machines_own_pages_are_let_in(headers, status):
    assert client().post("/", headers=headers).status_code == status


def test_a_link_from_another_site_opens_but_its_scripts_get_nothing():
    for destination, status in [("document", 200), ("script", 403)]:
        headers = {"sec-fetch-site": "cross-site", "sec-fetch-dest": destination}
        assert client().get("/", headers=headers).status_code == status


def test_a_token_comes_as_a_header_or_in_the_address_and_then_as_a_cookie():
    guarded = client(token="a; b", open_paths=("/health",))
    assert guarded.get("/").status_code == guarded.get("/?token=違う").status_code == 401
    assert guarded.get("/health").status_code == 200
    assert (
        guarded.get("/", headers={"authorization": "Bearer a; b", "host": "lab.example"}).status_code == 200
    )
    assert guarded.get(address("localhost", 8000, "a; b")).status_code == 200
    assert guarded.get("/").status_code == 200
    assert guarded.post("/", headers={"origin": "http://other.example"}).status_code == 403


def test_any_address_but_loopback_gets_a_token():
    assert [token_for(host) for host in ("127.0.0.1", "localhost", "::1")] == [None] * 3
    assert len({token_for(host) for host in ("0.0.0.0", "", "lab.example")} - {None}) == 3


def test_unfinished_uploads_are_capped_and_timed_out():
    async def accept(scope, receive, send):
        await send({"type": "http.response.start", "status": 200})

    guard, size = Guard(accept, most_bytes=100_000, upload_seconds=0.2), 90_000

    async def upload(size, finished):
        messages, answers = asyncio.Queue(), asyncio.Queue()
        messages.put_nowait({"type": "http.request", "body": bytes(size), "more_body": not finished})
        scope = {"type": "http", "method": "POST", "path": "/", "headers": [(b"host", b"localhost")]}
        await guard(scope, messages.get, answers.put)
        return answers.get_nowait()["status"]

    async def crowd():
        stalled = [upload(size, False) for _ in range(REQUESTS_HELD + 2)]
        return *await asyncio.gather(*stalled, upload(size, True), upload(100, True)), await upload(
            size, True
        )

    assert asyncio.run(crowd()) == (*[408] * (REQUESTS_HELD + 2), 503, 200, 200)


def test_a_large_request_is_refused_with_or_without_a_stated_length():
    guarded = client(most_bytes=10)
    assert guarded.post("/", content=iter([b"12345", b"67890"])).json() == 10
    assert guarded.post("/", content=b"x" * 11).status_code == 413
    assert guarded.post("/", content=iter([b"123456", b"78901"])).status_code == 413
