"""The page of `enelink serve` in real browsers."""

from contextlib import ExitStack

import pytest
from browsers import PHONE, only_in_chromium, overflows, prefer_japanese, serving
from fastapi.testclient import TestClient
from playwright.sync_api import expect

import enelink
from enelink.web.serve.app import create_app

URL = "https://example.org/" + "long" * 15
TEXT = f"青葉技研と{URL}"


@pytest.fixture(scope="module")
def app(kb_path, tmp_path_factory):
    """Own entities are found whatever the model does."""
    entities = tmp_path_factory.mktemp("own") / "entities.csv"
    entities.write_text(f"name,type\n青葉技研,Sports_Organization_Other\n{URL},Company\n", encoding="utf-8")
    app = create_app(enelink.load(kb_path, entities=entities))
    with TestClient(app):
        yield app


@pytest.fixture
def server(app, page):
    with ExitStack() as running:
        running.address = running.enter_context(serving(app))
        yield running


def link(page, server, text=TEXT):
    page.goto(server.address)
    page.locator("footer:not(:empty)").wait_for()
    page.locator("textarea").fill(text[:100])
    # The rest is pasted, since Firefox would be sent each character as a key.
    paste = "(box, rest) => { box.value += rest; box.dispatchEvent(new Event('input', { bubbles: true })) }"
    page.locator("textarea").evaluate(paste, text[100:])
    expect(page.locator("#picture")).to_contain_text(text[:4])


def test_after_back_the_picture_shows_what_is_in_the_box(page, server):
    only_in_chromium(page, "Playwright loses a page that Firefox brings back from its cache")
    link(page, server)
    page.goto(f"{server.address}static/page.css")
    page.evaluate("history.back()")
    expect(page.locator("textarea")).to_have_value(TEXT)
    expect(page.locator("#picture")).to_contain_text("青葉技研")


def test_the_table_fits_the_screen_and_breaks_no_word_of_a_type(page, server):
    link(page, server)
    for size in ({"width": 1280, "height": 800}, PHONE):
        page.set_viewport_size(size)
        assert not overflows(page)
        lines = """(label) => [...label.childNodes].filter((node) => node.data).map((node) => {
          const range = new Range();
          range.selectNode(node);
          return range.getClientRects().length;
        })"""
        assert page.locator(".type").first.evaluate(lines) == [1, 1, 1]


def test_a_long_text_is_shown_in_part(page, server):
    link(page, server, "青葉技研は大きい。\n" * 2500)
    expect(page.locator("#status")).to_contain_text("Only the first 20,000 characters")
    expect(page.locator("#picture mark", has_text="青葉技研")).to_have_count(2000)


def test_in_japanese_and_with_the_server_stopped(page, server):
    prefer_japanese(page)
    link(page, server)
    expect(page.locator("#picture small b").first).to_have_text("競技組織名_その他")
    server.close()
    page.get_by_role("button", name="リンク").click()
    expect(page.locator("#status")).to_contain_text("サーバーに接続できません")
