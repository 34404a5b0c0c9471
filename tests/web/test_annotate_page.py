"""The annotation page in real browsers, against servers that these tests start on loopback."""

import asyncio
import json
import random
import subprocess
import sys
from contextlib import ExitStack

import pytest
from annotating import ScriptedLinker, Tab, exported, write
from browsers import PHONE, TABLET, double_click, only_in_chromium, overflows, prefer_japanese, serving
from fastapi import Response
from playwright.sync_api import expect

from enelink.corpus.reading import read_documents
from enelink.web.annotate.app import create_app
from enelink.web.annotate.project import Project

TAGGED = (
    "😀\r\n<Date>昨日</Date>、<Country>ドイツ</Country>から<City>パリ</City>へ。\r\n"
    "𠮷田は<Country>ドイツ</Country>に帰る。"
)


@pytest.fixture
def faults():
    """What goes wrong with the next requests to the API: "lost" replies, or a server that "hangs"."""
    return []


@pytest.fixture
def start(page, tmp_path, kb, faults):
    """Write a document, serve its folder and open the page. Returns the address."""

    def faulty(app):
        async def drop(message):
            pass

        async def call(scope, receive, send):
            fault = faults.pop(0) if faults and scope["path"].startswith("/api") else None
            if fault == "hangs":
                while (await receive())["type"] != "http.disconnect":
                    await asyncio.sleep(0)
            elif fault == "lost":
                await app(scope, receive, drop)
                await Response(status_code=502)(scope, receive, send)
            else:
                await app(scope, receive, send)

        return call

    def start(content=TAGGED, name="a.txt", token=None, **options):
        project = Project(write(tmp_path, {name: content}), ScriptedLinker(kb), **options)
        address = servers.enter_context(serving(faulty(create_app(project, "me", token))))
        visit(page, f"{address}?token={token}" if token else address)
        return address

    with ExitStack() as servers:
        yield start


def visit(page, address):
    page.goto(address)
    page.locator("#status:not(:empty)").wait_for()


def click(page, label):
    page.locator("#keys button", has_text=label).click()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def select(page, string):
    page.evaluate(
        """(string) => {
          const nodes = [...document.querySelectorAll("#text span")].map((span) => span.firstChild);
          const point = (at, index = 0) =>
            at > nodes[index].length ? point(at - nodes[index].length, index + 1) : [nodes[index], at];
          const at = nodes.map((node) => node.data).join("").indexOf(string);
          getSelection().setBaseAndExtent(...point(at), ...point(at + string.length));
        }""",
        string,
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
    expect(page.locator("#same")).to_contain_text("ドイツ → ドイツ for 1 more")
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


def test_a_proposed_type_follows_the_article_and_a_chosen_one_stays(page, start, stored):
    address = start("名古屋に着いた。")
    press(page, "2")
    assert stored(("title", "type")) == [("名古屋駅", "Station")]
    visit(page, address)
    press(page, "1")
    assert stored(("title", "type")) == [("名古屋市", "City")]
    retype(page, "神名")
    press(page, "2")
    assert stored(("title", "type")) == [("名古屋駅", "God")]
    retype(page, "Date")
    expect(page.locator("#current")).to_contain_text("never linked")
    assert stored(("title", "type")) == []


def retype(page, name):
    """Waits for the candidates that the new type gives."""
    press(page, "t")
    page.keyboard.insert_text(name)
    with page.expect_response("**/api/suggestion*"):
        press(page, "Enter")
    expect(page.locator(".choice", has_text="%")).to_have_count(0 if name == "Date" else 2)


def test_search_sections_and_disambiguation_pages(page, start, stored):
    start()
    press(page, "/")
    page.keyboard.insert_text("ワシントン")
    page.locator(".choice[aria-disabled=true]").click(force=True)
    expect(page.locator("#notice")).to_contain_text("disambiguation page")
    expect(page.locator(".choice kbd").first).to_be_hidden()
    page.locator("#query").fill("フランス")
    press(page, "Enter")
    expect(page.locator("#current h1")).to_have_text("パリ")
    press(page, "s")
    page.keyboard.insert_text("歴史")
    press(page, "Enter", "ArrowLeft")
    expect(page.locator("#current")).to_contain_text("Linked to パリ § 歴史")
    press(page, "s", "Enter", "ArrowLeft")
    expect(page.locator("#current")).to_contain_text("Linked to パリ § 歴史")
    assert stored() == [("ドイツ", "フランス"), ("パリ", "パリ")]


def test_an_input_method_triggers_no_key(page, start, tmp_path):
    only_in_chromium(page, "only Chromium lets a test compose text")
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
    assert stored(("start", "end")) == [(11, 13), (17, 19), (20, 24)]
    expect(page.locator("#count")).to_have_text("3 of 3")


def test_a_dismissed_proposal_stays_away_and_an_unconfirmed_one_is_not_saved(page, start, stored, tmp_path):
    address = start("ドイツとフランスと名古屋とパリを訪れた。")
    press(page, "d", "Enter")
    assert stored() == [("フランス", "フランス")]
    assert "名古屋" not in (tmp_path / "annotators/me/a.ann").read_text(encoding="utf-8")
    press(page, ",")
    expect(page.locator("#current")).to_contain_text("The span and type are saved")
    stored()
    assert exported(tmp_path)[0] == {"a": [("フランス", "フランス"), ("名古", "?")]}
    press(page, "d")
    stored()
    visit(page, address)
    expect(page.locator("#text .mention")).to_have_text(["フランス", "パリ"])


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


def test_a_failed_save_is_shown_and_can_be_tried_again(page, start, stored, tmp_path, faults):
    start()
    (tmp_path / "annotators").write_text("a file in the folder's way")
    press(page, "Enter")
    expect(page.locator("#status")).to_have_text("Not saved")
    faults.append("lost")
    press(page, "/", "a")
    expect(page.locator("#notice")).to_contain_text("502")
    expect(page.locator("#retry")).to_have_text("Try again")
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


def test_blind_mode_has_nothing_to_accept(page, start, tmp_path):
    (tmp_path / "annotators/you").mkdir(parents=True)
    start(blind=True, token="secret")
    press(page, "Enter")
    expect(page.locator("#notice")).to_contain_text("Nothing is proposed")
    expect(page.locator("#text .proposed, .choice[aria-selected=true]")).to_have_count(0)
    expect(page.locator("#annotator option")).to_have_text(["me"])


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
        [*command, "--blind", "--kb", kb_path, "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            visit(page, next(line for line in server.stderr if line.startswith("Open ")).split()[1])
            press(page, *["n"] * 10)
            expect(page.locator("#status")).to_have_text("Saved")
            press(page, *["n"] * 10)
        finally:
            server.kill()
    press(page, "n")
    expect(page.locator("#failure")).to_contain_text("cannot be reached")
    waiting = int(page.locator("#failure span").text_content().split()[-1].rstrip("."))
    shown_as_saved = page.locator("#text .nil").count() - waiting
    [document] = read_documents([tmp_path], answered_only=True)
    assert len(document.mentions) >= shown_as_saved >= 10


@pytest.mark.parametrize(("fault", "cause"), [("lost", "answered 502"), ("hangs", "does not answer")])
def test_no_answer_is_dropped_when_a_reply_does_not_come(page, start, stored, faults, fault, cause):
    start()
    expect(page.locator("#finished")).to_have_text("0 of 1 done")
    faults.append(fault)
    page.evaluate(
        """() => {
          const wait = setTimeout;
          window.setTimeout = (then, delay) => wait(then, delay / 10);
          for (const key of "nn")
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
          window.setTimeout = wait;
        }"""
    )
    expect(page.locator("#failure")).to_contain_text(cause)
    page.locator("#retry").click()
    assert stored() == [("ドイツ", None), ("パリ", None)]


def test_progress_outlasts_a_reload_and_the_bare_address_opens_what_is_left(page, start, tmp_path):
    write(tmp_path, {"b.txt": "名前のない文。", "c.txt": "パリ", "d.txt": "日本"})
    address = start("ドイツ")
    for keys, following in ((["Enter", "Enter"], "名前のない文。"), (["Enter"], "パリ")):
        press(page, *keys)
        expect(page.locator("#text")).to_have_text(following)
    press(page, "Enter")
    expect(page.locator("#finished")).to_have_text("3 of 4 done")
    visit(page, address)
    expect(page.locator("#finished")).to_have_text("3 of 4 done")
    expect(page.locator("#text")).to_have_text("日本")
    page.get_by_text("Everybody's progress").click()
    expect(page.locator("#people")).to_contain_text("3 of 4 done, 2 answered")


def test_enter_confirms_an_imported_link_as_it_is(page, start, stored, tmp_path):
    mention = {"start": 0, "end": 3, "type": "City", "title": "名古屋駅", "section": "歴史"}
    start(json.dumps({"id": "a", "text": "名古屋", "mentions": [mention]}), "a.jsonl")
    expect(page.locator("#count")).to_have_text("0 of 1")
    press(page, "Enter")
    stored()
    [mark] = json.loads((tmp_path / "annotators/me/a.states").read_bytes())["marks"]
    assert (mark["state"], mark["link"]["title"], mark["link"]["section"]) == (
        "confirmed",
        "名古屋駅",
        "歴史",
    )


def test_a_settled_answer_spreads_with_its_type(page, start, stored, tmp_path, kb):
    address = start("川崎と川崎と川崎")
    Tab(tmp_path, kb, "A").answer(*["川崎市"] * 3)
    team, tab = (
        {"type": "Pro_Sports_Organization", "link": {"title": "川崎フロンターレ"}},
        Tab(tmp_path, kb, "B"),
    )
    for index in range(3):
        tab.put(index, **team)
    visit(page, f"{address}?annotator=settled")
    press(page, "2", "a")
    assert stored(("type", "title"), "settled") == [(team["type"], "川崎フロンターレ")] * 3


def test_the_same_string_is_answered_where_the_linker_missed_it(page, start, stored):
    start("京都と東京都と京都。パリ")
    select(page, "京都")
    press(page, "m")
    expect(page.locator("#current h1")).to_have_text("京都")
    press(page, "n", "ArrowRight", "a")
    expect(page.locator("#notice")).to_contain_text("Answer a mention first")
    press(page, "ArrowLeft", "a")
    assert stored(("start", "title")) == [(0, None), (7, None)]


def test_the_mouse_alone_acts_on_the_mention_that_is_shown(page, start, stored):
    start()
    double_click(page.locator(".choice", has_text="ドイツ語").first)
    click(page, "Section")
    page.keyboard.insert_text("歴史")
    page.locator(".choice").click()
    expect(page.locator("#current")).to_contain_text("Linked to ドイツ語 § 歴史")
    click(page, "Type")
    page.locator("#cancel").click()
    click(page, "Next")
    double_click(page.locator("#keys button", has_text="Accept"))
    assert stored() == [("ドイツ", "ドイツ語"), ("パリ", "パリ")]
    click(page, "NIL")
    click(page, "Replace all")
    select(page, "𠮷田")
    click(page, "Resize")
    expect(page.locator("#notice")).to_contain_text("overlaps the mention")
    select(page, "パリへ")
    click(page, "Resize")
    assert stored() == [("ドイツ", None), ("パリへ", "パリ"), ("ドイツ", None)]


def test_a_nudge_never_splits_a_character(page, start, stored):
    family, flag = "👨\u200d👩\u200d👧", "🇯🇵"
    start(f"{family}パリ{flag}{flag}")
    press(page, "[", ".", "n")
    assert stored() == [(f"{family}パリ{flag}", None)]


@pytest.mark.parametrize("annotator", ["me", "settled"])
def test_after_random_keys_the_screen_is_what_a_reload_shows(page, start, tmp_path, kb, annotator):
    address = start("ドイツとパリと名古屋、ドイツと川崎と名古屋。")
    Tab(tmp_path, kb, "A").answer("ドイツ", "パリ", "名古屋市", "ドイツ")
    Tab(tmp_path, kb, "B").answer("ドイツ語", "パリ", None)
    chance, keys = random.Random(0), [*"12nuuuaAd[],.", "ArrowRight", "ArrowLeft"]
    look = """[...document.querySelectorAll("#text span, #count")]
        .map((node) => node.textContent + node.className.replace(" current", ""))"""
    visit(page, f"{address}?annotator={annotator}")
    for _ in range(3):
        press(page, *chance.choices(keys, k=15))
        expect(page.locator("#status")).to_have_text("Saved")
        before = page.evaluate(look)
        visit(page, f"{address}?annotator={annotator}")
        assert page.evaluate(look) == before


def test_the_panels_yield_to_the_text(page, start, tmp_path):
    write(tmp_path, {"b.txt": "パリ"})
    start()
    for size in (TABLET, {"width": 640, "height": 800}, {"width": 320, "height": 640}, PHONE):
        page.set_viewport_size(size)
        assert page.locator("#text").bounding_box()["width"] >= min(size["width"], 400)
        assert not overflows(page, "html, header, #keys")
        for part in ("#text .current", ".choice", "#keys button"):
            expect(page.locator(part).first).to_be_in_viewport()
    page.locator("#menu").click()
    page.locator("#documents button").last.click()
    expect(page.locator("#text")).to_have_text("パリ")
    expect(page.locator("nav")).to_be_hidden()


def test_a_browser_that_prefers_japanese_gets_it(page, start):
    prefer_japanese(page)
    start()
    expect(page.locator("#status")).to_have_text("保存済み")
    expect(page.locator("#current .badge")).to_have_text("国名")
    expect(page.locator("#keys")).to_contain_text("確定")
