import subprocess
import sys
from itertools import islice, pairwise

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

import enelink
from enelink import Document, EnelinkError, Mention
from enelink.kb.locations import STARTER
from enelink.linking import documents
from enelink.linking.options import METHODS

NEWS = "日本とドイツの首脳がパリで会談した。"
PIECES = [
    "ドイツ",
    "パリ",
    "東京都",
    "田中角栄",
    "ﾊﾟﾘ",
    "ト\u3099イツ",
    "😀",
    "👨\u200d👩\u200d👧",
    "\r\n",
    "\n",
    "。",
    "の",
    "は",
]
PIECES += [
    "2002年",
    "（",
    "）",
    "『",
    "』",
    " ",
    "・",
    "\x00",
    "\ud83d",
    "㍿",
    "ﷺ",
    "\u0301",
    "葛\U000e0100",
    "W杯",
    "a@b.jp",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)


@pytest.fixture(scope="module")
def starter():
    return enelink.load(STARTER)


def linked(base, text, **options):
    return [(mention.text, mention.type, mention.title) for mention in base.link(text, **options).mentions]


def test_a_record_has_the_ids_and_the_url(kb):
    record = kb.link(Document("パリに行く。", id=7)).to_record()
    (mention,) = record.pop("mentions")
    assert record == {"id": 7, "text": "パリに行く。"}
    assert 0.5 < mention.pop("confidence") <= 1
    assert mention == {
        "start": 0,
        "end": 2,
        "text": "パリ",
        "type": "City",
        "title": "パリ",
        "page_id": kb.entity("パリ").page_id,
        "qid": None,
        "url": "https://ja.wikipedia.org/wiki/%E3%83%91%E3%83%AA",
    }


@pytest.mark.parametrize("method", ["default", "dictionary"])
class TestBothFinders:
    def test_news(self, kb, starter, method):
        expected = [("日本", "Country", "日本"), ("ドイツ", "Country", "ドイツ"), ("パリ", "City", "パリ")]
        assert linked(kb, NEWS, method=method) == expected
        assert linked(starter, NEWS, method=method) == expected

    def test_word_boundaries(self, kb, method):
        assert linked(kb, "東京都でタイトルを決める会談が12回あった。", method=method, types="Name") == [
            ("東京都", "Province", "東京都")
        ]

    def test_a_redirect_gives_its_article(self, kb, method):
        assert linked(kb, "ドイツ連邦共和国を訪れた。", method=method) == [
            ("ドイツ連邦共和国", "Country", "ドイツ")
        ]

    def test_offsets_after_awkward_characters(self, kb, method):
        text = "😀👨\u200d👩\u200d👧\r\nか\u3099\r\nﾄﾞｲﾂとハ\u309aリを訪れた。"
        found = [(m.start, m.end, m.title) for m in kb.link(text, method=method).mentions]
        assert found == [(12, 16, "ドイツ"), (17, 20, "パリ")]


@given(TEXTS, st.sampled_from(METHODS))
def test_mentions_are_exact_ordered_and_apart(kb, text, method):
    mentions = kb.link(text, method=method).mentions
    assert all(mention.text == text[mention.start : mention.end] != "" for mention in mentions)
    assert all(first.end <= second.start for first, second in pairwise(mentions))
    assert all(0 <= mention.confidence <= 1 for mention in mentions)


@given(st.lists(TEXTS, max_size=6))
def test_a_text_links_the_same_in_any_company(kb, texts):
    assert list(kb.link_many(texts)) == [kb.link(text) for text in texts]


@given(TEXTS.filter(bool), st.data(), st.sampled_from(METHODS))
def test_given_spans_come_back_as_given(kb, text, data, method):
    ends = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = [Mention(start, end, text[start:end]) for start, end in data.draw(st.lists(ends, max_size=6))]
    answers = kb.link(Document(text, spans), given=True, method=method, candidates=2).mentions
    assert [answer[:3] for answer in answers] == [span[:3] for span in spans]


@pytest.mark.parametrize("filler", ["あ", "ア", "a", "1", "。", "・", " ", "（", "ﷺ"])
def test_a_long_text_keeps_its_offsets(kb, filler):
    text = filler * (2 * documents.PASSAGE + 17) + "。\n" + NEWS
    assert [(m.start, m.title) for m in kb.link(text).mentions[-1:]] == [(text.index("パリ"), "パリ")]


def test_a_given_span_is_never_cut_between_passages(kb):
    text = "あ" * (documents.PASSAGE - 1) + "ドイツ" + "あ" * 50
    span = Mention(documents.PASSAGE - 1, documents.PASSAGE + 2, "ドイツ")
    assert kb.link(Document(text, [span]), given=True).mentions[0].title == "ドイツ"


@pytest.mark.parametrize(
    ("span", "message"),
    [
        (Mention(0, 99, ""), "outside the text"),
        (Mention(2, 2, ""), "empty"),
        (Mention(0, 2, "パリ"), "not 'パリ'"),
    ],
)
def test_bad_spans_are_errors(kb, span, message):
    with pytest.raises(EnelinkError, match=message):
        kb.link(Document(NEWS, [span]), given=True)


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("バイオリン", "ヴァイオリン"),
        ("青葉コンピュータ", "青葉コンピューター"),
        ("(株)青葉コンピューター", "青葉コンピューター"),
        ("ジョージワシントン", "ジョージ・ワシントン"),
        ("田中　角栄", "田中角栄"),
        ("ｊａｓｒａｃ", "日本音楽著作権協会"),
        ("たなかかくえい", "田中角栄"),
        ("ニューヨーク市", "ニューヨーク"),
        ("「パリ」", "パリ"),
        ("青葉県名古屋市", "名古屋市"),
        ("マーサ・ワシントン", None),
        ("ホゲホゲ商事", None),
    ],
)
def test_spellings_of_a_given_name(kb, name, title):
    assert (
        kb.link(Document(f"{name}について。", [Mention(0, len(name), name)]), given=True).mentions[0].title
        == title
    )


def test_no_method_offers_a_disambiguation_page(kb):
    document = Document("ワシントン", [Mention(0, 5, "ワシントン")])
    for method in METHODS:
        (mention,) = kb.link(document, given=True, method=method, candidates=9).mentions
        assert {candidate.title for candidate in mention.candidates} == {
            "ワシントンD.C.",
            "ジョージ・ワシントン",
        }
        assert mention.title == mention.candidates[0].title


def test_times_and_numbers_are_typed_and_not_linked(kb):
    assert linked(kb, "2002年に3万円を払った。") == [("2002年", "Date", None), ("3万円", "Money", None)]
    assert linked(kb, Document("2002年", [Mention(0, 5, "")]), given=True) == [("2002年", "Date", None)]


def test_unknown_names_get_a_leaf_and_nil(starter):
    assert linked(starter, "株式会社ホゲテックの森川修造さんは、北見沢市に住んでいる。") == [
        ("株式会社ホゲテック", "Company", None),
        ("森川修造", "Person", None),
        ("北見沢市", "City", None),
    ]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("東京", ["東京都"]),
        ("ドイツとフランスと日本。", ["ドイツ", "フランス", "日本"]),
        ("それから部屋を片づけた。", []),
        ("夏目漱石の『それから』を読んだ。", ["夏目漱石", "それから"]),
        ("名古屋でW杯の予選が開かれた。", ["名古屋市", "FIFAワールドカップ"]),
    ],
)
def test_the_starter_on_short_texts(starter, text, titles):
    assert [mention.title for mention in starter.link(text).mentions] == titles


def test_a_bracketed_reading_is_no_part_of_a_name(starter):
    assert starter.link("徳川家康(いえやす)は江戸に入った。").mentions[0].text == "徳川家康"


def test_a_short_form_is_made_of_whole_words(starter):
    assert starter.link("東京都から京都へ引っ越した。").mentions[1].title in ("京都市", "京都府")


def test_types_keep_their_branches(kb):
    assert linked(kb, NEWS, types=["City", "人名"]) == [("パリ", "City", "パリ")]
    with pytest.raises(EnelinkError, match="did you mean 'Location'"):
        kb.link(NEWS, types="Locaton")


def test_a_stream_is_read_no_further_than_needed(kb):
    endless = (Document(NEWS, id=number) for number in range(10**9))
    assert [document.id for document in islice(kb.link_many(endless), 3)] == [0, 1, 2]


def test_workers_keep_the_order_and_the_answers(kb):
    texts = [Document(f"{number}番目。" + "あいうえお。" * 400 + NEWS, id=number) for number in range(400)]
    assert list(kb.link_many(texts, workers=2)) == list(kb.link_many(texts))


def test_plain_python_gives_the_compiled_answers(kb, kb_path):
    texts = [
        NEWS,
        "2002年、ホンジュラスと対戦したW杯。",
        "青葉海洋研究機構（AMRA）の田中角栄氏。田中氏は名古屋で下車した。ﾊﾟﾘ😀",
    ]
    script = (
        "import sys, orjson, enelink; from enelink.text import kernels; kernels.interpret()\n"
        "found = enelink.load(sys.argv[1]).link_many(sys.argv[2:], candidates=3)\n"
        "sys.stdout.buffer.write(orjson.dumps([document.to_record() for document in found]))\n"
        "assert 'numba' not in sys.modules"
    )
    output = subprocess.run(
        [sys.executable, "-W", "error", "-c", script, kb_path, *texts], capture_output=True, check=True
    )
    assert orjson.loads(output.stdout) == [kb.link(text, candidates=3).to_record() for text in texts]
