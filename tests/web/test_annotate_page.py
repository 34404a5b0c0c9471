"""The annotation page in a real Chromium, against servers that these tests start on loopback."""

import shutil
import socket
import subprocess
import sys
import threading

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from enelink.corpus.reading import read_documents
from enelink.web.annotate.app import create_app
from enelink.web.annotate.project import Project

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
# Only a limit: a cold linker compiles its kernels before it answers.
expect.set_options(timeout=90_000)

TAGGED = (
    "😀\r\n<Date>昨日</Date>、<Country>ドイツ</Country>から<City>パリ</City>へ。\r\n"
    "𠮷田は<Country>ドイツ</Country>に帰る。"
)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_context() as context:
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert errors == []


@pytest.fixture
def start(page, tmp_path, kb):
    """Write a document, serve its folder and open the page. Returns the address."""
    running = []

    def start(content=TAGGED, name="a.txt", token=None, **options):
        (tmp_path / name).write_bytes(content.encode())
        app = create_app(Project(tmp_path, kb, **options), "me", token)
        listener = socket.create_server(("127.0.0.1", 0))
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off"))
        running.append((server, threading.Thread(target=server.run, args=([listener],))))
        running[-1][1].start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        visit(page, f"{address}?token={token}" if token else address)
        return address

    yield start
    for server, thread in running:
        server.should_exit = server.force_exit = True
        thread.join()


def visit(page, address):
    page.goto(address)
    expect(page.locator("#status")).to_have_text("Saved")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def select(page, string):
    page.evaluate(
        "(string) => { getSelection().collapse(document.getElementById('text'), 0); find(string) }", string
    )


@pytest.fixture
def stored(page, tmp_path):
    """The answers on disk, once the page says that they are saved."""

    def stored(fields=("text", "title"), annotator="me"):
        expect(page.locator("#status")).to_have_text("Saved")
        [document] = read_documents([tmp_path / "annotators" / annotator], answered_only=True)
        return [tuple(getattr(mention, name) for name in fields) for mention in document.mentions]

    return stored


def test_one_key_each_to_accept_spread_mark_nil_and_undo(page, start, stored):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    address = start()
    expect(page.locator("#current h1")).to_have_text("ドイツ")
    expect(page.locator(".choice[aria-selected=true]")).to_contain_text("中央ヨーロッパに位置する")
    press(page, "Enter")
    assert stored(("start", "end", "title")) == [(6, 9, "ドイツ")]
    press(page, "a", "n")
    assert stored() == [("ドイツ", "ドイツ"), ("パリ", None), ("ドイツ", "ドイツ")]
    expect(page.locator("#count")).to_have_text("3 of 3")
    press(page, "u", "Control+z")
    assert stored() == [("ドイツ", "ドイツ")]
    assert [page.locator(f"#text .{state}").count() for state in ("linked", "proposed", "excluded")] == [
        1,
        2,
        1,
    ]
    assert all(url.startswith(address) for url in requests)


def test_another_candidate_brings_its_type_to_a_proposed_mention(page, start, stored, kb):
    start("名古屋に着いた。")
    other = page.locator(".choice[aria-selected=false]").filter(has_text="名古屋").first
    title = other.locator("b").inner_text()
    press(page, other.locator("kbd").inner_text())
    assert stored(("title", "type")) == [(title, kb.entity(title).type)]


def test_search_sections_and_disambiguation_pages(page, start, stored):
    start()
    press(page, "/")
    page.keyboard.insert_text("ワシントン")
    page.locator(".choice[aria-disabled=true]").click(force=True)
    expect(page.locator("#notice")).to_contain_text("disambiguation page")
    page.locator("#query").fill("フランス")
    press(page, "Enter")
    expect(page.locator("#current h1")).to_have_text("パリ")
    press(page, "s")
    page.keyboard.insert_text("歴史")
    press(page, "Enter", "ArrowLeft")
    expect(page.locator("#current")).to_contain_text("Linked to パリ § 歴史")
    assert stored() == [("ドイツ", "フランス"), ("パリ", "パリ")]


def test_an_input_method_triggers_no_key(page, start, tmp_path):
    start()
    devtools = page.context.new_cdp_session(page)
    devtools.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": "n", "windowsVirtualKeyCode": 229})
    press(page, "/", "n", "1", "Backspace", "Backspace")
    devtools.send("Input.imeSetComposition", {"text": "パリ", "selectionStart": 2, "selectionEnd": 2})
    expect(page.locator(".choice b").first).to_have_text("パリ")
    devtools.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13}
    )
    expect(page.locator("#query")).to_be_focused()
    expect(page.locator("#count")).to_have_text("0 of 3")
    assert not (tmp_path / "annotators").exists()


def test_add_resize_retype_and_delete_keep_exact_offsets(page, start, stored):
    start()
    select(page, "𠮷田は")
    press(page, "m")
    expect(page.locator("#current h1")).to_have_text("𠮷田は")
    press(page, "Escape", ",", "t")
    page.keyboard.insert_text("神名")
    press(page, "Enter")
    expect(page.locator("#current .badge")).to_have_text("God")
    press(page, "n")
    assert stored(("start", "end", "text", "type")) == [(17, 19, "𠮷田", "God")]
    select(page, "ドイツに")
    press(page, "r", "n", "d", "n")
    assert stored(("start", "end")) == [(11, 13), (20, 24), (17, 19)]
    expect(page.locator("#count")).to_have_text("3 of 3")


def test_a_dismissed_proposal_stays_away_and_an_unconfirmed_one_is_not_saved(page, start, stored, tmp_path):
    address = start("ドイツとフランスとホンジュラスを訪れた。")
    press(page, "d", "Enter")
    assert stored() == [("フランス", "フランス")]
    assert "ホンジュラス" not in (tmp_path / "annotators/me/a.ann").read_text(encoding="utf-8")
    visit(page, address)
    expect(page.locator("#text .mention")).to_have_text(["フランス", "ホンジュラス"])


def test_enter_goes_on_to_the_next_document(page, start, tmp_path):
    (tmp_path / "b.txt").write_text("<City>パリ</City>", encoding="utf-8")
    start("<Country>日本</Country>")
    press(page, "Enter", "Enter")
    expect(page.locator("#current h1")).to_have_text("パリ")
    expect(page.locator("#finished")).to_have_text("1 of 2 done")


def test_a_stale_tab_is_stopped(page, start, stored):
    address = start()
    stale = page.context.new_page()
    visit(stale, address)
    press(page, "Enter")
    assert stored() == [("ドイツ", "ドイツ")]
    press(stale, "n")
    expect(stale.locator("#failure")).to_contain_text("changed elsewhere")
    stale.locator("#retry").click()
    expect(stale.locator("#text .linked")).to_have_count(1)
    assert stored() == [("ドイツ", "ドイツ")]


def test_a_failed_save_is_shown_and_can_be_tried_again(page, start, stored, tmp_path):
    start()
    (tmp_path / "annotators").write_text("a file in the folder's way")
    press(page, "Enter")
    expect(page.locator("#status")).to_have_text("Not saved")
    (tmp_path / "annotators").unlink()
    page.locator("#retry").click()
    assert stored() == [("ドイツ", "ドイツ")]


def test_disagreements_are_settled(page, start, stored):
    address = start()
    press(page, "Enter", "Enter")
    stored()
    visit(page, f"{address}?annotator=you")
    press(page, "Enter", "n")
    stored(annotator="you")
    page.locator("#annotator").select_option("settled")
    expect(page.locator("#text .disputed")).to_have_text(["パリ"])
    expect(page.locator(".choice small").nth(1)).to_have_text("you")
    press(page, "2")
    assert stored(annotator="settled") == [("ドイツ", "ドイツ"), ("パリ", None)]


def test_blind_mode_has_nothing_to_accept(page, start):
    start(blind=True, token="secret")
    press(page, "Enter")
    expect(page.locator("#notice")).to_contain_text("Nothing is proposed")
    expect(page.locator("#text .proposed, .choice[aria-selected=true]")).to_have_count(0)


def test_markup_is_shown_as_text(page, start, tmp_path):
    markup = "<img src=x><i>"
    ann = f"T1\t<i> 0 14\t{markup}\nN1\tReference T1 Wikipedia:99999\t{markup}\n"
    (tmp_path / f"{markup}.ann").write_text(ann)
    start(markup, f"{markup}.txt")
    for place in ("#text", "#documents", "#current", "#choices"):
        expect(page.locator(place)).to_contain_text(markup)
    expect(page.locator("img, i")).to_have_count(0)


def test_what_was_shown_as_saved_outlasts_a_kill(page, tmp_path, kb_path):
    (tmp_path / "a.txt").write_text("<City>パリ</City>、" * 40, encoding="utf-8")
    command = [sys.executable, "-m", "enelink", "annotate", tmp_path]
    with subprocess.Popen(
        [*command, "--kb", kb_path, "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            visit(page, next(line for line in server.stderr if line.startswith("Open ")).split()[1])
            press(page, *["Enter"] * 10)
            expect(page.locator("#status")).to_have_text("Saved")
            press(page, *["Enter"] * 10)
        finally:
            server.kill()
    press(page, "Enter")
    expect(page.locator("#failure")).to_contain_text("cannot be reached")
    waiting = int(page.locator("#failure span").inner_text().split()[-1].rstrip("."))
    shown_as_saved = page.locator("#text .linked").count() - waiting
    [document] = read_documents([tmp_path], answered_only=True)
    assert len(document.mentions) >= shown_as_saved >= 10
