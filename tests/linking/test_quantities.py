import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from enelink import data
from enelink.ene import hierarchy
from enelink.linking.mentions.quantities import find_quantities, years_in

EXAMPLES = {
    "Time_Top_Other": "四六時中 UTC+9",
    "Timex_Other": "一学期 ３時間目 第2四半期 上半期",
    "Time": "３時１０分５０秒 18:40 １８：４０ 午後６時 午後一時 三時十分 一時三十分 7時半 正午",
    "Date": "2001年12月14日 ２００１年１２月１４日 一九九五年一月十七日 千九百九十五年 平成14年 "
    "令和元年5月1日 昭和六十四年 紀元前660年 794年 ９６年春 5/31 2001/12/14 2001-12-14 2001.12.14 "
    "1990年代 20世紀後半 2020年度 昨年5月 4月上旬 3年前 1914-18年 平成3〜5年 今日",
    "Day_Of_Week": "月曜 火曜日 週末 土日",
    "Era": "明治 江戸時代 平安時代末期 戦後",
    "Periodx_Other": "３期 二世代 5シーズン",
    "Period_Time": "３秒間 10分 十分間 ５０時間 ２時間半 1時間30分 一昼夜",
    "Period_Day": "１０日間 100日 三日間 二晩 2泊3日 半日",
    "Period_Week": "一週間 ５０週間 3週",
    "Period_Month": "一ヶ月間 ４ヵ月半 6か月 数カ月 ひと月",
    "Period_Year": "一年間 ３０年 300年 1,000年 46億年 2000年間 ５ヵ年 1年6か月 半年 数十年",
    "Numex_Other": "８階建て 2LDK 三次元 Ver.6",
    "Money": "１０円 一万円 参千円 1,234.5ドル 3億5000万円 1.2兆円 ＄４０ US$3,000 百万元 5円20銭 数十億ドル",
    "Stock_Index": "２６　５／８",
    "Point": "１０点 22ポイント 十二得点",
    "Percent": "１００パーセント 24.9% ５％ 三分の二 十分の一 3分の1 ３割５分 2/3 三・五％ 半分",
    "Multiplication": "２倍 １．５倍 百倍 数十倍 20-30倍",
    "Frequency": "３回 8度 二回",
    "Age": "５歳 １８才 二十歳 ２０代後半 生後3ヶ月 満20歳 還暦",
    "School_Age": "１年生 中学２年 小学校一年生",
    "Ordinal_Number": "第一次 第１回 １７代 第３ラウンド 第4日 三番目 3rd No.1",
    "Rank": "一位 第3位 ベスト５ ８強 準優勝",
    "Latitude_Longtitude": "北緯３０度 西経135度20分 北緯27-40度 35.6°N",
    "Measurement_Other": "２０ワット 百十万キロワット ３００kHz 小さじ２ 32万石",
    "Physical_Extent": "３ミリ ８ｍｍ 3,776メートル ５尺６寸 一万光年 42.195km 1m80cm",
    "Space": "２ヘクタール 三十坪 7平方メートル 8,240km2 50㎡",
    "Volume": "３５０ｍｌ 100立方メートル 一升 5リットル",
    "Weight": "３オンス 十貫 5トン １キログラム 60kg",
    "Speed": "時速１００キロ ５０ｋｍ／ｈ 風速5メートル 30ノット マッハ2",
    "Intensity": "５キログラム毎立方メートル 7.8g/cm3 340人/km2",
    "Temperature": "１５度 氷点下３℃ 摂氏六度 －２℃ 36.5度",
    "Calorie": "２０００カロリー １２０ｋｃａｌ 五百キロカロリー",
    "Seismic_Intensity": "震度４ 震度五 震度6強 震度5弱",
    "Seismic_Magnitude": "マグニチュード７．２ M9.0 マグニチュード8",
    "Countx_Other": "２膳 三杯 3言語 １００万画素",
    "N_Person": "３人 千人 三十数人 2,289,762人 7選手 3〜5人 百余名",
    "N_Organization": "１０企業 6団体 千数百機関 三十社",
    "N_Location_Other": "１０地域 二十三都道府県 7ヶ所 50州",
    "N_Country": "２国 四ヶ国 3か国",
    "N_Facility": "１０校 8棟 二百店舗",
    "N_Product": "２０枚 五万台 三十曲 7冊 5つ",
    "N_Event": "４件 3大会 七十公演",
    "N_Natural_Object_Other": "６原子 三億粒",
    "N_Animal": "１０匹 10羽 三頭",
    "N_Flora": "１０輪 二十鉢",
    "Address_Other": "192.0.2.1 私書箱12号",
    "Postal_Address": "〒123-0045 東京都目黒区大岡山２－１２－１ 東京都千代田区霞が関一丁目2番3号 "
    "富士見町3-2",
    "Phone_Number": "03-1234-5678 （０３）１２３４―５６７８ 0120-123-456 +81-3-1234-5678 １１０番 内線１２３",
    "Email": "taro.3m@example.co.jp ｔａｒｏ＠ｅｘａｍｐｌｅ．ｊｐ",
    "URL": "https://example.com/2020/1/2?q=5%25 https://example.com/A_(b) www.example.jp "
    "ｈｔｔｐ：／／ｅｘａｍｐｌｅ．ｊｐ／～ａ",
}
CASES = [(text, name) for name, texts in EXAMPLES.items() for text in texts.split(" ")]
NOT_QUANTITIES = """
一方 一部 十分な 十分に 統一 一般 四国 九州 三重 三重県 千葉
八百屋 五十嵐 万一 MP3 B29 一時的 一時は 一番 一緒 一体 唯一人
同一人物 一人称 四日市市 六本木 九十九里浜 三国志 万年筆 万歳 八戸 五輪 十字架
一回り 一種の 一つ 一度も 第一生命 第一ホテル 第二次世界大戦 複数回 多数 参戦 地元年
千代田区 八百長 一石二鳥 七五三 三日月 一層 二酸化炭素 明治大学 今日子 明日香 日曜大工
F-15機 COVID-19 PM2.5 iPhone12 42 3.14 2020 1,000 3-2 7トンネル 5miles
a@b
"""


def spans_in(text):
    return [quantity[:3] for quantity in find_quantities(text)]


def found(text):
    return [(text[start:end], name) for start, end, name in spans_in(text)]


def test_the_examples_cover_every_time_number_and_address_type():
    branches = ["Time_Top", "Numex", "Address"]
    assert set(EXAMPLES) == {leaf for branch in branches for leaf in hierarchy.leaves_under(branch)}


@pytest.mark.parametrize("table", ["units", "prefixes", "tails", "words", "formats", "links"])
def test_the_tables_give_only_those_types(table):
    assert {row[0] for row in data.rows(f"ja/quantities/{table}.tsv")} <= {*EXAMPLES, "=", "-", "?"}


@pytest.mark.parametrize(("text", "name"), CASES)
def test_a_quantity_is_found_whole_alone_and_in_a_sentence(text, name):
    assert spans_in(text) == [(0, len(text), name)]
    assert spans_in(f"𠮷田が、{text}と言う。") == [(4, 4 + len(text), name)]


@pytest.mark.parametrize("word", NOT_QUANTITIES.split())
def test_words_names_and_bare_numbers_are_left_alone(word):
    assert found(word) == []
    assert found(f"それは{word}だ。") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3日に着き、3日で終えた", [("3日", "Date"), ("3日", "Period_Day")]),
        ("1250年に約1250年の", [("1250年", "Date"), ("1250年", "Period_Year")]),
        ("1990年前後", [("1990年", "Date")]),
        ("5月3日午後2時", [("5月3日", "Date"), ("午後2時", "Time")]),
        ("2020 年の 10 km", [("2020 年", "Date"), ("10 km", "Physical_Extent")]),
        ("体重60キロで5キロ走る", [("60キロ", "Weight"), ("5キロ", "Physical_Extent")]),
        ("気温は5度", [("5度", "Temperature")]),
        ("TOPIXは1,850.25だった", [("1,850.25", "Stock_Index")]),
        ("人口三万人", [("三万人", "N_Person")]),
        ("総数100人", [("100人", "N_Person")]),
        ("100本の桜", [("100本", "N_Flora")]),
        ("名前300年", [("300年", "Period_Year")]),
        ("TEL03-1234-5678", [("03-1234-5678", "Phone_Number")]),
        ("(https://example.com/a).", [("https://example.com/a", "URL")]),
        ("2001年\r\n12月", [("2001年", "Date"), ("12月", "Date")]),
        ("5\n円", []),
        ("", []),
    ],
)
def test_context_decides(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1998年と２００２年", [(0, 1998), (6, 2002)]),
        ("平成14年(2002年)", [(0, 2002), (6, 2002)]),
        ("令和元年と昭和六十四年", [(0, 2019), (5, 1989)]),
        ("慶長5年9月", [(0, 1600)]),
        ("一九九五年、二千二十年度", [(0, 1995), (6, 2020)]),
        ("紀元前221年と西暦57年と794年", [(0, -221), (8, 57), (14, 794)]),
        ("2001/12/14", [(0, 2001)]),
        ("1990-1995年", [(0, 1990), (5, 1995)]),
        ("1990年前後", [(0, 1990)]),
        ("30年、2000年間、1990年代、2000年前、1,500年、3万2000年、12345年、98年、1999円、地元年", []),
    ],
)
def test_years(text, expected):
    assert years_in(text) == expected


@pytest.mark.parametrize(
    "piece",
    [
        *("1", "a", "@", "一", "1,", "1.", "1-", "1万", "a@", "a.", "www.", "://", "区1-", "第", "数", "年"),
        *(" 000", "1万五", "一、", "〇〇〇、", "1億 ", "○", "1.000", "一万1", "1千 "),
    ],
)
def test_long_runs_hold_nothing(piece):
    # Long enough that a quadratic pattern would not finish.
    text = "@://www " + piece * 50_000 + "!"
    assert [name for _, _, name in spans_in(text) if name != "URL"] == []
    assert years_in(text) == []


FRAGMENTS = [
    *"019５一三十万数元年月日時分の第度円人m-〜/:., \n\r\u2028@区(𠮷",
    "平成",
    "午後",
    "http://",
    "丁目",
    "2001",
]
NOISE = st.lists(st.sampled_from(FRAGMENTS) | st.sampled_from([text for text, _ in CASES])).map("".join)


@settings(max_examples=400)
@given(NOISE)
def test_spans_are_ordered_typed_and_within_a_line(text):
    spans = spans_in(text)
    assert all(left[1] <= right[0] for left, right in pairwise(spans))
    for start, end, name in spans:
        assert 0 <= start < end <= len(text)
        assert name in EXAMPLES
        assert not re.search("[\n\r\u2028]", text[start:end])


@settings(max_examples=200)
@given(NOISE, NOISE)
def test_an_earlier_sentence_only_shifts_the_offsets(first, second):
    first += "。\n"
    shift = len(first)
    spans = [(start + shift, end + shift, name) for start, end, name in spans_in(second)]
    years = [(offset + shift, year) for offset, year in years_in(second)]
    assert spans_in(first + second) == spans_in(first) + spans
    assert years_in(first + second) == years_in(first) + years
