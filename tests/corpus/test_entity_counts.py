import pytest

from enelink import Document, Mention, count_entities
from enelink.corpus.entity_counts import EntityCount, Pair


def document(id_, text, type_="Company", **titles):
    """The words between slashes are the mentions."""
    mentions, at = [], 0
    for number, piece in enumerate(text.split("/")):
        if number % 2:
            mentions.append(Mention(at, at + len(piece), piece, type_, titles.get(piece)))
        at += len(piece)
    return Document(text.replace("/", ""), mentions, id_)


def test_entities_are_counted_by_article_with_their_documents_and_pairs():
    titles = {"日銀": "日本銀行", "日本銀行": "日本銀行", "ソニー": "ソニー"}
    documents = [
        document("a", "/日銀/と/ソニー/と/日本銀行/", **titles),
        document("b", "/ソニー/と/日銀/と/ホゲ/", **titles),
        document("c", "/2024年/", "Date"),
        document(None, "/日銀/", **titles),
    ]
    entities, pairs = count_entities(iter(documents), top=2)
    assert entities == [
        EntityCount("日本銀行", "Company", "日本銀行", None, 4, ["a", "b", 4]),
        EntityCount("ソニー", "Company", "ソニー", None, 2, ["a", "b"]),
    ]
    assert pairs == [Pair("日本銀行", "ソニー", 2), Pair("日本銀行", "ホゲ", 1)]


@pytest.mark.parametrize(
    ("text", "type_", "counts"),
    [
        ("/山田/氏。/山田太郎/は/太郎/と", "Person", {"山田太郎": 3}),
        ("/山田太郎/と/山田花子/。/山田/は", "Person", {"山田太郎": 1, "山田花子": 1, "山田": 1}),
        (
            "/株式会社ホゲテック/、/ホゲテック（株）/、/ホゲテック/、/ホゲ/",
            "Company",
            {"株式会社ホゲテック": 4},
        ),
        ("/ホゲテック/の子会社/ホゲテック販売/", "Company", {"ホゲテック": 1, "ホゲテック販売": 1}),
        ("/Hoge ROS/と/OS/と/Hoge/", "Company", {"Hoge ROS": 2, "OS": 1}),
        ("/ホゲ技術研究所/（/HGR/）。/HGR/は", "Company", {"ホゲ技術研究所": 3}),
    ],
)
def test_a_nil_names_short_and_long_forms_are_one(text, type_, counts):
    assert {e.name: e.mentions for e in count_entities([document("a", text, type_)]).entities} == counts


def test_a_short_form_in_another_document_stands_alone():
    documents = [document("a", "/山田太郎/", "Person"), document("b", "/山田/", "Person")]
    assert len(count_entities(documents).entities) == 2


@pytest.mark.parametrize(
    ("ids", "of_a_nil", "expected"),
    [
        (["c-4", "c-4"], None, "c-4"),
        ([None, "c-4"], None, "c-4"),
        (["c-4", "c-5"], None, None),
        (["T1"], "T2", None),
    ],
)
def test_an_article_has_the_id_of_its_one_own_row(ids, of_a_nil, expected):
    toyota = Mention(0, 3, "トヨタ", "Company", "トヨタ自動車", url="https://w.example/t", confidence=0.9)
    nil = Mention(4, 6, "ホゲ", "Company", confidence=0.9, id=of_a_nil)
    entities, _ = count_entities(Document("トヨタとホゲ", [toyota._replace(id=id_), nil]) for id_ in ids)
    assert {e.name: (e.id, e.mentions) for e in entities} == {
        "トヨタ自動車": (expected, len(ids)),
        "ホゲ": (None, len(ids)),
    }
