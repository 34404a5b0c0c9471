"""Names in text as people have it, with the starter. The cases are model-written, and never trained on."""

import csv
import json
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from commands import refusal, succeeds

import enelink
from enelink.ene.hierarchy import CLASS_INDEX, path
from enelink.evaluation import evaluate_links
from enelink.kb.locations import STARTER
from enelink.linking.groups import GROUP_OF, GROUPS
from enelink.linking.mentions.proposals import ENDS, LEAST_PROPOSED, TAGGER_OUTPUTS, propose
from enelink.training.sentences import check_sentences

with Path(__file__).with_name("name_cases.tsv").open(encoding="utf-8", newline="") as file:
    CASES = [
        pytest.param(*(row[key].replace("\\n", "\n") for key in ("text", "span", "expect")), id=row["text"])
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    ]
NEWS = "国土交通省は12日、熊本県益城町で起きた事故について、青葉運輸の森川修造社長から事情を聴いた。"


@pytest.fixture(scope="module")
def starter():
    return enelink.load(STARTER)


@pytest.mark.parametrize(("text", "span", "expect"), CASES)
def test_each_kind_of_wrong_answer(starter, text, span, expect):
    start, end = text.index(span), text.index(span) + len(span)
    near = [mention for mention in starter.link(text).mentions if mention.start < end and start < mention.end]
    check, _, wanted = expect.partition(" ")
    if check == "nothing":
        assert [mention for mention in near if GROUP_OF[CLASS_INDEX[mention.type]] < GROUPS] == []
    elif check == "type":
        assert [mention.text for mention in near if set(path(mention.type)) & set(wanted.split("|"))] == [
            span
        ]
    else:
        assert (wanted in [mention.title for mention in near]) == (check == "title")


@pytest.mark.parametrize(
    ("text", "leaf"),
    [
        ("映画『灰色の渡し守』を観た。", "Movie"),
        ("小説『灰色の渡し守』を読んだ。", "Book"),
        ("新曲「灰色の渡し守」を歌った。", "Music"),
    ],
)
def test_an_unknown_name_gets_its_leaf_from_its_context(starter, text, leaf):
    assert [(m.text, m.type) for m in starter.link(text).mentions] == [("灰色の渡し守", leaf)]


@pytest.mark.parametrize("method", ["default", "dictionary"])
def test_offsets_are_into_the_text_as_given(starter, method):
    text = unicodedata.normalize("NFD", "<p>ガーナと<b>⻑野県</b>、🙏ブラジルへ</p>")
    mentions = starter.link(text, method=method).mentions
    assert [mention.title for mention in mentions] == ["ガーナ", "長野県", "ブラジル"]
    assert [unicodedata.normalize("NFC", text[m.start : m.end]) for m in mentions] == [
        "ガーナ",
        "⻑野県",
        "ブラジル",
    ]
    assert all(mention.text == text[mention.start : mention.end] for mention in mentions)


@pytest.mark.parametrize(("spans", "titles"), [([(3, 11)], ["AT&T"]), ([(0, 3), (3, 11)], [None, None])])
def test_given_spans_keep_their_offsets_even_on_markup(starter, spans, titles):
    document = enelink.Document("<p>AT&amp;Tが発表した。", [enelink.Mention(*span, "") for span in spans])
    mentions = starter.link(document, given=True).mentions
    assert [mention[:2] for mention in mentions] == spans
    assert mentions[0].title == titles[0]


def test_look_ups_take_decomposed_text(starter):
    germany = unicodedata.normalize("NFD", "ドイツ")
    assert starter.entity(germany).title == starter.type_of(germany)[0].title == "ドイツ"
    assert starter.search(unicodedata.normalize("NFD", "ブラジ"))[0].title.startswith("ブラジ")


@pytest.mark.parametrize(
    ("exact", "type_"), [("2024/09/15", "Date"), ("03-1234-5678", "Phone_Number"), ("a@example.com", "Email")]
)
def test_a_guessed_name_swallows_nothing_exact(starter, exact, type_):
    mentions = starter.link(f"映画『続・{exact} ホゲの逆襲』を観た。").mentions
    assert (exact, type_) in [(mention.text, mention.type) for mention in mentions]


def test_confidence_tells_right_names_from_wrong_ones(starter):
    sure, unsure = [], []
    for example in check_sentences():
        groups = {label[:2]: GROUP_OF[label.leaves][0] for label in example.labels}
        for mention in starter.link(example.text).mentions:
            if (group := GROUP_OF[CLASS_INDEX[mention.type]]) < GROUPS:
                (sure if mention.confidence >= 0.9 else unsure).append(groups.get(mention[:2]) == group)
    assert len(sure) > len(unsure)
    assert sum(sure) / len(sure) > 0.93 > 0.85 > sum(unsure) / len(unsure)


def test_min_confidence(starter):
    every = starter.link(NEWS).mentions
    least = sorted(mention.confidence for mention in every)[2]
    sure = [mention for mention in every if mention.confidence >= least]
    assert 0 < len(sure) < len(every)
    assert starter.link(NEWS, min_confidence=least).mentions == sure
    printed = succeeds("link", "--kb", STARTER, "--text", NEWS, "--min-confidence", least).stdout
    assert [mention["text"] for mention in json.loads(printed)["mentions"]] == [m.text for m in sure]
    for wrong in ("90", "-1", "nan"):
        assert "from 0 to 1" in refusal("link", "--text", NEWS, "--min-confidence", wrong)


@pytest.mark.parametrize(
    "labels", ["PSN ORG LOC DAT MNY PNT TIM ART", "PERSON ORG GPE DATE MONEY PERCENT TIME WORK_OF_ART"]
)
def test_evaluate_reads_the_labels_of_irex_and_gsd(starter, labels):
    text = "夏目漱石は朝日新聞社と京都で1907年に200円と5%を午後3時に決め、小説『三四郎』を書いた。"
    names = ["夏目漱石", "朝日新聞社", "京都", "1907年", "200円", "5%", "午後3時", "三四郎"]
    gold = [
        enelink.Mention(text.index(name), text.index(name) + len(name), name, label)
        for name, label in zip(names, labels.split(), strict=True)
    ]
    assert evaluate_links(starter, [enelink.Document(text, gold)])["end_to_end"]["typed"]["f"] == 1


def test_a_run_of_doubtful_tokens_gives_few_spans_each():
    tags = np.full((100, TAGGER_OUTPUTS), 0.5, np.float32)
    tags[40, ENDS] = 0.9
    spans, _ = propose(tags, np.zeros(100, bool), LEAST_PROPOSED)
    assert np.bincount(spans[:, 0]).max() == 3
    assert [35, 41] in spans.tolist()


def test_many_spans_are_judged_as_a_few_are(starter):
    (one,) = {(m.text, m.type) for m in starter.link("ドイツに行く。").mentions}
    assert [(m.text, m.type) for m in starter.link("ドイツに行く。\n\n" * 2500).mentions] == [one] * 2500


def test_one_endless_word_is_no_name(starter):
    assert starter.link("ア" * 500).mentions == []
