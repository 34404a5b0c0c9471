"""Definitions, rule matching, and features from other pages."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enelink.classify import labelling
from enelink.classify.context import UNLABELLED, Context, count_members, with_context
from enelink.classify.definition import parse_definition
from enelink.classify.evidence import rule_distribution
from enelink.classify.features import describe
from enelink.classify.linear import STRINGS
from enelink.classify.pages import Page
from enelink.classify.rules import all_rules, matcher
from enelink.ene.hierarchy import CLASS_INDEX


@pytest.mark.parametrize(
    ("sentence", "name", "phrases"),
    [
        (
            "山田 花（やまだ はな、1950年（昭和25年） - ）は、日本の歌手、女優。",
            "山田花",
            ["日本の歌手", "女優"],
        ),
        ("テヘランは、イランの首都であり、同国最大の都市。", "テヘラン", ["イランの首都", "同国最大の都市"]),
        ("甲とは、乙を運ぶ道具の一種のことをいう。", "甲", ["乙を運ぶ道具"]),
        ("『春は、あけぼの』は、日本の小説である。", "春は、あけぼの", ["日本の小説"]),
        ("丙は、フランス、ジロンド県のコミューン。", "丙", ["ジロンド県のコミューン"]),
        ("丁とは、植物のうち、水中で育つものの総称。", "丁", ["植物", "水中で育つもの"]),
        ("", "戊", []),
    ],
)
def test_defining_phrases(sentence, name, phrases):
    assert parse_definition(sentence, name).phrases == phrases


@given(st.text("はとでの、。（）()『』あり一種駅ア a1\n", max_size=60), st.text(min_size=1, max_size=8))
def test_any_page_gets_a_distribution(sentence, title):
    distribution = rule_distribution(describe([Page(title, sentence, sentence, [title])], "ja"))
    assert distribution.min() >= 0 and distribution.sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("source", "text", "types"),
    [
        ("head", "日本の小説家", "Person"),
        ("head", "日本の国家", "Country"),
        ("title", "正弦曲線", "-"),
        ("title", "道の駅みま駅", "Car_Stop"),
        ("category", "存命人物", "Person"),
        ("infobox", "infobox film", "Movie"),
    ],
)
def test_an_expression_wins_and_then_the_longest_suffix(source, text, types):
    assert all_rules()[matcher(source).match(text)[0]].types == types


def test_a_hint_chooses_among_types_but_proposes_none():
    sentence = "甲は、スズキ目に詳しい。"
    pages = [Page("甲", sentence, infobox=["生物分類表"]), Page("甲", sentence)]
    with_taxobox, alone = rule_distribution(describe(pages, "ja"))[:, CLASS_INDEX["Fish"]]
    assert with_taxobox > 0.8 and alone < 0.05


def test_neighbours_and_members_leave_out_the_pages_own_label():
    city, person = CLASS_INDEX["City"], CLASS_INDEX["Person"]
    labels = np.array([city, city, UNLABELLED, person], np.uint8)
    categories = pa.chunked_array([pa.array([["町"], ["町"], ["町"], ["独り"]], STRINGS)])
    members = count_members([(categories, labels)])
    context = Context(labels, np.array([0, 0, 0, 2, 3]), np.array([3, 0, 3], np.int32), members)
    table = with_context(pa.table({"row": np.arange(4), "categories": categories}), context)
    assert table["neighbours"].to_pylist() == [[], [], ["link 1 is Person", "link 2 is City"], []]
    some, most = ["a third of a category are City"], ["most of a category are City"]
    assert table["members"].to_pylist() == [some, some, most, []]


def test_a_capped_sample_keeps_seeds_and_favours_rare_classes(monkeypatch):
    monkeypatch.setattr(labelling, "MAX_EXAMPLES", 300)
    labels = np.repeat(np.array([0, 1], np.uint8), [2900, 100])
    sample = labelling.sample(labels, np.arange(3000) < 20, np.ones(3000, bool))
    assert len(sample) == 300 and set(range(20)) <= set(sample.tolist())
    assert labels[sample].sum() > 30
