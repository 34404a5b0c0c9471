"""What users stored with each format version still opens whole. Never make these files again.

`1/kb.tar.xz` was built from `small_wiki`, and each `kb-with-corpus.tar.xz` with `taught_corpus` too.
Each `kb-with-ranker.tar.xz` stores its day's shipped ranker as if the build had adapted it.
`1/corpus` was saved through the annotation page's API, with
model-labelled answers under two names. So was `2/corpus`, which has a plain text and a settled dispute too.
"""

import shutil
import tarfile
from pathlib import Path

import pytest
from annotating import Tab, exported, write
from fastapi.testclient import TestClient
from taught_corpus import FOUND, UNSEEN

import enelink
from enelink.corpus.reading import read_documents
from enelink.web.annotate.app import create_app
from enelink.web.annotate.project import Project

VERSION_1 = Path(__file__).parent / "1"
VERSION_2 = Path(__file__).parent / "2"


def unpacked(path, folder):
    with tarfile.open(path) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (folder / Path(member.name).name).write_bytes(archive.extractfile(member).read())
    return enelink.load(folder)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return unpacked(VERSION_1 / "kb.tar.xz", tmp_path_factory.mktemp("stored"))


@pytest.mark.parametrize("version", [VERSION_1, VERSION_2], ids=["1", "2"])
def test_what_a_corpus_taught_stays_beside_the_network(stored, tmp_path, version):
    taught = unpacked(version / "kb-with-corpus.tar.xz", tmp_path)
    assert [(m.text, m.type) for m in taught.link(UNSEEN).mentions] == FOUND
    assert [(m.text, m.type) for m in stored.link(UNSEEN).mentions] == FOUND[1:]
    assert taught.link("回答者は「今の家に住み続けたい」を選んだ。").mentions == []


@pytest.mark.parametrize("version", [2, 3])
def test_an_adapted_ranker_stays(tmp_path, version):
    adapted = unpacked(Path(__file__).parent / str(version) / "kb-with-ranker.tar.xz", tmp_path)
    assert adapted.stored.manifest["format_version"] == version
    assert "ranker.linear" in adapted.stored.arrays
    titles = [
        m.title for m in adapted.link("ドイツの選手が名古屋駅に着いた。", types="Location,Facility").mentions
    ]
    assert titles == ["ドイツ", "名古屋駅"]


def test_the_dictionary(stored):
    entries = [row for batch in stored.dictionary(threshold=0, all_classes=True) for row in batch.to_pylist()]
    assert len(entries) == 49
    assert stored.entity_by_id(7)[:6:5] == ("ドイツ連邦共和国", "ドイツ")
    nagoya = stored.entity("名古屋駅")
    assert (nagoya.type, nagoya.page_id, nagoya.reading) == ("Station", 18, "なごやえき")
    assert nagoya.lead.endswith("鉄道駅である。")
    assert [entity.title for entity in stored.type_of("jasrac")] == ["日本音楽著作権協会"]
    assert "基礎情報 会社" in stored.explain("青葉コンピューター")[0][0]


def test_the_models(stored):
    text = "2002年、ホンジュラスと対戦したワールドカップの後、森川修造さんは青葉コンピューターに入社した。"
    assert [(m.text, m.type, m.title) for m in stored.link(text).mentions] == [
        ("2002年", "Date", None),
        ("ホンジュラス", "Sports_Organization_Other", "サッカーホンジュラス代表"),
        ("ワールドカップ", "Game", "2002 FIFAワールドカップ"),
        ("森川修造", "Person", None),
        ("青葉コンピューター", "Company", "青葉コンピューター"),
    ]


@pytest.mark.parametrize(("method", "confidence"), [("anchor-prior", 0.6), ("dictionary", 0.596)])
def test_the_counts(stored, method, confidence):
    document = enelink.Document("名古屋", [enelink.Mention(0, 3, "名古屋")])
    (mention,) = stored.link(document, given=True, method=method).mentions
    assert mention.confidence == pytest.approx(confidence, abs=0.005)


def test_the_shipped_ranker_overrules_the_counts(stored):
    (mention,) = stored.link("名古屋で大きな祭りが開かれた。").mentions
    assert mention.title == "名古屋市"


def test_the_annotations(stored, tmp_path):
    def answers(source):
        (document,) = read_documents([VERSION_1 / "corpus" / source], answered_only=True)
        return [(m.text, m.type, m.title, m.page_id) for m in document.mentions]

    agreed = [("ドイツ", "Country", "ドイツ", 2), ("ホゲ商事", "Company", None, None)]
    assert answers("annotators/first") == [*agreed, ("名古屋", "City", "名古屋市", 17)]
    assert answers("annotators/second") == [*agreed, ("名古屋", "City", "名古屋駅", 18)]
    assert answers(".") == agreed

    folder = shutil.copytree(VERSION_1 / "corpus", tmp_path / "corpus")
    client = TestClient(create_app(Project(folder, stored), "first"), base_url="http://localhost")
    opened = client.get("/api/document", params={"annotator": "first", "name": "news"}).json()
    assert opened["mentions"][0]["link"]["section"] == "歴史"
    assert len(opened["mentions"]) == 4


def test_a_save_migrates_format_1_and_keeps_its_answers(stored, tmp_path):
    folder = shutil.copytree(VERSION_1 / "corpus", tmp_path / "corpus")
    before = exported(folder)
    Tab(folder, stored, "first", "news").put(0)
    assert (folder / "annotators/first/news.states").exists()
    assert exported(folder) == before
    assert "AnnotatorNotes T4\t要確認" in (folder / "annotators/first/news.ann").read_text("utf-8")


def test_the_dismissed_proposals_and_settled_copies_of_format_1(stored, tmp_path):
    text, spans = "ドイツとパリと日本", "T1\tCountry 0 3\tドイツ\nN1\tReference T1 Wikipedia:{}\n"
    files = {f"{place}/a.txt": text for place in (".", "annotators/A", "annotators/B", "annotators/settled")}
    files |= {
        "annotators/A/a.ann": spans.format("2\tドイツ"),
        "annotators/A/a.dismissed": "4 6\n",
        "annotators/B/a.ann": spans.format("NIL\tNIL")
        + "T2\tCity 4 6\tパリ\nN2\tReference T2 Wikipedia:10\tパリ\n",
        "annotators/settled/a.ann": spans.format("NIL\tNIL"),
        "annotators/settled/a.dismissed": "4 6\n",
    }
    assert exported(write(tmp_path, files)) == ({"a": [("ドイツ", None)]}, "")
    Tab(tmp_path, stored, "A").link(1, "日本")
    assert [mention["start"] for mention in Tab(tmp_path, stored, "A").mentions] == [0, 7]
    assert exported(tmp_path) == ({"a": [("ドイツ", None), ("日本", "日本")]}, "")


def test_the_annotations_of_format_2(stored):
    folder = VERSION_2 / "corpus"
    answers, said = exported(folder)
    assert answers == {
        "news": [("ドイツ", "ドイツ"), ("ホゲ商事", None), ("名古屋", "名古屋市")],
        "plain": [("パリ", "パリ"), ("川崎", "川崎市"), ("名古屋駅", "名古屋駅")],
    }
    assert "1 dispute is open" in said, "second answered 川崎 again after it was settled"

    def states(person, name):
        return [mention["state"] for mention in Tab(folder, stored, person, name).mentions]

    assert states("first", "news") == ["confirmed", "not reached", "confirmed"]
    assert states("first", "plain") == ["confirmed", "confirmed", "changed"]
    assert states("second", "plain") == ["not reached", "confirmed", "not reached", "not reached"]
    rows = Tab(folder, stored, name="news").client.get("/api/progress", params={"annotator": "first"}).json()
    assert [row["finished"] for row in rows] == [False, True]
