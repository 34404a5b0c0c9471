"""The values of times and numbers."""

import csv
import io
import json
import re
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest
from commands import enelink as run
from commands import succeeds
from hypothesis import given, settings
from hypothesis import strategies as st

from enelink import Document, EnelinkError, Mention, data, load
from enelink.ene.hierarchy import leaves_of
from enelink.kb.locations import STARTER
from enelink.linking.mentions.numerals import number_of
from enelink.linking.mentions.quantities import find_quantities
from enelink.linking.values.passages import values_of

TODAY = date(2024, 9, 18)


@pytest.fixture(scope="module")
def starter():
    return load(STARTER)


def cases(name):
    lines = (Path(__file__).parent / name).read_text("utf-8").splitlines()
    return [line.replace("\\n", "\n").split("\t") for line in lines if not line.startswith("#")][1:]


def shown(value, unit, value_to):
    ends = "..".join(str(end) for end in (value, value_to) if end is not None)
    return f"{ends or '-'} {unit or ''}".strip()


def valued(text, today=TODAY):
    quantities = find_quantities(text)
    values = values_of(text, quantities, dates=[today])
    return {q[:2]: (q.type, shown(*value)) for q, value in zip(quantities, values, strict=True)}


@pytest.mark.parametrize(("marked", "type_", "value"), cases("value_cases.tsv"))
def test_the_rules(marked, type_, value):
    start, end = marked.index("["), marked.index("]") - 1
    found = valued(re.sub(r"[\[\]]", "", marked))
    overlapping = {span: answer for span, answer in found.items() if span[0] < end and start < span[1]}
    assert overlapping == ({} if type_ == "-" else {(start, end): (type_, value)})


@pytest.mark.parametrize(("kind", "text", "span", "expected"), cases("value_spans.tsv"))
def test_linking_gives_span_and_value(starter, kind, text, span, expected):
    [mention] = [m for m in starter.link(text, date=TODAY).mentions if m.text == span]
    check, wanted = expected.split(" ", 1)
    if check == "value":
        assert shown(mention.value, mention.unit, mention.value_to) == wanted
    else:
        assert any(mention.type in leaves_of(node) for node in wanted.split("|"))


def in_kanji(number):
    def section(n):
        digits = [(n // 10**at % 10, power) for at, power in zip((3, 2, 1, 0), [*"千百十", ""], strict=True)]
        return "".join(
            ("" if d == 1 and power else "〇一二三四五六七八九"[d]) + power for d, power in digits if d
        )

    return in_myriads(number, section)


def in_myriads(number, section):
    sections = [
        (number // 10**at % 10_000, power) for at, power in zip((12, 8, 4, 0), [*"兆億万", ""], strict=True)
    ]
    return "".join(section(n) + power for n, power in sections if n)


@settings(derandomize=True)
@given(st.integers(2, 9 * 10**15))
def test_every_way_of_writing_a_number_gives_it(number):
    for written in (str(number), f"{number:,}", in_kanji(number), in_myriads(number, "{:,}".format)):
        assert number_of(written) == number
        assert list(valued(f"損益は△{written}円だ。").values()) == [("Money", f"{-number} JPY")]


@settings(derandomize=True)
@given(st.dates(date(2019, 5, 1), date(2099, 1, 1)))
def test_every_way_of_writing_a_day_gives_it(day):
    year, month, number = day.timetuple()[:3]
    in_era = f"令和{in_kanji(year - 2018)}年{in_kanji(month)}月{in_kanji(number)}日"
    for written in (
        f"{day:%Y/%m/%d}",
        f"{year}年{month}月{number}日",
        f"R{year - 2018}.{month}.{number}",
        in_era,
        "昨日",
    ):
        assert valued(written, day + timedelta(1)) == {(0, len(written)): ("Date", day.isoformat())}


@settings(derandomize=True)
@given(st.dates(date(1900, 1, 1), date(2099, 1, 1)))
def test_a_day_is_found_by_its_place_in_its_month_or_week(day):
    weekday = "月火水木金土日"[day.weekday()]
    place = "最終" if (day + timedelta(7)).month != day.month else f"第{(day.day + 6) // 7}"
    for written, today in (
        (f"{day.year}年{day.month}月の{place}{weekday}曜日", None),
        (f"2週間後の{weekday}曜", day - timedelta(14 + day.weekday())),
        (f"{weekday}曜日に戻ります。", day - timedelta(3)),
        (f"{weekday}曜日に戻りました。", day + timedelta(3)),
    ):
        assert list(valued(written, today).values()) == [
            ("Date" if "の" in written else "Day_Of_Week", str(day))
        ]


def test_every_holiday_has_a_day_in_its_month():
    for years, month, _, names in data.rows("ja/quantities/holidays.tsv"):
        year = max(int(years[:4]), 1900)
        for name in names.split():
            [(_, value)] = valued(f"{year}年の{name}に会う。").values()
            assert date.fromisoformat(value).timetuple()[:2] == (year, int(month)), name


def test_every_currency_is_known_by_its_code_and_its_names():
    for code, countries, names, *_ in data.rows("ja/quantities/currencies.tsv"):
        code = code.rstrip("?")
        forms = [f"1,500{country}・{name}" for country in countries.split() for name in names.split()]
        for written in [f"{code} 1,500", *(form for form in forms if "-" not in form)] if code != "=" else []:
            assert valued(written) == {(0, len(written)): ("Money", f"1500 {code}")}


PIECES = [
    *"0139一十万年月日時分秒半前後末割円度歳〜-・、の△$ /:.翌",
    "平成",
    "午後",
    "来週",
    "月曜",
    "昨年",
    "か月",
    "年代",
    "世紀",
    "年度",
    "2024",
    "同年",
    "紀元前",
    "時間",
    *("の今日", "の第5金曜日", "の春分の日", "月末", "週間", "に戻ります。", "(木)", "分の", "セント", "と"),
    "9" * 30,
]


@settings(max_examples=500, derandomize=True)
@given(
    st.lists(st.sampled_from(PIECES), max_size=12).map("".join),
    st.sampled_from([None, TODAY, date.min, date.max]),
)
def test_any_text_gives_values_that_json_holds(text, today):
    for value in values_of(text, find_quantities(text), dates=[today]):
        assert json.loads(json.dumps(value, allow_nan=False)) == list(value)
        assert value.value is not None or value == (None, None, None)


def tomorrow(kb, default=None, **fields):
    [mention] = kb.link(Document("明日は休む。", extra=fields), date=default).mentions
    return mention.value


@pytest.mark.parametrize(
    "written",
    [
        *("2024-09-18", "2024/9/18 23:59", "２０２４年９月１８日(水)", "令和6年9月18日", "20240918"),
        *("2024-09-18T23:00:00+09:00", "2024-09-17T23:00:00Z", "Wed, 18 Sep 2024 10:00:00 +0900"),
        *(20240918, TODAY, datetime(2024, 9, 18, 23)),
    ],
)
def test_a_documents_date_in_any_usual_form_outranks_the_option(starter, written):
    assert tomorrow(starter, "2000-01-01", date=written) == "2024-09-19"


def test_without_a_date_there_is_no_value(starter):
    assert tomorrow(starter) is None
    assert tomorrow(starter, "2000-01-01", date="") == "2000-01-02"
    assert tomorrow(starter, "2000-01-01", date="9月ごろ") is None
    assert tomorrow(starter, 日付="2024-02-28") == "2024-02-29"
    with pytest.raises(EnelinkError, match="not a day"):
        tomorrow(starter, "2024-02-30")


def test_documents_in_a_batch_keep_their_own_dates(starter):
    texts = [
        Document("昨日だ。", extra={"date": "2020-01-01"}),
        "翌日だ。",
        "昨日だ。",
        "1972年だ。",
        "その翌年だ。",
    ]
    assert [d.mentions[0].value for d in starter.link_many(texts)] == ["2019-12-31", None, None, "1972", None]


def test_a_given_span_gets_a_value_and_keeps_the_users(starter):
    spans = [Mention(0, 4, ""), Mention(5, 9, "", value=1), Mention(10, 12, "", value="mine")]
    records = [
        m.to_record() for m in starter.link(Document("100円と200円と東京", spans), given=True).mentions
    ]
    assert [(r["value"], r.get("input_value")) for r in records] == [(100, None), (200, 1), ("mine", None)]


def test_the_command_writes_values_in_each_format(tmp_path):
    (tmp_path / "in.csv").write_text("text,date\n明日は△5%だ。,2020-01-01\n明日だ。,\n", "utf-8")
    arguments = "link", tmp_path / "in.csv", "--date", "2024-09-18", "--format"
    rows = csv.DictReader(io.StringIO(succeeds(*arguments, "csv").stdout))
    assert [(row["value"], row["unit"]) for row in rows] == [
        ("2020-01-02", ""),
        ("-5", "%"),
        ("2024-09-19", ""),
    ]
    assert '"value":-5,"unit":"%"' in succeeds(*arguments, "jsonl").stdout
    assert "-5 %" in succeeds(*arguments, "table").stdout
    assert "not a day" in run("link", "--text", "明日", "--date", "soon").stderr
