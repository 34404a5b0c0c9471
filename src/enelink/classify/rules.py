"""The shipped rules, and which of them a page sets off."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from enelink import data
from enelink.classify import gazetteer
from enelink.classify.definition import OVERVIEW, SAME_AS, SCOPE
from enelink.classify.pages import Page, split_title
from enelink.classify.priors import INDIVIDUAL
from enelink.ene.hierarchy import CONCEPT, IGNORED
from enelink.text.language import language
from enelink.text.words import Word

SOURCES = ("infobox", "category", "head", "title", "qualifier", "section", "hint")
_SILENT = "-"
# What a vote's strength is multiplied by, according to where the pattern was found.
_INSIDE_A_WORD = 0.3
_LATER_PHRASE = 0.6
_FIRST_INFOBOX = 1.2
_LATER_INFOBOX = 0.35
_OTHER_TEMPLATE = 0.7
_NAVBOX = 0.2
_END_OF_A_COMPOUND = 0.6
_HEAD_OF_QUALIFIER = 0.8
_HEAD_OF_SET_CATEGORY = 0.45
_HEAD_OF_TOPIC_CATEGORY = 0.2
_HEAD_OF_TITLE = 0.5
_NOUN_PRECISION = 0.65
_ALIAS_PRECISION = 0.93
# A suffix of one character with less precision than this ends many words of other meanings.
_PRODUCTIVE = 0.9
_WHO_IS = {"Position_Vocation": "Person"}
_TERRITORIES = ("Country", "Province", "Continental_Region")
_BY_COUNTRY = "各国の"


class Rule(NamedTuple):
    """`types` is one or more nodes joined by `|`, the likeliest first."""

    source: str
    pattern: str
    types: str
    precision: float


class Vote(NamedTuple):
    """A place in `all_rules()`, and how much of that rule's strength applies."""

    rule: int
    weight: float


@cache
def all_rules() -> list[Rule]:
    """The rule files, and the gazetteer's names, aliases and common nouns: a kind of 寿司 is a Dish too."""
    nouns = [
        Rule("noun", entry.title, _WHO_IS.get(entry.type, entry.type), _NOUN_PRECISION)
        for entry in gazetteer.shipped()
        if entry.type not in INDIVIDUAL and entry.type not in (CONCEPT, IGNORED) and 1 < len(entry.title) <= 8
    ]
    aliases = [
        Rule("alias", f"^{alias}", entry.type, _ALIAS_PRECISION)
        for entry in reversed(gazetteer.shipped())
        for alias in entry.aliases
    ]
    names = [
        Rule("name", entry.title if len(entry.title) > 2 else f"^{entry.title}", entry.type, _ALIAS_PRECISION)
        for entry in gazetteer.shipped()
        if entry.type in INDIVIDUAL
    ]
    return (
        nouns
        + names
        + aliases
        + [
            Rule(source, pattern, types, float(precision))
            for source in SOURCES
            for pattern, types, precision in data.rows(f"ja/rules/{source}.tsv")
        ]
    )


def _template_key(name: str) -> str:
    return name.replace("_", " ").casefold()


class Matcher:
    """One source's rules. Where two have the same pattern, the later wins."""

    def __init__(self, source: str) -> None:
        self._whole: dict[str, int] = {}
        self._suffixes: dict[str, int] = {}
        self._expressions: list[tuple[re.Pattern[str], int]] = []
        for number, rule in enumerate(all_rules()):
            if rule.source != source:
                continue
            if source == "infobox":
                self._whole[_template_key(rule.pattern)] = number
            elif rule.pattern.startswith("re:"):
                self._expressions.append((re.compile(rule.pattern[3:]), number))
            else:
                table = self._whole if rule.pattern.startswith("^") else self._suffixes
                table[unicodedata.normalize("NFKC", rule.pattern.removeprefix("^"))] = number
        lengths = defaultdict(set)
        for suffix in self._suffixes:
            lengths[suffix[-1]].add(len(suffix))
        self._lengths = {last: sorted(found, reverse=True) for last, found in lengths.items()}

    def match(self, text: str) -> tuple[int, int] | None:
        """The rule that applies, and where in the text its suffix starts (0 for the other patterns)."""
        for expression, number in self._expressions:
            if expression.search(text):
                return number, 0
        if text in self._whole:
            return self._whole[text], 0
        for length in self._lengths.get(text[-1:], ()):
            if length <= len(text) and text[-length:] in self._suffixes:
                return self._suffixes[text[-length:]], len(text) - length
        return None


matcher = cache(Matcher)


def _votes(source: str, text: str, weight: float, words: Sequence[Word] | None = None) -> list[Vote] | None:
    """The vote of the rule that matches; no vote if that rule is silent; None if no rule matches."""
    found = matcher(source).match(text)
    if found is None:
        return None
    number, start = found
    if all_rules()[number].types == _SILENT:
        return []
    if start and _splits_word(source, text, start, words):
        weight *= _INSIDE_A_WORD
    elif source == "head" and 0 < start == len(text) - 1 and text[start - 1] >= "一":
        weight *= _END_OF_A_COMPOUND if all_rules()[number].precision < _PRODUCTIVE else 1
    return [Vote(number, weight)]


def _splits_word(source: str, text: str, start: int, words: Sequence[Word] | None) -> bool:
    """Whether a suffix is an accident of spelling, as 川 is in the surname 江川, and パン in ジャパン."""
    if source == "title" and words:
        return len(words[-1].surface) > len(text) - start and "人名" in words[-1].pos
    if "ァ" <= text[start - 1] <= "ー" and "ァ" <= text[start] <= "ー" and len(text) - start <= 2:
        return len(language("ja").words(text)[-1].surface) > len(text) - start
    return False


def _head_votes(phrase: str, weight: float) -> list[Vote]:
    votes = _votes("head", phrase, weight)
    return (_votes("noun", phrase, weight) or []) if votes is None else votes


def _same_as_votes(other: str, weight: float) -> list[Vote]:
    """A nickname or former name has the type of the thing that it names."""
    return _head_votes(other, weight) or _votes("name", other, weight) or _votes("title", other, weight) or []


def _with_fallback(source: str, text: str, head_weight: float) -> list[Vote]:
    votes = _votes(source, text, 1.0)
    return _head_votes(text, head_weight) if votes is None else votes


def title_votes(name: str, words: Sequence[Word]) -> list[Vote]:
    """Without a rule for the title, a compound of common nouns is a kind of its last one."""
    votes = _votes("title", name, 1.0, words)
    if votes is None and len(words) > 1 and words[-1].surface == language("ja").head(list(words[-1:])):
        votes = _head_votes(words[-1].surface, _HEAD_OF_TITLE)
    return votes or []


def alias_votes(title: str) -> list[Vote]:
    """For a page with nothing but a title. An article under another thing's alias is seldom about it."""
    return _votes("alias", unicodedata.normalize("NFKC", title), 1.0) or []


def qualifier_votes(qualifier: str) -> list[Vote]:
    return _with_fallback("qualifier", qualifier, _HEAD_OF_QUALIFIER) if qualifier else []


def section_votes(section: str) -> list[Vote]:
    return (section and _votes("section", unicodedata.normalize("NFKC", section), 1.0)) or []


def head_votes(phrases: Iterable[str], *, first_sentence: bool = True) -> list[Vote]:
    votes: list[Vote] = []
    for phrase in phrases:
        find = _same_as_votes if phrase.startswith(SAME_AS) else _head_votes
        votes += find(phrase.removeprefix(SAME_AS), _LATER_PHRASE if votes or not first_sentence else 1.0)
    return _damped(votes)


@cache
def _territories() -> frozenset[str]:
    entries = [entry for entry in gazetteer.shipped() if entry.type in _TERRITORIES]
    return frozenset(name for entry in entries for name in (split_title(entry.title)[0], *entry.aliases))


def unannounced_overview(page: Page, name: str, words: Sequence[Word]) -> str | None:
    """`OVERVIEW` or `SCOPE` for a territory's share of a kind, such as 韓国の高速道路."""
    territory, _, kind = name.partition("の")
    if not kind or page.infobox or name != page.title or page.first_sentence.startswith(("『", "「")):
        return None
    if territory not in _territories() or "固有名詞" in words[-1].pos:
        return None
    # A territory has one of some kinds, and the page is about that one: its flag, or its president.
    titled = matcher("title").match(name)
    if titled and (rule := all_rules()[titled[0]]).pattern.startswith("の") and rule.types != IGNORED:
        return None
    if any(category == name or category.startswith(_BY_COUNTRY) for category in page.categories):
        return OVERVIEW
    return None if page.first_sentence.startswith(name) else SCOPE


def hint_votes(texts: Sequence[str]) -> Iterator[tuple[int, Vote]]:
    """Each hint that is found, with the place of the text that has it."""
    array = pa.array(texts, pa.string())
    for number, rule in enumerate(all_rules()):
        if rule.source == "hint":
            for place in pc.indices_nonzero(pc.match_substring_regex(array, rule.pattern)).to_pylist():
                yield place, Vote(number, 1.0)


@lru_cache(maxsize=1 << 16)
def _template_votes(name: str, weight: float) -> list[Vote]:
    return _votes("infobox", _template_key(name), weight) or []


@lru_cache(maxsize=1 << 16)
def _names_a_topic(template: str) -> bool:
    """A template that is named for a kind of thing, and not filled in, is a navbox of that whole topic."""
    return any(CONCEPT not in all_rules()[rule].types for rule, _ in _head_votes(template, 1.0))


def has_template_rule(name: str) -> bool:
    """Whether a rule is written for a template, if only to say that it tells nothing."""
    return matcher("infobox").match(_template_key(name)) is not None


def template_votes(page: Page) -> list[Vote]:
    """A later infobox often describes a part of the subject: a novel's film, or a company's shop."""
    votes: list[Vote] = []
    described = False
    for name in page.infobox:
        found = _template_votes(name, _LATER_INFOBOX if described else _FIRST_INFOBOX)
        # A header only opens a stack of boxes, one for each medium, and the original's comes first.
        described |= bool(found) and not _template_key(name).endswith("/header")
        votes += found
    for name in page.templates:
        weight = _NAVBOX if _names_a_topic(name) else _LATER_INFOBOX if votes else _OTHER_TEMPLATE
        votes += _template_votes(name, weight)
    return _damped(votes)


@lru_cache(maxsize=1 << 19)
def _category_votes(category: str) -> tuple[Vote, ...]:
    votes = _votes("category", unicodedata.normalize("NFKC", category), 1.0)
    if votes is None:
        name, _ = split_title(category)
        # 日本の大学 holds universities, but 東京大学 holds whatever has to do with that one.
        votes = _with_fallback(
            "category", name, _HEAD_OF_SET_CATEGORY if "の" in name else _HEAD_OF_TOPIC_CATEGORY
        )
    return tuple(votes)


def category_votes(page: Page) -> list[Vote]:
    return _damped([vote for name in page.categories if name != page.title for vote in _category_votes(name)])


def _damped(votes: list[Vote]) -> list[Vote]:
    """Votes of one source are far from independent, so the nth for the same types counts 1/n²."""
    if len(votes) < 2:
        return votes
    rules = all_rules()
    seen: dict[str, int] = {}
    damped = []
    for rule, weight in sorted(votes, key=lambda vote: -vote.weight * rules[vote.rule].precision):
        count = seen[rules[rule].types] = seen.get(rules[rule].types, 0) + 1
        if count <= 3:
            damped.append(Vote(rule, weight / count**2))
    return damped
