"""The 22 feature groups of Higashinaka and others (2012)."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import pairwise

import pyarrow as pa

from enelink import data
from enelink.classify.category_graph import Paths, shortest_path
from enelink.classify.definition import without_brackets
from enelink.classify.linear import feature_table
from enelink.classify.pages import Page, split_title
from enelink.classify.scripts import scripts
from enelink.ene.hierarchy import leaves_of
from enelink.text.language import language
from enelink.text.words import Word

GROUPS = {
    "T1": "the title's words",
    "T2": "the title's word bigrams",
    "T3": "the title's characters",
    "T4": "the title's character bigrams",
    "T5": "the title's parts of speech",
    "T6": "the title's part-of-speech bigrams",
    "T7": "the title's head",
    "T8": "semantic categories of the title's head",
    "T9": "the title's last character",
    "T10": "the title's last two characters",
    "T11": "the title's last three characters",
    "T12": "semantic categories of the title's words",
    "T13": "proper-noun categories of the title's words",
    "T14": "IREX entity types in the title",
    "T15": "script of the title's last character",
    "T16": "the title's sequence of scripts",
    "C17": "head of the first sentence",
    "C18": "top-level headings",
    "M19": "heads of the categories",
    "M20": "heads of the categories on the shortest path to the root",
    "M21": "attribute names of the infobox",
    "M22": "DBpedia types of the English article",
}


@dataclass(frozen=True)
class Resources:
    """What the features need beside the page. `lexicon` is the seed dictionary, from string to leaf."""

    language: str
    lexicon: Mapping[str, str] = field(default_factory=dict)
    paths: Paths = field(default_factory=dict)


def paper_features(pages: Sequence[Page], resources: Resources) -> pa.Table:
    """A column for each of `GROUPS`. A redirect has its own features and its target's."""
    own: dict[str, list[list[str]]] = {}

    def of(page: Page) -> list[list[str]]:
        if page.title not in own:
            own[page.title] = _title_features(page.title, resources) + _body_features(page, resources)
        return own[page.title]

    rows = [
        [[*mine, *its] for mine, its in zip(of(page), of(page.target), strict=True)]
        if page.target
        else of(page)
        for page in pages
    ]
    return feature_table(GROUPS, rows)


def _bigrams(items: Sequence[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(items)]


def _title_features(title: str, resources: Resources) -> list[list[str]]:
    analyser = language(resources.language)
    words = analyser.words(title)
    surfaces, tags = [word.surface for word in words], [word.pos for word in words]
    head = analyser.head(words)
    # A title that is itself in the seed dictionary must not be told its own label.
    types = [resources.lexicon[word] for word in surfaces if word != title and word in resources.lexicon]
    written = scripts(title).replace("9", "O")
    return [
        surfaces,
        _bigrams(surfaces),
        list(title),
        _bigrams(title),
        tags,
        _bigrams(tags),
        [head] if head else [],
        [str(group) for word in words if word.surface == head for group in word.groups],
        [title[-1:]],
        [title[-2:]],
        [title[-3:]],
        [str(group) for word in words for group in word.groups],
        types,
        _irex_types(title, words, types),
        [written[-1:]],
        ["-".join(written)],
    ]


@cache
def _irex() -> list[tuple[str, frozenset[str], re.Pattern[str]]]:
    rows = data.rows("classify/irex.tsv")
    return [(label, frozenset(leaves_of(label)), re.compile(pattern)) for label, pattern in rows]


def _irex_types(title: str, words: list[Word], types: list[str]) -> list[str]:
    tagged = f"{title}\n{' '.join(word.pos for word in words)}"
    return [
        label for label, leaves, pattern in _irex() if not leaves.isdisjoint(types) or pattern.search(tagged)
    ]


@cache
def common_headings() -> frozenset[str]:
    """Headings that any article may have."""
    return frozenset(data.lines("ja/classify/common-headings.txt"))


@lru_cache(maxsize=1 << 19)
def _category_head(name: str, language_code: str) -> str:
    analyser = language(language_code)
    return analyser.head(analyser.words(split_title(name)[0]))


def _body_features(page: Page, resources: Resources) -> list[list[str]]:
    analyser = language(resources.language)
    head = analyser.head(analyser.words(without_brackets(page.first_sentence)[-40:]))
    path = shortest_path(page.categories, resources.paths)
    return [
        [head] if head else [],
        [heading for heading in page.headings if heading not in common_headings()],
        [head for name in page.categories if (head := _category_head(name, resources.language))],
        [head for name in path if (head := _category_head(name, resources.language))],
        list(page.attributes),
        list(page.dbpedia),
    ]
