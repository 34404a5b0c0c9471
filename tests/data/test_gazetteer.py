"""The shipped gazetteer and sentences are well formed, and the gazetteer covers the name types."""

import re
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from enelink import data
from enelink.classify.gazetteer import shipped
from enelink.corpus.inline import parse_inline
from enelink.ene import hierarchy

BRANCHES = {
    "color": ["Color"],
    "concept": [hierarchy.CONCEPT, hierarchy.IGNORED],
    "disease": ["Disease"],
    "event": ["Event"],
    "facility": ["Facility"],
    "god": ["God"],
    "location": ["Location"],
    "name_other": ["Name_Other"],
    "natural_object": ["Natural_Object"],
    "organization": ["Organization"],
    "person": ["Person"],
    "product": ["Product"],
    "time": ["Era"],
}
SENTENCE_FILES = [
    data.FOLDER / "ja/check-sentences.txt",
    *sorted(Path(__file__).parents[2].glob("train/sentences/*")),
]

# The name leaves that cannot reach 20 titles, each with its reason.
EXCEPTIONS = {
    "Address_Other": "an address is not the subject of an article",
    "Postal_Address": "an article on a place is about the town or building, not its address",
    "Phone_Number": "apart from a few such as 110番, a telephone number has no article",
    "Email": "an e-mail address has no article",
    "URL": "an article on a site is about the website, which is Product_Other",
    "Service": "one flight or run has no article: a named train is Train, and a crash is an incident",
    "Stock": "a company's shares are covered in its own article, which leaves only a few kinds of share",
}

QUALIFIER = re.compile(r" \([^()]+\)$")
NOT_IN_A_TITLE = re.compile(r"^[a-z]|[_#<>\[\]{}|]")


def is_tidy(name):
    """Not empty, composed, without control characters, and with only single plain spaces inside."""
    return (
        name != ""
        and name == " ".join(name.split())
        and name.isprintable()
        and unicodedata.is_normalized("NFC", name)
    )


def test_there_is_one_file_for_each_branch():
    assert {path.stem for path in (data.FOLDER / "ja/gazetteer").glob("*.tsv")} == set(BRANCHES)


@pytest.mark.parametrize("branch", BRANCHES)
def test_a_file_is_a_header_and_rows_of_four_columns(branch):
    text = (data.FOLDER / "ja/gazetteer" / f"{branch}.tsv").read_bytes().decode("utf-8")
    header, *lines, end = text.split("\n")
    assert (header, end) == ("title\ttype\taliases\tcontext", "")
    assert [line for line in lines if line.count("\t") != 3] == []


@pytest.mark.parametrize("branch", BRANCHES)
def test_a_file_has_only_the_leaves_of_its_branch(branch):
    allowed = {leaf for node in BRANCHES[branch] for leaf in hierarchy.leaves_under(node)}
    assert [row for row in data.rows(f"ja/gazetteer/{branch}.tsv") if row[1] not in allowed] == []


@pytest.mark.parametrize("branch", BRANCHES)
def test_titles_aliases_and_context_words_are_tidy(branch):
    untidy = [
        title
        for title, _, aliases, context in data.rows(f"ja/gazetteer/{branch}.tsv")
        if not all(
            map(is_tidy, [title, *(aliases.split("|") if aliases else []), *([context] if context else [])])
        )
    ]
    assert untidy == []


def test_titles_are_written_as_in_a_dump():
    assert [entry.title for entry in shipped() if NOT_IN_A_TITLE.search(entry.title)] == []


def test_a_qualifier_is_in_half_width_brackets_after_a_space():
    bracketed = [entry.title for entry in shipped() if entry.title.endswith((")", "）"))]
    assert bracketed
    assert [title for title in bracketed if not QUALIFIER.search(title)] == []


def test_no_title_stands_twice():
    assert [title for title, count in Counter(entry.title for entry in shipped()).items() if count > 1] == []


def test_no_alias_repeats_its_title_or_another_of_its_aliases():
    assert [entry for entry in shipped() if len({entry.title, *entry.aliases}) <= len(entry.aliases)] == []


def test_a_shared_name_has_context_words():
    bearers = defaultdict(list)
    for entry in shipped():
        for name in {QUALIFIER.sub("", entry.title), *entry.aliases}:
            bearers[name].append(entry)
    shared = {name: entries for name, entries in bearers.items() if len(entries) > 1}
    assert shared
    assert [name for name, entries in shared.items() if not any(entry.context for entry in entries)] == []


def test_each_shared_name_lists_titles_of_the_gazetteer():
    assert data.lines("ja/senses.tsv")[0] == "name\ttitles"
    rows = data.rows("ja/senses.tsv")
    senses = {name: titles.split("|") for name, titles in rows}
    assert len(senses) == len(rows) > 0
    assert [name for name, titles in senses.items() if len(set(titles)) != len(titles)] == []
    known = {entry.title for entry in shipped()}
    assert [title for titles in senses.values() for title in titles if title not in known] == []


def test_every_japanese_town_and_village_names_its_prefecture():
    provinces = {entry.title for entry in shipped() if entry.type == "Province"}
    towns = [e for e in shipped() if e.type == "City" and QUALIFIER.sub("", e.title).endswith(("町", "村"))]
    assert len(towns) >= 926
    assert [town.title for town in towns if provinces.isdisjoint(town.context)] == []


def test_there_are_40000_titles_of_names():
    names = set(hierarchy.leaves_under("Name"))
    assert len({entry.title for entry in shipped() if entry.type in names}) >= 40_000


def test_every_name_leaf_but_the_stated_exceptions_has_20_titles():
    counts = Counter(entry.type for entry in shipped())
    assert {leaf for leaf in hierarchy.leaves_under("Name") if counts[leaf] < 20} == set(EXCEPTIONS)


@pytest.mark.parametrize("path", SENTENCE_FILES, ids=lambda path: path.name)
def test_sentences_parse_and_have_only_leaf_types(path):
    documents = [parse_inline(line) for line in path.read_text("utf-8").splitlines()]
    types = {mention.type for document in documents for mention in document.mentions}
    assert types
    assert types - set(hierarchy.LEAVES) == set()
    # The parser keeps a tag as text if it is misspelt and has no partner.
    assert [document.text for document in documents if re.search(r"</?[A-Z][A-Za-z_]+>", document.text)] == []
