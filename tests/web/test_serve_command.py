"""`enelink serve` as a process of its own on a loopback port, and its pages in a browser."""

import json
import subprocess
import sys
from contextlib import suppress

import httpx
import psutil
import pytest
from browsers import launch
from playwright.sync_api import expect, sync_playwright

import enelink
from enelink.kb.locations import STARTER

TEXT = "青葉技研は名古屋に工場を建てた。"


@pytest.fixture(scope="module")
def entities(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "entities.csv"
    path.write_text("name,type,aliases,id\n青葉技研,Company,,c-1\n", encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def server(entities):
    options = ["--port", "0", "--workers", "2", "--kb", STARTER, "--entities", entities]
    command = [sys.executable, "-m", "enelink", "serve", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            process.address = next(line.split()[1] for line in process.stderr if line.startswith("Open "))
            yield process
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def page(server):
    with sync_playwright() as playwright:
        page = launch(playwright, "chromium").new_page()
        page.problems = []
        page.on("pageerror", lambda error: page.problems.append(error))

        def refuse(route):
            page.problems.append(route.request.url)
            route.abort()

        page.route(lambda url: not url.startswith(server.address), refuse)
        yield page


def link(server, **request):
    return httpx.post(f"{server.address}link", json=request, timeout=120, trust_env=False)


def test_workers_answer_as_the_library_does(server, entities):
    assert server.address.startswith("http://127.0.0.1:")
    record = link(server, text=TEXT).json()
    assert record == enelink.load(STARTER, entities=entities).link(TEXT).to_record()
    assert record["mentions"][0]["id"] == "c-1"
    assert link(server, text=1).status_code == 422


def test_a_file_larger_than_the_sockets_hold_is_sent_whole_before_its_answer_is_read(server):
    def post(route, content):
        return httpx.post(f"{server.address}{route}/stream", content=content, timeout=120, trust_env=False)

    records = [{"id": number, "text": TEXT, "note": "x" * 100_000} for number in range(200)]
    linked = post("link", (json.dumps(record).encode() + b"\n" for record in records))
    answers = [json.loads(line) for line in linked.content.splitlines()]
    assert [(a["id"], a["mentions"][0]["id"]) for a in answers] == [(n, "c-1") for n in range(200)]
    assert post("stats", linked.content).json()["documents"] == 200
    assert post("link", linked.content + b"{").json()["detail"].startswith("body, line 201: ")
    assert post("match", "name\n青葉技研\n").text.endswith(",c-1\r\n")


def test_the_page_links_what_is_pasted_and_keeps_it_text(server, page):
    page.goto(server.address)
    page.get_by_label("Text to link").fill(f"<b id=mine>{TEXT}")
    expect(page.locator("#picture mark", has_text="青葉技研")).to_contain_text("Company")
    expect(page.locator("tbody")).to_contain_text("青葉技研")
    assert page.locator("#mine").count() == 0
    assert page.problems == []


def test_the_openapi_page_needs_no_network(server, page):
    page.goto(f"{server.address}docs")
    page.get_by_text("/link", exact=True).first.click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"mentions"')
    assert page.problems == []


def test_a_worker_that_dies_is_replaced(server):
    children = psutil.Process(server.pid).children()
    workers = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
    assert len(workers) == 2
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            worker.kill()
    assert [link(server, text=TEXT).status_code for _ in range(2)] == [503, 200]
