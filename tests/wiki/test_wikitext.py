import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from enelink.classify.rules import all_rules
from enelink.wiki import wikitext as scanner
from enelink.wiki.dump import Site
from enelink.wiki.titles import normalize_title, normalize_titles

SITE = Site("jawiki", "ja", "", (("利用者", 2), ("Kategoreja", 14)))


def scan(wikitexts):
    return scanner.scan([wikitext.encode() for wikitext in wikitexts], SITE)


def links(wikitext):
    found = scan([wikitext]).links
    return list(zip(found.anchor.to_pylist(), found.target.to_pylist(), found.start.tolist(), strict=True))


def column(name, wikitext):
    return getattr(scan([wikitext]), name)[0].as_py()


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        ("'''日本'''は''[[東アジア|アジア]]''の[[国]]。", "日本はアジアの国。"),
        ("一。\n二。\n\n三\n* 四\n#: 五\n----\n六", "一。二。\n三\n四\n五\n六"),
        ("one\ntwo   three&nbsp; four ", "one two three four"),
        ("前\n== 見出し ==\n後\n===小===\n", "前\n後"),
        ("前<!-- [[隠]] -->後\n<!-- 行 -->\n続<!-- 終わらない", "前後続"),
        ('前<ref name="a">{{Cite|[[本]]}}</ref>中<REF name=a/>後<references />', "前中後"),
        ("<span style='x'>甲</span><br/>乙 <math>{{x}}</math>1 < 2 <T>", "甲 乙 1 < 2 <T>"),
        ("<nowiki>[[甲]] {{乙}} <!-- &lt;</nowiki>[<nowiki/>[丙]]", "[[甲]] {{乙}} <!-- <[[丙]]"),
        ("&amp;lt; &#x1F600;&#12354;&eacute;&Eacute; &no; &#xD800; R&D", "&lt; 😀あéÉ &no; &#xD800; R&D"),
        ("[https://example.org/?a=b 公式][http://example.org][注]", "公式[注]"),
        ("[[ファイル:a.jpg|thumb|[[猫]]と[http://example.org 犬]]]本文", "本文"),
        ("甲[[Category:国]][[en:Japan]][[:en:Japan|乙]][[wikt:丙|丙]][[:Category:国]]", "甲乙丙Category:国"),
        ("前\n{| class=x\n|-\n| 表\n{|\n| 内\n|}\n続き\n|}\n後", "前\n後"),
        ("{|\n| 表\n{{end}}\n== 節 ==\n本文", "本文"),
        ("{{基礎情報 国\n|名 = {{lang|en|Japan}}\n}}\n__NOTOC__本文{{要出典|date=1}}", "本文"),
        (
            "{{仮リンク|甲|en|A}}と{{仮リンク|乙 (人)|en|B|label=乙}}と{{仮リンク|丙|en|C|label=}}",
            "甲と乙と丙",
        ),
        ("{{Lang|en|one}} {{lang-de-short|zwei}} {{lang|fr|2=a=b}}", "one zwei a=b"),
        ("{{読み仮名_ruby不使用|'''猫'''|ねこ|{{lang|en|cat}}}}と{{読み仮名|犬}}", "猫（ねこ、cat）と犬"),
        ("{{読み仮名|AI||エーアイ|A.I.}}", "AI（エーアイ、A.I.）"),
        ("{{ruby|漢字|かんじ}}<ruby>空<rp>(</rp><rt>そら</rt></ruby>", "漢字空"),
        ("{{生年月日と年齢|1950|1|2}}{{!}}", "1950年1月2日|"),
        ("{{columns-list|2|\n* 甲\n* 乙\n}}", "甲\n乙"),
        ("人口は{{formatnum:12345}}人{{FORMATNUM:{{nts|6}}|R}}{{#if:a|b}}", "人口は12345人6"),
        ("{{convert|30|to|40|m|ft}}、{{Convert|3| x |4|m|abbr=on}}", "30〜40m、3×4m"),
        ("{{convert|30|km|mi|0}}と{{convert|5|ft|6|in|m}}", "30kmと5ft6in"),
        ("{{Quote|text=甲|author=乙}}{{Quote\n| quote = 丙}}{{Quote|丁|戊}}", "甲 丙丁"),
        ("{{Lang|en|text=one}}{{lang-en|text=two}}{{lang|en|three|text= }}", "onetwothree"),
        ("{{Hlist|style=x|甲|乙}}と{{Ubl|1|2|3|4|5|6|7|8|[[九]]}}", "甲、乙と1、2、3、4、5、6、7、8、九"),
        ("{{Snamei||Felis}}と{{Snamei|Canis}}と{{Snamei|熊|Ursus}}", "FelisとCanisとUrsus"),
        ("{{by|2005}}と{{by|2006年}}", "2005年と2006年"),
        ("''A'''sは'''B'''", "A'sはB"),
        ("'''Bz''''と'''''甲'''''<ref>''乙'''</ref>", "Bz'と甲"),
        ("[[閉じない {{これも a|b", "[[閉じない {{これも a|b"),
        ("{{Box|[[閉じない}}本文]]", "本文]]"),
        ("", ""),
    ],
)
def test_plain_text(wikitext, text):
    assert column("text", wikitext) == text


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("😀[[日本]]と[[東京都| '''東京''' ]]", [("日本", "日本", 1), ("東京", "東京都", 5)]),
        ("[[iPhone_SE#歴史|SE]][[#節|節]][[ :éa  b ]]", [("SE", "IPhone SE", 0), ("éa b", "Éa b", 3)]),
        ("[[AT&amp;T]][[%E6%97%A5|日]]", [("AT&T", "AT&T", 0), ("日", "日", 4)]),
        ("[[Re:ゼロ]][[利用者:甲]][[WP:NPOV]][[ IMAGE : a.png]]", [("Re:ゼロ", "Re:ゼロ", 0)]),
        ("{{Box|a=[[甲|乙]]}}<ref>[[丙]]</ref>[[丁]]", [("乙", "甲", -1), ("丙", "丙", -1), ("丁", "丁", 0)]),
        ("== [[甲]] ==\n{|\n|[[乙]]\n|}\n[[画像:a|[[丙]]]]", [(name, name, -1) for name in "甲乙丙"]),
        ("前{{要出典範囲|[[甲|{{lang|en|A}}]]|date=1}}", [("A", "甲", 1)]),
        ("[[甲|a|b]][[乙|外[[丙]]]]", [("a|b", "甲", 0), ("丙", "丙", 4)]),
        ("[[甲\n乙]][[{{PAGENAME}}|丙]][[]][[丁|{{未知}}]]", []),
    ],
)
def test_links(wikitext, expected):
    assert links(wikitext) == expected


@pytest.mark.parametrize(
    ("wikitext", "bold"),
    [("''A'''sは'''B'''", ["B"]), ("'''甲'''と''乙\n'''丙", ["甲"]), ("'''甲'''は l'''eau''", ["甲"])],
)
def test_bold_names(wikitext, bold):
    assert column("bold", wikitext) == bold


@pytest.mark.parametrize(
    ("wikitext", "lowercase"),
    [
        *[(it, True) for it in ("{{小文字}}", "{{小文字|title=iPhone}}", "{{lowercase title}}")],
        *[(f"{{{{DISPLAYTITLE:{it}}}}}", True) for it in ("iPhone", " ''iPhone''|noerror", "<i>eBay</i>")],
        *[(it, False) for it in ("{{DISPLAYTITLE:''Nature''}}", "{{DISPLAYTITLE:}}", "小文字")],
    ],
)
def test_a_title_with_a_small_first_letter(wikitext, lowercase):
    assert (scan([wikitext]).lowercase[0], column("templates", wikitext)) == (lowercase, [])


def test_a_call_for_disambiguation_does_not_make_a_disambiguation_page():
    calls = [
        "Disambiguation needed",
        "disambiguation_needed|date=1",
        "要曖昧さ回避",
        "Incomplete disambiguation",
    ]
    marks = ["Aimai", "Disambig", "Disambiguation", "School disambiguation", "人名の曖昧さ回避"]
    found = scan([f"{{{{{name}}}}}" for name in calls + marks]).disambiguation
    assert found.tolist() == [False] * len(calls) + [True] * len(marks)


def test_every_template_with_a_rule_reaches_the_classifier():
    names = [rule.pattern for rule in all_rules() if rule.source == "infobox"]
    markup = scan([f"{{{{{name}|1}}}}" for name in names])
    found = zip(names, markup.infobox.to_pylist(), markup.templates.to_pylist(), strict=True)
    assert [name for name, infobox, others in found if not infobox + others] == []


def test_categories():
    wikitext = "[[Category:国|*]][[カテゴリ: 島_国 ]][[category:国]][[kategoreja:a:b]][[:Category:外]]"
    assert column("categories", wikitext + "<!-- [[Category:隠]] -->") == ["国", "島 国", "A:b"]


def test_headings():
    wikitext = "==概要==\n=== 小 ===\n== [[歴史|史]]<ref>注</ref> == <!-- 注 -->\n== 文\n== ==\n= 大 ="
    assert column("headings", wikitext) == ["概要", "史", "大"]


def test_templates():
    wikitext = """{{Otheruses|a}}{{更新}}{{Template:infobox_person|name=甲|画像 = {{Flag|a=b}}|無名|空=}}
{{未知の箱 <!-- 注 -->
| 一 = 1
| 二 = 2
| 三 = 3
}}{{Cite web
|url=a
|title=b
|date=c}}<ref>{{内側}}</ref>{{people-stub}}{{日本の都道府県}}{{People-stub}}{{DEFAULTSORT:こう}}"""
    assert column("infobox", wikitext) == ["Infobox person", "未知の箱"]
    assert column("infobox", "== 節 ==\n" + wikitext) == ["Infobox person"]
    assert column("attributes", wikitext) == ["name", "画像", "空"]
    assert column("templates", wikitext) == ["People-stub", "日本の都道府県"]


MARKUP = [
    *[
        "[[",
        "]]",
        "{{",
        "}}",
        "[",
        "]",
        "{|",
        "|}",
        "|",
        "=",
        "==",
        "\n",
        "*",
        ":",
        " ",
        "'''",
        "''",
        "_",
        "#",
    ],
    *[
        "<ref>",
        "</ref>",
        "<nowiki>",
        "</nowiki>",
        "<!--",
        "-->",
        "<math>",
        "<br>",
        "<",
        "&",
        "&#",
        "&amp;",
        ";",
    ],
    *["[http://a ", "Category:", "File:", "{{lang|en|", "{{読み仮名|", "{{仮リンク|", "label=", "{{Infobox|"],
    *["{{formatnum:", "{{convert|1|to|", "{{ubl|", "{{ruby|", "{{snamei|", "text="],
    *["a", "é", "日", "😀", "[[甲]]", "[[乙|"],
]
pages = st.lists(st.sampled_from(MARKUP), max_size=40).map("".join)


def summary(markup, page):
    found = markup.links
    owned = found.page == page
    columns = ["text", "categories", "headings", "bold", "infobox", "attributes", "templates"]
    return [getattr(markup, name)[page].as_py() for name in columns], [
        found.start[owned].tolist(),
        found.anchor.filter(owned).to_pylist(),
        found.target.filter(owned).to_pylist(),
    ]


@settings(max_examples=300)
@given(st.lists(pages, min_size=1, max_size=6))
@example(["日[[甲| 乙]] '''a \n'''"])
def test_offsets_are_exact_and_no_page_affects_another(wikitexts):
    together = scan(wikitexts)
    for page, wikitext in enumerate(wikitexts):
        (text, *_), (starts, anchors, _) = found = summary(together, page)
        assert found == summary(scan([wikitext]), 0)
        assert all(
            start < 0 or text.startswith(anchor, start) for start, anchor in zip(starts, anchors, strict=True)
        )
        assert not text or all(line and line == line.strip(" ") for line in text.split("\n"))


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        *[
            (mark, "")
            for mark in ("[[", "{{", "<ref>", "<nowiki>", "<math>", "<b ", "&", "'", "=", "[http://", "__A")
        ],
        *[("[[a|", "]]"), ("[[Category:", "]]"), ("{{lang|a|", "}}"), ("{{a|b=", "}}"), ("[[File:a|", "]]")],
        *[("{{formatnum:", "}}"), ("{{ruby|a|", "}}"), ("{{convert|", "}}")],
    ],
)
def test_hostile_markup_gives_no_more_than_it_holds(opening, closing):
    wikitext = "[[前]]\n" + opening * 100_000 + "x" + closing * 100_000
    markup = scan([wikitext, "[[後]]"])
    targets = markup.links.target.to_pylist()
    assert (targets[0], targets[-1], markup.text[1].as_py()) == ("前", "後", "後")
    assert markup.text.nbytes + markup.links.anchor.nbytes + markup.categories.nbytes < len(wikitext) + 100


@given(st.lists(st.text(" _aAßéⅰა日#%&;:<|\t\u00a0\u200e\u2009\u3000", max_size=5)))
def test_a_column_of_titles_is_normalised_as_each_one_is(titles):
    assert normalize_titles(pa.array(titles, pa.string())).to_pylist() == list(map(normalize_title, titles))
