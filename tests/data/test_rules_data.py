"""The shipped typing rules are well formed and cover the hierarchy and the common infoboxes."""

import gzip
import re
import unicodedata
from collections import Counter
from importlib.resources import files

import pytest

from enelink.ene import hierarchy

TABLES = ["infobox", "category", "head", "title", "qualifier", "section", "hint"]
KNOWN_TYPES = {*hierarchy.PARENT, hierarchy.CONCEPT, hierarchy.IGNORED}

# The template counts do not say which templates are infoboxes. Here a template is one if its name says so,
# or if it has ten or more parameters and is not a results table, episode or track list, chart, citation,
# succession box, navigation box or maintenance notice. A few others get in, and count against the rules.
INFOBOX_NAME = re.compile("infobox|基礎情報|情報ボックス|概要|statsbox", re.IGNORECASE)
OTHER_TEMPLATE = re.compile(
    "^(?:Fb|Vb) |Bracket|(?:ball|Rugby|Weather )box|Linescore|選挙結果|エピソードリスト|Tracklist"
    "|Succession|前後番組|Navbox|Navibox|Geographic Location|リダイレクト|複数の問題|Hidden|Quote|Bar box"
    "|images list|External media|Sister|Harvard|Springer|配線図|BS-map|ユニフォーム|kit|の事物$"
)


def lines(table):
    return (files("enelink.data") / "ja" / "rules" / f"{table}.tsv").read_text("utf-8").splitlines()


def rules(table):
    return [line.split("\t") for line in lines(table)[1:] if not line.startswith("#")]


def template_key(name):
    return name.replace("_", " ").casefold()


@pytest.mark.parametrize("table", TABLES)
def test_every_row_has_a_pattern_known_types_and_a_precision(table):
    assert lines(table)[0] == "pattern\ttypes\tprecision"
    for pattern, types, precision in rules(table):
        names = types.split("|")
        assert pattern.removeprefix("^") and pattern == pattern.strip()
        assert types == "-" or set(names) <= KNOWN_TYPES, pattern
        assert len(set(names)) == len(names), pattern
        assert 0.4 <= float(precision) <= 0.995, pattern


@pytest.mark.parametrize("table", TABLES)
def test_no_pattern_is_given_twice(table):
    patterns = [row[0] for row in rules(table)]
    counts = Counter(map(template_key, patterns) if table == "infobox" else patterns)
    assert [pattern for pattern, count in counts.items() if count > 1] == []


@pytest.mark.parametrize("table", [table for table in TABLES if table != "infobox"])
def test_patterns_are_normalised_and_regexes_are_few(table):
    patterns = [row[0] for row in rules(table)]
    assert [pattern for pattern in patterns if not unicodedata.is_normalized("NFKC", pattern)] == []
    regexes = [re.compile(pattern[3:]) for pattern in patterns if pattern.startswith("re:")]
    assert len(regexes) < 40
    assert [regex for regex in regexes if regex.search("")] == []


def test_every_type_that_can_have_articles_is_the_first_choice_of_a_rule():
    wanted = set(hierarchy.leaves_under("Name")) - set(hierarchy.leaves_under("Address"))
    wanted |= {hierarchy.CONCEPT, hierarchy.IGNORED, "Date", "Era"}
    first_choices = {row[1].split("|")[0] for table in TABLES for row in rules(table)}
    assert wanted - first_choices == set()


def test_rules_cover_98_percent_of_infobox_uses(shared_data):
    with gzip.open(
        shared_data / "reference" / "jawiki-template-counts.txt.gz", "rt", encoding="utf-8"
    ) as file:
        templates = re.findall(r"template\|Template:(.+)\ncount\|(\d+)\nproperties\|(\d+)", file.read())
    uses = {
        name: int(count)
        for name, count, parameters in templates
        if INFOBOX_NAME.search(name) or (int(parameters) >= 10 and not OTHER_TEMPLATE.search(name))
    }
    ruled = {template_key(pattern) for pattern, types, _ in rules("infobox") if types != "-"}
    covered = sum(count for name, count in uses.items() if template_key(name) in ruled)
    assert len(uses) > 1000
    assert covered / sum(uses.values()) >= 0.98
