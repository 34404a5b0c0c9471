"""What a full Wikipedia has in plenty: works named by everyday phrases, and many articles of one name."""

import pytest
from dumps import write_dump
from small_wiki import PAGES

import enelink
from enelink import Document, Mention
from enelink.build.pipeline import Inputs, build

# Each title's kind of work, and a sentence that uses the same words plainly.
WORKS = {
    "会いたかった": ("楽曲", "ずっと会いたかったです。"),
    "お葬式": ("映画", "明日はお葬式がある。"),
    "ある男": ("映画", "駅前である男に道を聞かれた。"),
    "言葉にできない": ("楽曲", "言葉にできないほど嬉しかった。"),
    "負けないで": ("楽曲", "最後まで負けないで走ってほしい。"),
    "遠くへ行きたい": ("楽曲", "休みが取れたら遠くへ行きたいと思う。"),
    "夏の思い出": ("楽曲", "家族と夏の思い出を語り合った。"),
    "雨あがる": ("映画", "午後には雨あがる見込みだ。"),
    "帰ろう": ("楽曲", "暗くなる前に家へ帰ろう。"),
    "お引越し": ("映画", "来月はお引越しで忙しい。"),
    "おやすみなさい": ("楽曲", "もう寝ます、おやすみなさい。"),
    "長いお別れ": ("映画", "これが長いお別れになるとは思わなかった。"),
}
CITIES = [f"{first}{second}市" for first in "松桜若青白大高北梅竹" for second in "浜森沢塚岡原"]
PROVINCES = {"青葉県": "府中町 (青葉県)", "紅葉県": "府中町"}


def work(title, kind):
    infobox = "Infobox Single" if kind == "楽曲" else "Infobox Film"
    return f"{{{{{infobox}}}}}\n『'''{title}'''』は、[[日本]]の{kind}である。\n[[Category:2006年の{kind}]]"


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    pages = {title: work(title, kind) for title, (kind, _) in WORKS.items()}
    for city in CITIES:
        pages[city] = f"'''{city}'''は、[[青葉県]]にある市である。\n[[Category:青葉県の市町村]]"
        pages[f"本町 ({city})"] = f"'''本町'''は、[[{city}]]の町名である。\n[[Category:{city}の町・字]]"
    pages["紅葉県"] = "'''紅葉県'''は、[[日本]]の県である。\n[[Category:日本の都道府県]]"
    for province, title in PROVINCES.items():  # Only a category says where these are.
        pages[title] = f"'''府中町'''は、内陸にある町である。\n[[Category:{province}の市町村]]"
    folder = tmp_path_factory.mktemp("crowded")
    return enelink.load(build(Inputs([write_dump(folder / "dump.xml", PAGES | pages)]), folder / "kb"))


def titles(kb, text, **options):
    return [mention.title for mention in kb.link(text, **options).mentions]


@pytest.mark.parametrize("method", ["default", "dictionary"])
class TestEverydayPhrases:
    def test_in_plain_use_they_name_nothing(self, crowded, method):
        assert [t for t, (_, text) in WORKS.items() if t in titles(crowded, text, method=method)] == []

    def test_nor_as_reported_speech(self, crowded, method):
        assert [
            t for t in WORKS if t in titles(crowded, f"彼は小さな声で「{t}」と言った。", method=method)
        ] == []

    @pytest.mark.parametrize(
        "frame", ["{kind}『{title}』が話題だ。", "{kind}「{title}」の評判を聞いた。", "『{title}』が好きだ。"]
    )
    def test_in_quotes_they_name_the_work(self, crowded, method, frame):
        texts = {title: frame.format(kind=kind, title=title) for title, (kind, _) in WORKS.items()}
        assert [
            title for title, text in texts.items() if title not in titles(crowded, text, method=method)
        ] == []


@pytest.mark.parametrize(
    "frame",
    ["{}の本町で祭りがあった。", "{}本町で火事があった。", "青葉県{}本町に住んでいる。", "{}・本町の商店街"],
)
def test_the_city_picks_among_any_number_of_namesakes(crowded, frame):
    missed = [city for city in CITIES if f"本町 ({city})" not in titles(crowded, frame.format(city))]
    assert len(missed) <= 0.05 * len(CITIES), missed


def test_and_on_given_spans(crowded):
    documents = [Document(f"{city}の本町", [Mention(4, 6, "本町")]) for city in CITIES]
    assert [titles(crowded, document, given=True) for document in documents] == [
        [f"本町 ({c})"] for c in CITIES
    ]


@pytest.mark.parametrize("text", ["本町で祭りがあった。", "名古屋市の本町で祭りがあった。"])
def test_without_its_city_a_namesake_is_nil(crowded, text):
    assert not any(title.startswith("本町") for title in titles(crowded, text) if title)


@pytest.mark.parametrize("province", PROVINCES)
def test_a_category_says_what_contains_a_place(crowded, province):
    assert titles(crowded, f"{province}の府中町を訪ねた。")[-1] == PROVINCES[province]
