"""The hard cases of Jargalsaikhan and others (2016). Brackets mark the mentions under test."""

import re

import pytest

from enelink import Document, Mention

WTC = "ワールドトレードセンター (ニューヨーク)"
FATHER, SON = "ジョージ・H・W・ブッシュ", "ジョージ・W・ブッシュ"
TEAM = "サッカーホンジュラス代表"

CASES = {
    "the type decides": [
        ("[名古屋]で大きな祭りが開かれた。", "名古屋市"),
        ("彼女は[名古屋]出身で、今も市内に住んでいる。", "名古屋市"),
        ("新幹線を[名古屋]で乗り換えた。", "名古屋駅"),
        ("この小説は[ドイツ]に翻訳され、同じ言語の辞書にも引かれた。", "ドイツ語"),
        ("来月は[ドイツ]を訪れる予定だ。", "ドイツ"),
        ("[ワシントン]将軍は独立戦争を戦い、初代大統領になった。", "ジョージ・ワシントン"),
        ("一行は昨夜、[ワシントン]に到着した。", "ワシントンD.C."),
        ("[川崎]は後半に2得点を挙げ、試合をひっくり返した。", "川崎フロンターレ"),
        ("工場は[川崎]にある。", "川崎市"),
    ],
    "too specific": [
        ("議院内閣制では、[首相]は議会から選ばれる。", "首相"),
        ("どの国でも[首相]の仕事は激務だ。", "首相"),
        ("日本の[首相]が記者会見を開いた。", "内閣総理大臣"),
    ],
    "metonymy": [
        ("[ホンジュラス]は後半に先制し、試合を2対1で終えた。", TEAM),
        ("次の予選では[ホンジュラス]と対戦する。", TEAM),
        ("[ホンジュラス]戦で決勝ゴールを決めた。", TEAM),
        ("[ホンジュラス]はコーヒーの輸出が多い。", "ホンジュラス"),
        ("決勝の試合は[ホンジュラス]で行われた。", "ホンジュラス"),
    ],
    "name variants": [
        ("[JASRAC]が使用料の改定を発表した。", "日本音楽著作権協会"),
        ("調査船は[AMRA]が運航する。", "青葉海洋研究機構"),
        ("[青海研]は新しい調査船を公開した。", "青葉海洋研究機構"),
        ("[W杯]の予選が始まった。", "FIFAワールドカップ"),
        ("[Ｗ杯]に出場するのが夢だ。", "FIFAワールドカップ"),
        ("[株式会社青葉コンピュータ]が新製品を発売した。", "青葉コンピューター"),
        ("彼は[カリフォルニア]に移住した。", "カリフォルニア州"),
    ],
    "link bias": [
        ("[世界貿易センター]の跡地、グラウンド・ゼロで式典があった。", WTC),
        ("グラウンド・ゼロには、かつて[世界貿易センター]が立っていた。", WTC),
        ("浜松町の[世界貿易センター]で待ち合わせた。", "世界貿易センター (東京)"),
    ],
    "recurring events": [
        ("2002年、[ワールドカップ]は大いに盛り上がった。", "2002 FIFAワールドカップ"),
        ("平成10年の夏だった。街は[ワールドカップ]の話で持ちきりだった。", "1998 FIFAワールドカップ"),
        ("2002年に開かれた[W杯]を覚えている。", "2002 FIFAワールドカップ"),
        ("[ワールドカップ]は4年に一度の大会だ。", "FIFAワールドカップ"),
        ("2003年4月、青葉県で[知事選]が告示された。", "2003年青葉県知事選挙"),
        ("青葉県の[知事選]は1999年に行われた。", "1999年青葉県知事選挙"),
    ],
    "one string, two senses": [
        (
            "1991年、[ブッシュ]は湾岸戦争を指揮した。2003年、息子の[ブッシュ]はイラク戦争を始めた。",
            FATHER,
            SON,
        ),
        (
            "[ブッシュ]大統領は同時多発テロに直面した。父の[ブッシュ]大統領は冷戦の終結を宣言している。",
            SON,
            FATHER,
        ),
    ],
    "one sense a document": [
        ("[田中角栄]は新潟に生まれた。[田中]は若くして上京した。", "田中角栄", "田中角栄"),
        ("[田中花子]さんが入社した。[田中]さんは営業を担当する。", None, None),
        (
            "[青葉海洋研究機構]（以下、[青葉機構]）が発表した。[青葉機構]は調査を続ける。",
            *["青葉海洋研究機構"] * 3,
        ),
    ],
}
# Nothing in raw text says where such a phrase begins.
NESTED = [
    ("[シーア派の精神的指導者]が演説した。", None),
    ("[ドイツの元首相の秘書]が証言した。", None),
    ("[パリの日本人学校の校長]に会った。", None),
]
ALL = [
    pytest.param(case[0], case[1:], id=f"{kind}: {case[0]}")
    for kind, cases in CASES.items()
    for case in cases
]


def unmark(marked, type_=None):
    text, mentions = "", []
    for at, piece in enumerate(re.split(r"[\[\]]", marked)):
        if at % 2:
            mentions.append(Mention(len(text), len(text) + len(piece), piece, type_))
        text += piece
    return Document(text, mentions)


@pytest.mark.parametrize(("marked", "titles"), ALL)
def test_in_raw_text(kb, marked, titles):
    gold = unmark(marked)
    found = {mention[:2]: mention.title for mention in kb.link(gold.text).mentions}
    assert tuple(found.get(mention[:2], "not found") for mention in gold.mentions) == titles


@pytest.mark.parametrize(("marked", "titles"), ALL + [(case[0], case[1:]) for case in NESTED])
def test_on_given_spans(kb, marked, titles):
    gold = unmark(marked)
    # A corpus marks the other names too, and they are part of the context.
    others = [
        m
        for m in kb.link(gold.text).mentions
        if all(m.end <= g.start or m.start >= g.end for g in gold.mentions)
    ]
    spans = gold.mentions + [Mention(*mention[:3]) for mention in others]
    linked = kb.link(Document(gold.text, spans), given=True)
    assert tuple(mention.title for mention in linked.mentions[: len(titles)]) == titles


@pytest.mark.parametrize(
    ("name", "hint", "title"),
    [
        ("名古屋", "City", "名古屋市"),
        ("名古屋", "Station", "名古屋駅"),
        ("ドイツ", "National_Language", "ドイツ語"),
        ("ドイツ", "国名", "ドイツ"),
        ("ワシントン", "Person", "ジョージ・ワシントン"),
        ("ワシントン", "LOCATION", "ワシントンD.C."),
        ("川崎", "Pro_Sports_Organization", "川崎フロンターレ"),
        ("ホンジュラス", "Sports_Organization", TEAM),
        ("2002年", "Date", None),
    ],
)
def test_a_given_type_decides(kb, name, hint, title):
    (mention,) = kb.link(unmark(f"話題は[{name}]だった。", hint), given=True).mentions
    assert mention.title == title


def test_the_mention_takes_the_type_of_its_use(kb):
    assert (
        kb.link("ホンジュラスは後半に先制し、試合に勝った。").mentions[0].type == "Sports_Organization_Other"
    )
    assert kb.link("ホンジュラスの首都を訪れた。").mentions[0].type == "Country"


def test_the_baselines_follow_the_links(kb):
    city = unmark("[名古屋]で祭りがあった。", "City")
    by_anchor = kb.link(city, given=True, method="anchor-prior").mentions[0]
    assert (by_anchor.title, by_anchor.confidence) == ("名古屋駅", 0.6)
    assert kb.link(city, given=True, method="typed-prior").mentions[0].title == "名古屋市"
    for method in ("anchor-prior", "typed-prior"):
        # A title that is never a link's text is NIL.
        assert kb.link(unmark("[タイ王国]へ行く。"), given=True, method=method).mentions[0].title is None
