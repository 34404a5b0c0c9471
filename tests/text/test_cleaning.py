import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from enelink.text.cleaning import GAP, clean

WRAPPED = "今回の共同研究には大学と企業が加わっており、"


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (unicodedata.normalize("NFD", "ドイツとパリのcafé"), "ドイツとパリのcafé"),
        ("カ゛ス、あ゛あ", "ガス、ああ"),
        ("⻑野と⻘森と⼤阪と神⼾", "長野と青森と大阪と神戸"),
        ("𠮷野家と葛\U000e0100飾区", "吉野家と葛飾区"),
        (f"{WRAPPED}パナソ\nニックは電池を作る。", f"{WRAPPED}パナソニックは電池を作る。"),
        (f"{WRAPPED}総額1億2,0\r\n00万円だ。", f"{WRAPPED}総額1億2,000万円だ。"),
        ("パナソニ\nック", "パナソニック"),
        ("調査は神 奈 川 県で、N H Kが行った", "調査は神奈川県で、NHKが行った"),
        ('<p class="a">AT&amp;Tと<b>東京</b></p>', "\nAT&Tと東京\n"),
        ("<a>東京</a><a>大阪</a><script>var a;</script>", f"東京{GAP}大阪\n"),
        ("<ruby>東京<rt>とうきょう</rt></ruby>へ", "東京へ"),
        ("**東京**と`大阪`と__京都__", "東京と大阪と京都"),
        ("日本🇯🇵と北海道❄️ #東京#大阪", f"日本{GAP}と北海道{GAP} {GAP}東京{GAP}大阪"),
        ("東\u200b京", "東京"),
    ],
)
def test_text_is_read_as_its_writer_meant_it(written, read):
    assert clean(written).text == read


@pytest.mark.parametrize(
    "text",
    [
        "出身地\n東京\n大学院を修了",
        "独立行政法人国立高等専門学校機構東京高専\n株式会社青葉",
        "明日は東京に行くことになっていて楽しみです\n大阪にも寄る",
        f"{WRAPPED}会見した。\n東京では雨だった。",
        "山田 太郎とC#とつのだ☆ひろ",
        "https://example.com/a__b?c=1&copy=2#top a<b <未定> <TEXT>",
        "A B testing\nis done",
    ],
)
def test_what_only_looks_like_damage_stays(text):
    assert clean(text) == (text, [], [])


PIECES = [
    "東",
    "京",
    "か",
    "\u3099",
    "゛",
    "⻑",
    " ",
    "\n",
    "\r\n",
    "<b>",
    "</p>",
    "&amp;",
    "&lt",
    "**",
    "#",
    "🙏",
    "\ufe0f",
]


@given(st.lists(st.sampled_from([*PIECES, "A", "B", "ッ", WRAPPED]), max_size=25).map("".join))
def test_every_span_leads_back_to_the_original_and_forth_again(text):
    cleaned, done = clean(text), 0
    for at, character in enumerate(cleaned.text):
        start, end = cleaned.original_span(at, at + 1)
        low, high = cleaned.cleaned_span(start, end)
        assert low <= at < high
        assert done <= end <= len(text)
        assert character not in "東京AB" or text[start] == character
        done = end
    assert [c for c in cleaned.text if c in "東京AB"] == [c for c in text if c in "東京AB"]
