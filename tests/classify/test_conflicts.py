"""Pages whose templates, categories, title and definition point different ways."""

import csv
from pathlib import Path

import pytest

from enelink.classify.definition import OVERVIEW, SCOPE, parse_definition
from enelink.classify.pages import Page
from enelink.classify.rules import head_votes, template_votes

with Path(__file__).with_name("misleading_pages.tsv").open(encoding="utf-8") as file:
    ROWS = list(csv.DictReader((line for line in file if line[0] != "#"), delimiter="\t"))

RACE = "'''{}'''は、毎年11月に開催される駅伝大会である。"


def infobox(name):
    return f"{{{{{name}\n|a=1\n|b=2\n|c=3\n}}}}\n"


def wikitext(row):
    templates = [name for name in row["templates"].split("|") if name]
    return "".join(
        [
            *[infobox(name) for name in templates if name[0] != "+"],
            row["first_sentence"] + "\n\n",
            *[f"{{{{{name[1:]}}}}}\n" for name in templates if name[0] == "+"],
            *[f"[[Category:{name}]]\n" for name in row["categories"].split("|") if name],
        ]
    )


@pytest.fixture(scope="module")
def answers(classify):
    races = {
        "北山駅伝": infobox("スポーツ大会シリーズ") + RACE.format("北山駅伝"),
        "南山駅伝": infobox("基礎情報 テレビ番組") + RACE.format("南山駅伝") + "[[Category:TBSのテレビ番組]]",
    }
    return classify({row["title"]: wikitext(row) for row in ROWS} | races, gazetteer=False)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["title"])
def test_misleading_parts_do_not_decide(answers, row):
    assert answers.type(row["title"]) in row["types"].split("|")


def test_conflict_lowers_confidence(answers):
    assert answers.type("南山駅伝") == answers.type("北山駅伝") == "Game"
    assert answers.confidence("南山駅伝") < answers.confidence("北山駅伝") - 0.01


@pytest.mark.parametrize(
    ("name", "sentence", "phrases"),
    [
        ("日本の橋", "本項では、日本に架かる橋についてまとめる。", [OVERVIEW]),
        ("青葉中継局", "本項では、テレビ中継局について記述する。", [SCOPE, "テレビ中継局"]),
        ("第3回青葉杯", "第3回青葉杯では、その大会について述べる。", ["その大会"]),
        ("浪速", "浪速は、大阪市の旧称である。", ["=大阪市"]),
        ("平陽府", "平陽府は、中国にかつて存在した府。", ["中国にかつて存在した府"]),
        ("空振り", "空振りは、野球で、球に当たらないスイング。", ["球に当たらないスイング"]),
        ("青葉社", "青葉社は、日本の自動車および二輪車メーカー。", ["二輪車メーカー"]),
    ],
)
def test_sentences_that_do_not_define(name, sentence, phrases):
    assert parse_definition(sentence, name).phrases == phrases


def test_a_navbox_counts_far_less_than_the_infobox_of_its_name():
    [navbox], [box] = template_votes(Page("X", templates=["橋"])), template_votes(Page("X", infobox=["橋"]))
    [stub] = template_votes(Page("X", templates=["River-stub"]))
    assert navbox.weight < box.weight / 4 < stub.weight


def test_the_box_after_a_header_is_still_the_first():
    manga = "Infobox animanga/Manga"
    [alone] = template_votes(Page("X", infobox=[manga]))
    assert alone in template_votes(Page("X", infobox=["Infobox animanga/Header", manga]))
    assert alone not in template_votes(Page("X", infobox=["Infobox Film", manga]))


def test_a_last_character_is_not_always_the_head():
    assert head_votes(["犯罪の態様"]) == head_votes(["冬の登山"]) == []
    assert head_votes(["熱量"])[0].weight < head_votes(["熱の量"])[0].weight
