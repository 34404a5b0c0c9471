from collections import Counter

import pyarrow as pa
import pytest
from dumps import write_dump

from enelink.wiki.dump import partition
from enelink.wiki.tables import CATEGORIES, LINKS, PAGES, TEMPLATE_REDIRECTS, TEXTS, scan_partition

WIKI = {
    "楽天グループ": """{{基礎情報 会社
| 社名 = 楽天
| 本社 = [[東京都]]
}}
'''楽天グループ株式会社'''（らくてんグループ、{{lang-en-short|Rakuten Group, Inc.}}）は、
[[東京都|東京]]の[[企業]]。通称は楽天。
== 沿革 ==
[[企業]]である。{{Company-stub}}[[Category:日本の企業]]""",
    "楽天市場": "#転送 [[楽天グループ#電子_商取引]]\n[[Category:通販]] [[店]]",
    "楽天": """'''楽天'''（らくてん）は[[語]]。
* [[日本]]の企業 - [[楽天グループ]]
* [[白居易]] - [[唐]]の詩人
{{aimai}}""",
    "空": "",
    "Category:日本の企業": "[[企業]]。[[Category:各国の企業]]",
    "Template:箱": "[[箱]]",
}


@pytest.fixture
def tables(tmp_path):
    def tables(pages, text_share=1.0):
        batches = scan_partition(partition([write_dump(tmp_path / "dump.xml", pages)])[0], text_share)
        return [pa.concat_tables(parts) for parts in zip(*batches, strict=True)]

    return tables


def test_schemas(tables):
    for pages in (WIKI, {"空": ""}, {"Category:空": ""}):
        assert [table.schema for table in tables(pages)] == [
            PAGES,
            CATEGORIES,
            LINKS,
            TEXTS,
            TEMPLATE_REDIRECTS,
            TEXTS,
        ]


@pytest.mark.parametrize(
    ("opening", "readings"),
    [
        ("'''{{ruby|高橋 葉介|たかはし ようすけ}}'''は漫画家。", ["たかはしようすけ"]),
        ("{{ルビ|'''高橋'''|たかはし}} {{Ruby|'''葉介'''|ようすけ}}は漫画家。", ["たかはしようすけ"]),
        ("'''高橋 {{ruby|葉介|ようすけ}}'''は漫画家。", []),
    ],
)
def test_rubies_give_the_titles_reading(tables, opening, readings):
    (page,) = tables({"高橋葉介": opening})[0].to_pylist()
    assert (page["first_sentence"], page["readings"]) == ("高橋 葉介は漫画家。", readings)


def test_an_article(tables):
    sentence = "楽天グループ株式会社（らくてんグループ、Rakuten Group, Inc.）は、東京の企業。"
    text = sentence + "通称は楽天。\n企業である。"
    assert tables(WIKI)[0].to_pylist()[0] == {
        "page_id": 1,
        "title": "楽天グループ",
        "redirect": None,
        "section": "",
        "disambiguation": False,
        "lowercase": False,
        "categories": ["日本の企業"],
        "infobox": ["基礎情報 会社"],
        "templates": ["Company-stub"],
        "attributes": ["社名", "本社"],
        "headings": ["沿革"],
        "first_sentence": sentence,
        "lead": text,
        "names": ["楽天グループ株式会社", "Rakuten Group, Inc.", "楽天"],
        "readings": ["らくてんグループ"],
        "targets": ["東京都", "企業"],
        "length": len(text),
    }


def test_other_pages(tables):
    pages, categories, *_ = tables(WIKI)
    _, redirect, listing, empty = pages.to_pylist()
    assert [redirect[key] for key in ("redirect", "section", "categories")] == [
        "楽天グループ",
        "電子 商取引",
        ["通販"],
    ]
    assert (listing["disambiguation"], listing["targets"]) == (True, ["楽天グループ", "白居易"])
    assert (empty["title"], empty["length"], empty["first_sentence"]) == ("空", 0, "")
    assert categories.to_pylist() == [{"title": "日本の企業", "categories": ["各国の企業"]}]


@pytest.mark.parametrize(
    ("title", "wikitext", "expected"),
    [
        ("甲 (曖昧さ回避)", "", True),
        ("甲", "{{人名の曖昧さ回避}}", True),
        ("甲", "[[Category:曖昧さ回避]]", True),
        ("甲", "[[乙]]{{要曖昧さ回避|date=1}}[[Category:曖昧さ回避の必要なリンクのあるページ]]", False),
    ],
)
def test_disambiguation_marks(tables, title, wikitext, expected):
    assert tables({title: wikitext})[0]["disambiguation"].to_pylist() == [expected]


def test_texts_hold_exactly_the_links_that_are_counted(tables):
    _, _, links, texts, *_ = tables(WIKI)
    counts = {(row["anchor"], row["target"]): row["count"] for row in links.to_pylist()}
    assert counts == {("東京都", "東京都"): 1, ("東京", "東京都"): 1, ("企業", "企業"): 2}
    (page,) = texts.to_pylist()
    assert Counter((link["anchor"], link["target"]) for link in page["links"]) == counts
    assert [page["text"][link["start"] : link["end"]] for link in page["links"]] == [
        "",
        "東京",
        "企業",
        "企業",
    ]


def test_a_share_of_texts_is_kept(tables):
    pages = {f"頁{number}": f"[[先{number}]]" for number in range(1000)}
    none, tenth, half = (tables(pages, share)[3].to_pylist() for share in (0, 0.1, 0.5))
    assert (len(none), len(tenth), len(half)) == (0, pytest.approx(100, abs=15), pytest.approx(500, abs=30))
    assert all(row in half and row["links"][0]["target"] == row["text"] for row in tenth)


def test_limits(tables):
    links = "".join(f"* [[先{number}]]{{{{箱その{number}}}}}\n" for number in range(300))
    article, listing = tables({"甲": "あ" * 500 + "\n" + links, "乙": links + "{{aimai}}"})[0].to_pylist()
    assert [len(article[key]) for key in ("first_sentence", "lead", "targets", "templates")] == [
        400,
        400,
        32,
        12,
    ]
    assert len(listing["targets"]) == 200


@pytest.mark.parametrize(
    ("title", "wikitext", "sentence"),
    [
        ("甲", "'''甲'''（「乙。」とも。）は『丙。』の人。次。", "甲（「乙。」とも。）は『丙。』の人。"),
        ("甲", ":''この項目は乙ではない。''\n'''甲'''は人。", "甲は人。"),
        ("甲", "'''甲'''とは、\n* 魚の一種。\n* 姓。", "甲とは、魚の一種。"),
        ("モーニング娘。", "'''モーニング娘。'''は歌手。次。", "モーニング娘。は歌手。"),
        ("Mill", "'''J. S. Mill''' met Dr. Who in 1850. Next.", "J. S. Mill met Dr. Who in 1850."),
    ],
)
def test_first_sentence(tables, title, wikitext, sentence):
    assert tables({title: wikitext})[0]["first_sentence"].to_pylist() == [sentence]


@pytest.mark.parametrize(
    ("title", "wikitext", "names", "readings"),
    [
        (
            "山田太郎 (俳優)",
            "'''山田 太郎'''（やまだ たろう、1950年 - ）は俳優。",
            ["山田 太郎"],
            ["やまだたろう"],
        ),
        (
            "日本",
            "'''日本国'''（にほんこく）、'''日本'''（にほん、にっぽん）",
            ["日本国", "日本"],
            ["にほん", "にっぽん", "にほんこく"],
        ),
        (
            "星空",
            "『'''星空'''』（ほしぞら、原題：''Starry Sky''）は映画。",
            ["星空", "Starry Sky"],
            ["ほしぞら"],
        ),
        (
            "放送局",
            "'''放送局'''（略称: 放局）。愛称は「ほう」「そう」。",
            ["放送局", "放局", "ほう", "そう"],
            [],
        ),
        ("絵師", "'''絵師'''は'''挿絵'''（さしえ）を描く。\n==節==\n'''後'''", ["絵師", "挿絵"], []),
        ("パリ", "'''パリ'''（{{lang-fr|Paris}}）", ["パリ", "Paris"], ["パリ"]),
        ("猫", "猫（ねこ）は動物。", [], ["ねこ"]),
        ("戦略", "'''戦略'''は計画。この戦略は有名。侵略、征服とは違う。", ["戦略"], []),
    ],
)
def test_names_and_readings(tables, title, wikitext, names, readings):
    (page,) = tables({title: wikitext})[0].to_pylist()
    assert (page["names"], page["readings"]) == (names, readings)


def test_a_redirect_whose_link_never_closes(tables):
    (page,) = tables({"甲": "#転送 [[乙|" + "[[" * 500_000})[0].to_pylist()
    assert (page["redirect"], page["section"]) == ("乙", "")


def test_a_held_out_articles_links_are_not_counted(tmp_path):
    (part,) = partition([write_dump(tmp_path / "dump.xml", {f"頁{n}": f"[[先{n}]]" for n in range(100)})])
    (batch,) = scan_partition(part, 1.0, 0.2)
    kept, held_out = (set(table["title"].to_pylist()) for table in (batch.texts, batch.held_out))
    assert 15 < len(held_out) < 25 and len(kept | held_out) == len(kept) + len(held_out) == 100
    assert {target.replace("先", "頁") for target in batch.links["target"].to_pylist()} == kept
