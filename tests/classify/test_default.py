"""The default classifier, from a dump to its answers."""

import csv
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from enelink.build import classify_default
from enelink.build.classifying import Settings, check, classify_pages
from enelink.classify.threshold import DEFAULT_THRESHOLD
from enelink.errors import EnelinkError

PAGES = {
    "青葉台北駅": "{{駅情報}}\n'''青葉台北駅'''は、青葉県の鉄道駅。[[Category:青葉県の鉄道駅]]",
    "頭端式駅": "'''頭端式駅'''とは、線路が行き止まりになっている鉄道駅のことである。",
    "森川一郎": "'''森川 一郎'''（もりかわ いちろう、1950年 - ）は、日本の弁護士。",
    "渉外弁護士": "'''渉外弁護士'''とは、国際的な案件を主に扱う弁護士のことである。",
    "ソラニワ": "'''ソラニワ'''（SORANIWA）は、日本の4人組ロックバンド。[[Category:日本のロック・バンド]]",
    "SORANIWA": "#REDIRECT [[ソラニワ]]",
    "高橋健太郎": "#REDIRECT [[ソラニワ]]",
    "黒い風の谷": "『'''黒い風の谷'''』は、山田花による日本の漫画作品。[[Category:2008年の漫画]]",
    "クロカゼ": "#REDIRECT [[黒い風の谷]]",
    "黒崎一平": "#REDIRECT [[黒い風の谷#登場人物]]",
    "佐藤花子": "#REDIRECT [[黒い風の谷]]\n[[Category:1980年生]][[Category:存命人物]]",
    "行き止まり": "#REDIRECT [[どこにもない]]",
    "ドイツ": "'''ドイツ'''は、中央ヨーロッパの国家。",
    "フランス": "'''フランス'''は次のいずれかを指す。\n* [[ドイツ]]\n{{Aimai}}",
    "仏蘭西": "#REDIRECT [[フランス]]",
    "イタリア": "{{Infobox Single}}\n「'''イタリア'''」は、嵐のシングル。[[Category:2001年のシングル]]",
    "青葉県立南高等学校": "",
    "田中正一郎": "",
    "株式会社ミナモ": "",
}


@pytest.fixture(scope="module")
def answers(classify):
    return classify(PAGES)


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("青葉台北駅", "Station"),
        ("頭端式駅", "Concept"),
        ("森川一郎", "Person"),
        ("渉外弁護士", "Position_Vocation"),
        ("SORANIWA", "Show_Organization"),
        ("高橋健太郎", "Person"),
        ("クロカゼ", "Book"),
        ("黒崎一平", "Character"),
        ("佐藤花子", "Person"),
        ("フランス", "Ignored"),
        ("仏蘭西", "Ignored"),
        ("青葉県立南高等学校", "School"),
        ("田中正一郎", "Person"),
        ("株式会社ミナモ", "Company"),
    ],
)
def test_the_rules_decide_on_a_tiny_dump(answers, title, expected):
    assert answers.type(title) == expected


def test_a_gazetteer_title_is_a_seed_unless_its_page_is_plainly_something_else(answers):
    assert (answers.type("ドイツ"), answers.seed("ドイツ")) == ("Country", True)
    assert (answers.type("イタリア"), answers.seed("イタリア")) == ("Music", False)
    assert not answers.seed("フランス")
    assert answers.typed.report["gazetteer_overruled"] == 2


def test_confidences_are_ordered_probabilities(answers):
    first, second = answers.typed.confidence.T
    assert (first >= second).all() and (second >= 0).all() and (first + second <= 1.0001).all()
    assert answers.confidence("行き止まり") == 0


def test_reasons_name_what_decided(answers):
    assert "infobox rule: 駅情報 → Station" in answers.reasons("青葉台北駅")
    assert answers.reasons("ドイツ")[0] == "seed: the gazetteer"
    assert answers.reasons("フランス")[0] == "disambiguation page"
    assert answers.reasons("SORANIWA")[0] == "redirect: its target's type"
    assert answers.reasons("行き止まり") == []


@pytest.mark.parametrize(("name", "errors"), [("typical_pages.tsv", 0.03), ("uncommon_pages.tsv", 0.06)])
def test_articles_of_each_kind_are_typed_with_confidence(classify, name, errors):
    with Path(__file__).with_name(name).open(encoding="utf-8") as file:
        rows = list(csv.DictReader((line for line in file if line[0] != "#"), delimiter="\t"))
    pages = {
        row["title"]: "".join(
            f"{{{{{name}\n|a=1\n|b=2\n|c=3\n}}}}\n" for name in row["infobox"].split("|") if name
        )
        + row["first_sentence"]
        + "".join(f"\n[[Category:{name}]]" for name in row["categories"].split("|"))
        for row in rows
    }
    typed = classify(pages, gazetteer=False)
    wrong = [row["title"] for row in rows if typed.type(row["title"]) not in row["types"].split("|")]
    assert len(wrong) <= errors * len(rows), wrong
    assert np.mean(typed.typed.confidence[:, 0] >= DEFAULT_THRESHOLD) >= 0.85


def test_users_seeds_outrank_the_gazetteer_and_the_rules(classify):
    seeds = {
        "ドイツ": "Company",
        "青葉台北駅": "Museum",
        "田中正一郎": "Facility",
        "ない題": "City",
        "フランス": "Country",
    }
    typed = classify(PAGES, seeds=seeds)
    assert [typed.type(title) for title in ("ドイツ", "青葉台北駅", "フランス")] == [
        "Company",
        "Museum",
        "Ignored",
    ]
    assert typed.seed("青葉台北駅") and typed.confidence("青葉台北駅") == 1
    # A coarse label limits the answer, and leaves the choice to the model.
    assert typed.type("田中正一郎") != "Person" and not typed.seed("田中正一郎")
    dropped = {"not a title in the dump": 1, "of a disambiguation page": 1}
    assert typed.typed.report["labels"] == {"read": 5, "used": 3, "dropped": dropped}
    assert "3 of 5 labels used" in typed.typed.notices[0]


def _foreign_wiki():
    """Rivers and painters, of which three quarters are labelled."""
    pages, seeds = {}, {}
    for number in range(40):
        for stem, word, label in (("Alpha", "river", "River"), ("Beta", "painter", "Person")):
            title = f"Name{len(pages)}x"
            pages[title] = f"'''{title}''' is a {word} of the north.\n[[Category:{stem} {number % 4}]]"
            if number < 30:
                seeds[title] = label
    return pages, seeds


def test_another_language_learns_from_seeds_alone(classify):
    pages, seeds = _foreign_wiki()
    typed = classify(pages, seeds=seeds, language="en")
    unseeded = [title for title in pages if title not in seeds]
    assert [typed.type(title) for title in unseeded] == ["River", "Person"] * 10
    assert min(map(typed.confidence, unseeded)) > DEFAULT_THRESHOLD
    assert [weights[0] for weights in typed.typed.report["pool"].values()] == [0, 0, 0]


def test_nothing_to_learn_from_is_said_early(classify):
    with pytest.raises(EnelinkError, match="--seeds"):
        check(Settings(), "en")
    with pytest.raises(EnelinkError, match="1 not a title in the dump"):
        classify({"Thames": "A river."}, seeds={"Seine": "River"}, language="en")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (Settings(method="best"), "unknown typing method"),
        (Settings(without=("T1",)), "no feature group 'T1'"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(EnelinkError, match=message):
        check(settings, "ja")


def test_switching_rules_off_silences_them(answers):
    typed = classify_pages(answers.workspace, "ja", Settings(without=("infobox_rules",), gazetteer=False))
    reasons = answers._replace(typed=typed).reasons("青葉台北駅")
    assert any(reason.startswith("category rule") for reason in reasons)
    assert not any(reason.startswith("infobox rule") for reason in reasons)


def test_finished_tasks_are_reused(answers, monkeypatch):
    for step in ("_describe", "_write_examples", "_train", "_calibrate", "_predict"):
        monkeypatch.setattr(classify_default, step, None)
    again = classify_pages(answers.workspace, "ja", Settings())
    assert np.array_equal(again.confidence, answers.typed.confidence)


def test_workers_give_the_same_answers(classify, answers):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        typed = classify(PAGES, executor=executor).typed
    assert np.array_equal(typed.types, answers.typed.types)
    assert np.array_equal(typed.confidence, answers.typed.confidence)
