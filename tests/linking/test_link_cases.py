"""The kinds of wrong link that end a trial, with the starter. The sentences are model-written."""

import csv
from pathlib import Path

import pytest

import enelink
from enelink import Document, EnelinkError, Mention
from enelink.kb.locations import STARTER
from enelink.linking.options import LINK_PRIORS

with Path(__file__).with_name("link_cases.tsv").open(encoding="utf-8", newline="") as file:
    CASES = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.fixture(scope="module")
def starter():
    return enelink.load(STARTER)


def titles_at(kb, text, span):
    start = text.index(span)
    return [m.title or "NIL" for m in kb.link(text).mentions if m.start < start + len(span) and start < m.end]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['kind']}: {case['text']}")
def test_a_case(starter, case):
    check, _, wanted = case["expect"].partition(" ")
    titles = titles_at(starter, case["text"], case["span"])
    assert set(titles) & set(wanted.split("|")) if check == "title" else wanted not in titles


def test_a_surname_follows_the_private_person_and_not_the_famous_one(starter):
    text = "看護師の大谷翔平さん（34）が通報した。大谷さんにけがはなかった。"
    assert [m.title for m in starter.link(text, types="Person").mentions] == [None, None]


def test_an_abbreviation_that_is_defined_is_found_later(starter):
    text = "東京ガス株式会社（以下「ひがし」）は値上げする。ひがしによると、原料が高い。"
    mentions = [m for m in starter.link(text).mentions if m.text == "ひがし"]
    assert [(m.type, m.title) for m in mentions] == [("Company", "東京ガス")] * 2


@pytest.mark.parametrize(
    ("name", "hint", "title"),
    [
        ("ユーカリ", "Person", None),
        ("徳川家康", "Book", "徳川家康 (山岡荘八)"),
        ("安倍晋三", "Book", None),
        ("ドイツ人", "LOC", "ドイツ"),
        ("ライオン", "Company", "ライオン (企業)"),
    ],
)
def test_the_article_agrees_with_a_given_type(starter, name, hint, title):
    assert (
        starter.link(Document(name, [Mention(0, len(name), name, hint)]), given=True).mentions[0].title
        == title
    )


def test_the_dictionary_takes_the_commonest_sense(starter):
    assert starter.link("中国へ行く。", method="dictionary").mentions[0].title == "中華人民共和国"


@pytest.mark.parametrize("method", LINK_PRIORS)
def test_methods_that_need_links_are_refused(starter, method):
    with pytest.raises(EnelinkError, match="counts of Wikipedia's links"):
        starter.link("日本", method=method)


@pytest.mark.parametrize(
    ("text", "span", "title"),
    [
        ("夕張市議会が予算を可決した。", "議会", "NIL"),
        ("北海道上川郡清水町で事故があった。", "清水町", "清水町 (北海道)"),
    ],
)
def test_only_the_place_that_is_named_joins_a_name(starter, text, span, title):
    assert titles_at(starter, text, span) == [title]
