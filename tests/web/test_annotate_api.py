import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from dumps import write_dump
from fastapi.testclient import TestClient
from small_wiki import PAGES
from typer.testing import CliRunner

import enelink
from enelink import cli
from enelink.build.pipeline import Inputs, build
from enelink.corpus.reading import read_documents
from enelink.kb.locations import STARTER
from enelink.web.annotate.app import create_app
from enelink.web.annotate.project import Project

ANN = "T1\tCountry 0 3\tドイツ\nT2\tCity 4 6\tパリ\n#1\tAnnotatorNotes T2\t要確認\nX9\tunknown line\n"


class Tab:
    """One page on one document, calling the application in this process."""

    def __init__(self, folder, kb, annotator="me", name="a", **options):
        self.client = TestClient(
            create_app(Project(folder, kb, **options), "me"), base_url="http://localhost"
        )
        self.place = {"annotator": annotator, "name": name}
        self.response = self.client.get("/api/document", params=self.place)
        self.document = self.response.json()

    def save(self, **edit):
        body = {"version": self.document["version"], "edits": [edit]}
        response = self.client.post("/api/document", params=self.place, json=body)
        if response.is_success:
            self.document["version"] = response.json()["version"]
        return response

    def link(self, index, title, **more):
        return self.save(put=[self.document["mentions"][index] | {"link": {"title": title, **more}}])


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


def test_settling_takes_up_what_is_agreed_later(folder, kb):
    first, second = Tab(folder, kb, "一"), Tab(folder, kb, "二")
    first.link(0, "ドイツ")
    second.link(0, "ドイツ語")
    assert answers(folder) == []
    Tab(folder, kb, "settled").link(0, "ドイツ語")
    second.link(1, "パリ")
    assert answers(folder) == ["ドイツ語", "パリ"]


def test_links_kept_by_title_get_their_ids_later(folder, kb):
    Tab(folder, enelink.load(STARTER)).link(0, "ドイツ")
    assert "WikipediaTitle:ドイツ\tドイツ" in saved(folder)
    tab = Tab(folder, kb)
    assert tab.link(1, None).is_success
    assert f"Wikipedia:{kb.entity('ドイツ').page_id}\tドイツ" in saved(folder)
    assert tab.link(1, "パリ").is_success


def test_renamed_and_deleted_pages_are_reported(folder, kb, tmp_path):
    tab = Tab(folder, kb)
    tab.link(0, "ドイツ語")
    tab.link(1, "パリ")
    pages = {
        title.replace("ドイツ語", "独語").replace("パリ", "Wikipedia:跡"): text
        for title, text in PAGES.items()
    }
    newer = build(Inputs([write_dump(tmp_path / "newer.xml", pages)]), tmp_path / "newer")
    tab = Tab(folder, enelink.load(newer))
    renamed, deleted = tab.document["mentions"]
    assert renamed["problem"] == "ドイツ語 was renamed to 独語"
    assert deleted["problem"].startswith("パリ was deleted")
    assert tab.link(1, None).is_success
    assert tab.save(put=[deleted]).is_success, "undoing brings a dead link back"
    result = CliRunner().invoke(cli.app, ["annotate", str(folder), "--kb", str(newer), "--resolve"])
    assert (result.stdout, "パリ was deleted" in result.stderr) == ("Updated 1 links\n", True)
    assert answers(folder) == ["独語", "パリ"]
