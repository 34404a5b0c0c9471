"""The annotation page's API, for one person."""

import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import commands
import psutil
import pytest
from annotating import Tab, exported, write
from dumps import write_dump
from small_wiki import PAGES

import enelink
from enelink.build.pipeline import Inputs, build
from enelink.corpus.reading import read_documents
from enelink.kb.locations import STARTER

ANN = "T1\tCountry 0 3\tドイツ\nT2\tCity 4 6\tパリ\n#1\tAnnotatorNotes T2\t要確認\nX9\tunknown line\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/a.txt").write_text("ドイツとパリ", encoding="utf-8")
    (tmp_path / "corpus/a.ann").write_text(ANN, encoding="utf-8")
    return tmp_path / "corpus"


def saved(folder, annotator="me"):
    return (folder / "annotators" / annotator / "a.ann").read_text(encoding="utf-8")


def answers(source):
    return [m.title for document in read_documents([source], answered_only=True) for m in document.mentions]


def test_opening_a_document_proposes_and_writes_nothing(folder, kb):
    mentions = Tab(folder, kb).document["mentions"]
    assert [(m["link"], m["suggestion"]["title"]) for m in mentions] == [(None, "ドイツ"), (None, "パリ")]
    assert not (folder / "annotators").exists()


def test_an_answer_is_stored_by_page_id_beside_all_that_the_file_had(folder, kb):
    assert Tab(folder, kb).link(0, "ドイツ連邦共和国", section="歴史").is_success
    link = f"N1\tReference T1 Wikipedia:{kb.entity('ドイツ').page_id}\tドイツ#歴史"
    assert set(saved(folder).splitlines()) == {*ANN.splitlines(), link, "A1\tUnanswered T2"}
    assert (folder / "a.ann").read_text(encoding="utf-8") == ANN
    assert answers(folder) == answers(folder / "annotators/me") == ["ドイツ"]


def test_a_programs_links_are_not_a_persons_answers(tmp_path, kb):
    given = [
        {"start": 0, "end": 2, "title": "パリ"},
        {"start": 2, "end": 4, "title": "日本", "confidence": 0.9},
    ]
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "../7", "text": "パリ日本", "mentions": given}))
    mentions = Tab(tmp_path, kb, name="a/%2E%2E/7").document["mentions"]
    assert [m["link"] and m["link"]["title"] for m in mentions] == ["パリ", None]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"link": {"title": "ワシントン"}}, "disambiguation page"),
        ({"link": {"title": "Category:国"}}, "no article"),
        ({"fragments": [[0, 99]]}, "outside the text"),
        ({"fragments": []}, "needs a span"),
        ({"id": "T5\nT6"}, "an id such as"),
        ({"fragments": "all"}, "put.1.fragments"),
    ],
)
def test_a_bad_edit_is_refused_whole(folder, kb, change, cause):
    tab = Tab(folder, kb)
    first, second = tab.document["mentions"]
    response = tab.save(put=[second | {"link": {}}, first | change])
    assert (response.status_code, cause in response.json()["detail"]) == (422, True)
    assert not (folder / "annotators/me/a.ann").exists()


def test_a_mention_with_a_note_is_not_deleted(folder, kb):
    assert "a note or a relation" in Tab(folder, kb).save(remove=["T2"]).json()["detail"]


def test_of_tabs_with_the_same_version_only_one_saves(folder, kb):
    tabs, titles = [Tab(folder, kb) for _ in range(3)], ["ドイツ", "ドイツ語", "日本"]
    with ThreadPoolExecutor() as pool:
        statuses = list(pool.map(lambda tab, title: tab.link(0, title).status_code, tabs, titles))
    assert sorted(statuses) == [200, 409, 409]
    assert answers(folder) == [titles[statuses.index(200)]]


def test_a_copy_of_a_text_that_has_since_changed_is_left_alone(folder, kb):
    tab = Tab(folder, kb)
    tab.link(0, "ドイツ")
    (folder / "a.txt").write_text("ドイツとパリ。", encoding="utf-8")
    assert "another text" in Tab(folder, kb).document["detail"]
    assert "Wikipedia:" in saved(folder)


@pytest.mark.parametrize("place", [{"annotator": "../x"}, {"annotator": ".."}, {"name": "../corpus/a"}])
def test_no_name_leads_out_of_the_folder(folder, kb, place):
    tab = Tab(folder, kb)
    tab.place |= place
    assert tab.client.get("/api/document", params=tab.place).status_code == 422
    assert tab.link(0, "ドイツ").status_code == 422


def test_no_symbolic_link_leads_out_of_the_folder(folder, kb):
    outside = folder.parent / "outside"
    outside.mkdir()
    (outside / "b.txt").write_text("private")
    (folder / "b.txt").symlink_to(outside / "b.txt")
    tab = Tab(folder, kb)
    overview = tab.client.get("/api/project").json()
    assert (overview["documents"], len(overview["skipped"])) == (["a"], 1)
    (folder / "annotators").symlink_to(outside)
    assert "leads out of" in tab.link(0, "ドイツ").json()["detail"]
    assert [path.name for path in outside.iterdir()] == ["b.txt"]


def test_the_guard_is_on(folder, kb):
    assert Tab(folder, kb).client.get("/api/project", headers={"host": "other.example"}).status_code == 403


def test_blind_mode_sends_no_proposal_and_no_settling_view(folder, kb):
    (folder / "b.txt").write_text("ドイツとパリ", encoding="utf-8")
    suggestion = Tab(folder, kb, blind=True).document["mentions"][0]["suggestion"]
    assert suggestion["title"] is None
    assert {confidence for _, confidence in suggestion["candidates"]} == {None}
    assert Tab(folder, kb, name="b", blind=True).document["mentions"] == []
    assert Tab(folder, kb, "settled", blind=True).response.status_code == 422


def test_blind_mode_shows_nobody_elses_answers(folder, kb):
    Tab(folder, kb, "you").answer("ドイツ")
    write(folder, {"a.ann": ANN + "N1\tReference T2 WikipediaTitle:パリ\tパリ\n"})
    tab = Tab(folder, kb, blind=True)
    assert [mention["link"] for mention in tab.mentions] == [None, None]
    assert tab.client.get("/api/project").json()["people"] == ["me"]
    for route in ("document", "progress", "team"):
        assert tab.client.get(f"/api/{route}", params={"annotator": "you", "name": "a"}).status_code == 422


def test_links_kept_by_title_get_their_ids_later(folder, kb):
    Tab(folder, enelink.load(STARTER)).link(0, "ドイツ")
    assert "WikipediaTitle:ドイツ\tドイツ" in saved(folder)
    tab = Tab(folder, kb)
    assert tab.link(1, None).is_success
    assert f"Wikipedia:{kb.entity('ドイツ').page_id}\tドイツ" in saved(folder)
    assert tab.link(1, "パリ").is_success


def test_renamed_and_deleted_pages_are_reported(folder, kb, tmp_path):
    Tab(folder, kb).answer("ドイツ語", "パリ")
    before = saved(folder)
    pages = {
        title.replace("ドイツ語", "独語").replace("パリ", "Wikipedia:跡"): text
        for title, text in PAGES.items()
    }
    pages["ドイツ語"] = "#REDIRECT [[独語]]"
    newer = build(Inputs([write_dump(tmp_path / "newer.xml", pages)]), tmp_path / "newer")
    tab = Tab(folder, enelink.load(newer))
    renamed, deleted = tab.mentions
    assert renamed["problem"] == {
        "fate": "{name} was renamed to {other}",
        "name": "ドイツ語",
        "other": "独語",
    }
    assert tab.link(1, None).is_success
    assert tab.save(put=[deleted]).is_success, "undoing brings a dead link back"
    result = commands.succeeds("annotate", folder, "--kb", newer, "--resolve")
    page = kb.entity("ドイツ語").page_id
    assert result.stdout.startswith(
        f"ドイツ語 (page {page}) -> 独語 (page {page}) (links: 1)\nUpdated 1 links"
    )
    assert "パリ was deleted" in result.stderr
    assert answers(folder) == ["独語", "パリ"]
    [backup] = folder.glob("annotators/.before-resolve-*/me/a.ann")
    assert backup.read_text(encoding="utf-8") == before


@pytest.mark.parametrize("title", ["ドイツ", "この知識ベースにない記事"])
def test_resolve_refuses_a_link_whose_id_is_another_pages(folder, kb, kb_path, title):
    ann = f"{ANN}N1\tReference T1 Wikipedia:{kb.entity('ドイツ語').page_id}\t{title}\n"
    write(folder, {"annotators/me/a.txt": "ドイツとパリ", "annotators/me/a.ann": ann})
    result = commands.enelink("annotate", folder, "--kb", kb_path, "--resolve")
    assert result.status == 1
    assert (
        f"the id of {title} is that of ドイツ語" in result.stderr and "refused to change 1" in result.stderr
    )
    assert saved(folder) == ann
    assert Tab(folder, kb).link(1, title, page_id=kb.entity("日本").page_id).status_code == 422


def _record(id_, *mentions):
    return json.dumps({"id": id_, "text": "ホゲとパリ", "mentions": mentions}) + "\n"


HOGE, PARIS = {"start": 0, "end": 2}, {"start": 3, "end": 5}
SPANS = "T1\tCompany 0 2\tホゲ\nT2\tCity 3 5\tパリ\n"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"n.ann": SPANS + "N1\tReference T2 WikipediaTitle:パリ\tパリ\n"}, [None, "パリ"]),
        ({"n.ann": SPANS + "N1\tReference T1 Wikipedia:NIL\tNIL\n"}, [None, "?"]),
        ({"n.ann": SPANS}, ["?", "?"]),
        ({"n.jsonl": _record("n", HOGE | {"title": None})}, [None]),
        ({"n.jsonl": _record("n", HOGE | {"title": None}, PARIS | {"answered": False})}, [None, "?"]),
        ({"n.jsonl": _record("n", HOGE, PARIS)}, ["?", "?"]),
        ({"n.jsonl": _record("n", HOGE | {"title": None, "confidence": 0.9})}, ["?"]),
        ({"n.jsonl": _record("n", HOGE | {"title": None}) * 21}, ["?"]),
    ],
)
def test_a_documents_own_nils_stay_and_bare_spans_do_not_become_nils(folder, kb, files, expected):
    write(folder, files | ({"n.txt": "ホゲとパリ"} if "n.ann" in files else {}))
    Tab(folder, kb).answer("ドイツ")
    assert [title for _, title in exported(folder)[0]["n"]] == expected


def test_the_export_keeps_other_fields_and_is_in_the_order_of_the_text(tmp_path, kb):
    record = {"id": "a", "text": "ホゲとパリ", "date": "2024", "mentions": [PARIS | {"note": "首都"}]}
    tab = Tab(write(tmp_path, {"a.jsonl": json.dumps(record)}), kb).answer("パリ")
    tab.save(put=[{"id": "T2", "type": "Company", "fragments": [[0, 2]], "link": {}}])
    [document] = read_documents([tmp_path])
    assert document.extra == {"date": "2024"}
    assert [(m.text, m.extra) for m in document.mentions] == [("ホゲ", None), ("パリ", {"note": "首都"})]


def test_each_mention_has_one_state(tmp_path, kb):
    tab = Tab(write(tmp_path, {"a.txt": "ドイツ、パリ、名古屋、日本"}), kb).answer("ドイツ")
    tab.put(1, type="Date", link={"title": "パリ"})
    tab.put(2, fragments=[[7, 9]])
    tab.save(remove=[tab.mentions[2]["id"]])
    states = json.loads((tmp_path / "annotators/me/a.states").read_bytes())["marks"]
    assert [
        (m["origin"][:2], m["state"], bool(m["link"])) for m in sorted(states, key=lambda m: m["id"])
    ] == [
        ([0, 3], "confirmed", True),
        ([4, 6], "changed", False),
        ([7, 10], "removed", False),
        ([11, 13], "not reached", False),
    ]
    assert [m["start"] for m in Tab(tmp_path, kb).mentions] == [0, 4, 11]
    assert exported(tmp_path)[0] == {"a": [("ドイツ", "ドイツ"), ("パリ", "?")]}


def test_another_program_may_edit_the_ann_file(folder, kb):
    tab = Tab(folder, kb).answer("ドイツ")
    edited = "T2\tCity 4 6\tパリ\nN1\tReference T2 Wikipedia:NIL\tNIL\nT7\tPerson 3 4\tと\n"
    write(folder, {"annotators/me/a.ann": edited})
    assert tab.link(1, "パリ").status_code == 409
    assert exported(folder)[0] == {"a": [("と", "?"), ("パリ", None)]}


def test_a_folder_whose_line_ends_were_converted_keeps_its_answers_on_their_words(tmp_path, kb):
    imported = "T1\tCity 1 3\tパリ\nN1\tReference T1 WikipediaTitle:パリ\tパリ\nT2\tCountry 4 6\t日本\n"
    write(tmp_path, {"a.txt": "\nドイツ\nパリ", "b.txt": "\nパリ\n日本", "b.ann": imported})
    Tab(tmp_path, kb).answer("ドイツ")
    Tab(tmp_path, kb, name="b").link(1, "日本")
    before = exported(tmp_path)
    for path in filter(Path.is_file, tmp_path.rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert exported(tmp_path) == before
    states = [
        [(m["start"], m["state"] == "not reached") for m in Tab(tmp_path, kb, name=n).mentions] for n in "ab"
    ]
    assert states == [[(2, False), (7, True)], [(2, True), (6, False)]]


@pytest.mark.parametrize(("content", "cause"), [('{"format": 3}', "newer enelink"), ("[", "is damaged")])
def test_states_that_cannot_be_read_are_left_alone(folder, kb, content, cause):
    tab = Tab(folder, kb).answer("ドイツ")
    write(folder, {"annotators/me/a.states": content})
    assert cause in tab.link(1, "パリ").json()["detail"]
    assert (folder / "annotators/me/a.states").read_text() == content


@pytest.mark.parametrize("restarted", [True, False])
def test_an_answer_to_a_text_that_has_since_changed_is_refused(tmp_path, kb, restarted):
    tab = Tab(write(tmp_path, {"a.txt": "ドイツとパリ"}), kb)
    write(tmp_path, {"a.txt": "きのう、ドイツとパリ"})
    if restarted:
        tab.client = Tab(tmp_path, kb).client
    assert tab.link(0, "ドイツ").status_code == 409
    assert not (tmp_path / "annotators/me/a.ann").exists()


def test_a_save_whose_reply_was_lost_can_be_sent_again(folder, kb):
    tab = Tab(folder, kb)
    first = tab.document["version"]
    reply = tab.link(0, "ドイツ").json()
    tab.client, tab.document["version"] = Tab(folder, kb).client, first
    assert tab.link(0, "ドイツ").json() == reply
    tab.answer("ドイツ語")
    tab.document["version"] = first
    assert tab.link(0, "ドイツ").status_code == 409, "a request that was held up must not undo later ones"


def test_names_that_differ_only_in_case_or_width_are_not_two_people(folder, kb):
    for name in ("Tanaka", "山田\u3000太郎"):
        Tab(folder, kb, name).answer("ドイツ")
    for name in ("tanaka", "Ｔanaka", "山田 太郎", "Settled"):
        assert "only in letter case or width" in Tab(folder, kb, name).document["detail"]
    assert sorted(path.name for path in (folder / "annotators").iterdir()) == ["Tanaka", "山田\u3000太郎"]


@contextmanager
def _read_only(own_folder):
    own_folder.chmod(0o555)
    yield
    own_folder.chmod(0o755)


@contextmanager
def _full(own_folder):
    """A limit on the size of files that the `.ann` fits and the states do not."""
    process = psutil.Process()
    before = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (300, before[1]))
    try:
        yield
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, before)


@contextmanager
def _unprivileged(folder):
    """Permissions do not bind root, so it hands the folder to nobody and acts as nobody."""
    if os.geteuid() != 0:
        yield
        return
    for path in (folder, *folder.rglob("*")):
        os.chown(path, 65534, -1)
    os.seteuid(65534)
    try:
        yield
    finally:
        os.seteuid(0)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's permissions and limits")
@pytest.mark.parametrize("disk", [_read_only, _full])
def test_a_disk_that_takes_nothing_loses_nothing(kb, disk):
    with tempfile.TemporaryDirectory() as name:
        folder = write(Path(name), {"a.txt": "ドイツとパリ", "a.ann": ANN})
        tab = Tab(folder, kb).answer("ドイツ")
        before = commands.contents(folder / "annotators/me")
        with _unprivileged(folder):
            with disk(folder / "annotators/me"):
                assert tab.link(1, "パリ").status_code == 507
            assert commands.contents(folder / "annotators/me") == before
            assert tab.link(1, "パリ").is_success
        assert answers(folder) == ["ドイツ", "パリ"]
