"""The default classifier's description of a page: its features, and the votes of the rules."""

import re
import sys
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from enelink.classify import rules
from enelink.classify.definition import (
    OVERVIEW,
    Definition,
    content_words,
    parse_definition,
    without_brackets,
)
from enelink.classify.evidence import CUES, find_cues
from enelink.classify.linear import feature_table, no_features
from enelink.classify.pages import Page, split_title
from enelink.classify.paper_features import common_headings
from enelink.classify.redirects import relation
from enelink.classify.rules import Vote
from enelink.classify.scripts import scripts
from enelink.text.language import Language, language
from enelink.text.words import Word

# Each group, with the part of the page that it comes from. Training hides a part at a time.
TITLE_GROUPS = {
    "title_words": "words",
    "title_synonyms": "words",
    "title_characters": "characters",
    "title_start": "characters",
    "title_ending": "ending",
    "title_shape": "shape",
    "qualifier": "qualifier",
    "title_rules": "rules",
}
_BODY_GROUPS = {
    "definition": "definition",
    "definition_rules": "definition",
    "sentence": "sentence",
    "lead": "lead",
    "headings": "headings",
    "categories": "categories",
    "category_endings": "categories",
    "category_rules": "categories",
    "infobox": "infobox",
    "infobox_rules": "infobox",
    "attributes": "attributes",
    "templates": "infobox",
    "dbpedia": "dbpedia",
}
CONTEXT_GROUPS = {"neighbours": "neighbours", "members": "members"}
PAGE_GROUPS = {**_BODY_GROUPS, "cues": "cues", **CONTEXT_GROUPS}
GROUPS = (*TITLE_GROUPS, *PAGE_GROUPS)

_NO_BODY: list[Sequence[str]] = [()] * len(_BODY_GROUPS)
_REPEATS = re.compile(r"(.)(?=\1)")
_LIFE_OR_WORK = re.compile(r"^[『「]|^[^。]{0,60}[（(][^）)]*(?:\d年|生没年|生年)")
_LIFE_CATEGORY = re.compile(r"(?m)(?:(?:年代?|世紀)[生没]|存命人物|[生没]年(?:不明|不詳|未記載))$")
_LEAD_CHARACTERS = 150
_ANALYSED = 60
_TITLE_BESIDE_INFOBOX = 0.6


class _Description(NamedTuple):
    features: list[Sequence[str]]
    votes: list[Vote]
    # The texts that cues are searched in, in the order of `_FIELDS`.
    texts: tuple[str, ...]
    form: int


_FIELDS = (
    "name",
    "tags",
    "scripts",
    "sentence",
    "subject",
    "predicate",
    "predicate_tags",
    "categories",
    "hinted",
    "undated",
)
# What a page has: a title, more than that, or a category or template that a rule knows. It decides how far
# each of the classifier's experts is believed.
BARE, TEXT, STRUCTURED = range(3)


def describe(pages: Sequence[Page], language_code: str, without: Collection[str] = ()) -> pa.Table:
    """A row for each page: a column for each group but the `CONTEXT_GROUPS`, and what else `predict` needs.

    The groups in `without` are left empty. Switching off a `_rules` group also silences those rules.
    """
    analyser = language(language_code)
    described = [_describe(page, analyser, without) for page in pages]
    groups = [*TITLE_GROUPS, *_BODY_GROUPS]
    table = feature_table(groups, [row.features for row in described])
    texts = {field: [row.texts[place] for row in described] for place, field in enumerate(_FIELDS)}
    if analyser.has_data and "definition_rules" not in without:
        for place, vote in rules.hint_votes(texts["hinted"]):
            described[place].votes.append(vote)
    found = find_cues(texts)
    found &= analyser.has_data and "cues" not in without
    cue_names = pa.array([cue.name for cue in CUES]).take(found.nonzero()[1])
    columns = {
        **{name: no_features(len(pages)) if name in without else table[name] for name in groups},
        "cues": pa.ListArray.from_arrays(np.append(0, found.sum(axis=1).cumsum()), cue_names),
        "generality": found @ np.array([cue.weight for cue in CUES], np.float32),
        "votes": pa.array([[vote.rule for vote in row.votes] for row in described], pa.list_(pa.int32())),
        "vote_weights": pa.array(
            [[vote.weight for vote in row.votes] for row in described], pa.list_(pa.float32())
        ),
        "title": pa.array([page.title for page in pages], pa.string()),
        "target": pa.array([page.target and page.target.title for page in pages], pa.string()),
        "relation": pa.array([relation(page) for page in pages], pa.int8()),
        "form": pa.array([row.form for row in described], pa.int8()),
        "disambiguation": pa.array([page.disambiguation for page in pages], pa.bool_()),
        "to_disambiguation": pa.array(
            [bool(page.target and page.target.disambiguation) for page in pages], pa.bool_()
        ),
    }
    return pa.table(columns)


def _types(votes: list[Vote]) -> list[str]:
    table = rules.all_rules()
    return [table[rule].types for rule, weight in votes if weight > 0.15]


def _describe(page: Page, analyser: Language, without: Collection[str]) -> _Description:
    name, qualifier = split_title(page.title)
    words, written = analyser.words(name), scripts(name)

    def active(group: str) -> bool:
        return analyser.has_data and group not in without

    votes = []
    if active("title_rules"):
        votes = rules.title_votes(name, words) + rules.qualifier_votes(qualifier)
    features = [*_title_features(name, words, written), _endings(qualifier), _types(votes)]
    votes = votes + rules.section_votes(page.section) if analyser.has_data else votes
    texts = name, "".join([word.pos + " " for word in words]), written
    if not (page.first_sentence or page.categories or page.infobox or page.headings or page.dbpedia):
        votes = votes + rules.alias_votes(page.title) if active("title_rules") else votes
        return _Description(features + _NO_BODY, votes, (*texts, *[""] * 7), BARE)

    if analyser.has_data:
        definition = parse_definition(page.first_sentence, name)
    else:
        definition = Definition("", without_brackets(page.first_sentence).lower(), [])
    rest = page.lead[len(page.first_sentence) :][:_LEAD_CHARACTERS]
    heads = []
    if active("definition_rules"):
        if OVERVIEW not in definition.phrases and (overview := rules.unannounced_overview(page, name, words)):
            definition = definition._replace(phrases=[overview])
        heads = rules.head_votes(definition.phrases) or rules.head_votes(
            parse_definition(rest.partition("。")[0], name).phrases, first_sentence=False
        )
    categories = rules.category_votes(page) if active("category_rules") else []
    templates = rules.template_votes(page) if active("infobox_rules") else []
    features += [
        [ending for phrase in definition.phrases for ending in _endings(phrase)],
        _types(heads),
        _words(definition.predicate),
        content_words(rest),
        [heading for heading in page.headings if heading not in common_headings()],
        page.categories,
        list(
            dict.fromkeys([end for name in page.categories for end in _category_endings(name, analyser.code)])
        ),
        _types(categories),
        page.infobox[:2],
        _types(templates),
        page.attributes[:20],
        page.templates,
        list(page.dbpedia),
    ]
    # Analysing a sentence is slow, and an infobox has already settled what the cues would.
    tags = (
        "" if templates or not active("cues") else _distinct_tags(definition.predicate[:_ANALYSED], analyser)
    )
    hinted = "\n".join([definition.subject + definition.predicate, *page.categories])
    listed = "\n".join(page.categories)
    dated = _LIFE_OR_WORK.match(page.first_sentence) or _LIFE_CATEGORY.search(listed)
    opening = (
        page.first_sentence,
        definition.subject,
        definition.predicate,
        tags,
        listed,
        hinted,
        "" if dated else name,
    )
    if templates:
        votes = [Vote(rule, weight * _TITLE_BESIDE_INFOBOX) for rule, weight in votes]
    form = STRUCTURED if categories or templates else TEXT
    if page.target and not categories:
        form = BARE  # Most categories of redirects are for upkeep.
    return _Description(features, votes + heads + categories + templates, (*texts, *opening), form)


def _distinct_tags(text: str, analyser: Language) -> str:
    return "".join([analyser.tags[tag] + " " for tag in set(analyser.segment(text)[1])])


def _words(predicate: str) -> list[str]:
    """Its words, and the ends of its compounds, which say what kind of thing each names."""
    words = content_words(predicate)
    return words + ["-" + word[-2:] for word in words if len(word) > 2]


def _endings(phrase: str) -> list[str]:
    if not phrase:
        return []
    return [*content_words(phrase)[-1:], "-" + phrase[-1:], "-" + phrase[-2:], "-" + phrase[-3:]]


@lru_cache(maxsize=1 << 19)
def _category_endings(category: str, language_code: str) -> tuple[str, ...]:
    """Its head, and its last run of one script. Languages with spaces often have the head first."""
    analyser, (name, _) = language(language_code), split_title(category)
    runs = content_words(name)[-1:] if analyser.has_data else content_words(name)[:1]
    return tuple(map(sys.intern, filter(None, [analyser.head(analyser.words(name)), *runs])))


def _title_features(name: str, words: list[Word], written: str) -> list[Sequence[str]]:
    if not words:
        return [()] * 6
    first, last = words[0], words[-1]
    runs = _REPEATS.sub("", written)
    return [
        [word.surface for word in words],
        [str(group) for group in last.groups],
        [name[start : start + 2] for start in range(min(len(name), 24) - 1)],
        [first.surface, name[:1] + "-", name[:2] + "-"],
        [last.surface, "-" + name[-1:], "-" + name[-2:], "-" + name[-3:]],
        [
            runs[:6],
            f"{runs[-2:]} {min(len(name), 12)}",
            f"{first.pos} …",
            *[f"… {word.pos} …" for word in words[1:-1][:4]],
            f"… {last.pos}",
            f"{runs[-1:]} {' '.join([word.pos for word in words[-3:]])}",
            f"{words[-2].pos if len(words) > 1 else '^'} {name[-1:]}",
        ],
    ]
