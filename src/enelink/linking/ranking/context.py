"""How well an article fits a mention's passage: its words, its other entities and its years."""

from enum import auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from enelink.kb.names import NO_ARTICLE
from enelink.linking.candidates.sources import ROW, Mentions, count_of, nearest_year
from enelink.text.arrays import Bytes, Codes, Columns, Floats, Ints, Ints32, Mask
from enelink.text.codes import pair, span_key
from enelink.text.kernels import as_int64, kernel
from enelink.text.terms import RARITY_SLOTS, terms_at


class Fit(Columns):
    """The columns of a candidate's fit."""

    PASSAGE_TERMS = auto()  # The summed rarity of the article's terms that the passage has.
    SENTENCE_TERMS = auto()
    TITLE_TERMS = auto()  # How many terms the title has beyond the mention's.
    TITLE_IN_PASSAGE = auto()
    TITLE_IN_SENTENCE = auto()
    TITLE_USES = auto()  # How often the passage has the rarest there of the title's terms that it has.
    LINKS_OUT = auto()  # How many of the passage's other entities the article links to.
    LINKED_TO = auto()  # Whether one of those links to the article.
    ELSEWHERE = auto()  # Whether another name in the passage means the article.
    HAS_COUNTRY = auto()
    COUNTRY_IN_PASSAGE = (
        auto()
    )  # Whether the passage names the article's country, or something else from there.
    YEAR_IN_PASSAGE = auto()
    YEAR_NEAREST = auto()
    YEAR_IN_SENTENCE = auto()


_FIT_COLUMNS = len(Fit)
# Kinds of fact. A sentence's start is one too.
_TERM, _ENTITY, _NEIGHBOUR, _COUNTRY, _YEAR = map(as_int64, range(-5, 0))
_SEVERAL, _NOBODY = as_int64(-1), as_int64(0)


class Articles(NamedTuple):
    """What the ranker knows of each article, by row."""

    types: Bytes
    type_confidence: Floats
    inlinks: Ints32
    country_row: Ints32  # The row of the first country that it links to, or -1.
    years: NDArray[np.int16]  # The year that its title is about, or 0.
    in_gazetteer: Mask  # Whether the gazetteer has it.
    term_starts: Ints
    terms: Ints32  # Those of the title come first.
    title_terms: Bytes  # How many those are.
    rarity: Bytes  # By a term's slot, from 0 to 255.
    link_starts: Ints
    links: Ints32
    title_starts: Ints
    titles: Bytes


@kernel(forceinline=True)
def _place(facts: Ints, kind: int, value: int) -> int:
    """Where a fact stands, or would, in an open hash table. A row is its key, and its witness or count."""
    key = (kind << 32) + value
    at = pair(kind, value) & (len(facts) - 1)
    while facts[at, 0] != key and facts[at, 1]:
        at = (at + 1) & (len(facts) - 1)
    return at


@kernel(forceinline=True)
def _set(facts: Ints, kind: int, value: int, to: int) -> None:
    at = _place(facts, kind, value)
    facts[at, 0], facts[at, 1] = (kind << 32) + value, to


@kernel(forceinline=True)
def _note(facts: Ints, kind: int, value: int, witness: int) -> None:
    """Record a fact with the key of the name that shows it, so that a name cannot support itself."""
    earlier = facts[_place(facts, kind, value), 1]
    _set(facts, kind, value, witness if earlier == 0 or earlier == witness else _SEVERAL)


@kernel(forceinline=True)
def _holds(facts: Ints, kind: int, value: int, apart_from: int) -> bool:
    witness = facts[_place(facts, kind, value), 1]
    return bool((witness != 0) & (witness != apart_from))


@kernel()
def _facts(
    articles: Articles, terms: Ints32, sentences: Ints, guesses: Ints, witnesses: Ints, years: Ints
) -> Ints:
    """The table of one passage's facts, given its slices of the other arrays."""
    most = 2 * np.count_nonzero(terms) + 2 * len(years) + 1
    for row in guesses:
        most += 2 + articles.link_starts[row + 1] - articles.link_starts[row] if row != NO_ARTICLE else 0
    facts = np.zeros((1 << int(np.log2(most) + 1.5), 2), np.int64)
    for at in range(len(terms)):
        if terms[at]:
            uses = facts[_place(facts, _TERM, as_int64(terms[at])), 1]
            _set(facts, _TERM, as_int64(terms[at]), uses + 1)
            _set(facts, sentences[at, 0], as_int64(terms[at]), _SEVERAL)
    for at in range(len(years)):
        _set(facts, _YEAR, years[at, 1], _SEVERAL)
    for at, row in enumerate(guesses):
        if row != NO_ARTICLE and facts[_place(facts, _ENTITY, row), 1] != witnesses[at]:
            _note(facts, _ENTITY, row, witnesses[at])
            if articles.country_row[row] >= 0:
                _note(facts, _COUNTRY, as_int64(articles.country_row[row]), witnesses[at])
            for link in range(articles.link_starts[row], articles.link_starts[row + 1]):
                _note(facts, _NEIGHBOUR, as_int64(articles.links[link]), witnesses[at])
    return facts


@kernel()
def _sieve(terms: Ints32, guesses: Ints) -> Mask:
    """True at the low bits of each term and entity of a passage. It spares most look-ups of facts."""
    sieve = np.zeros(1 << int(np.log2(len(terms) + len(guesses)) + 5), np.bool_)
    for term in terms:
        sieve[as_int64(term) & (len(sieve) - 1)] = True
    for row in guesses:
        sieve[row & (len(sieve) - 1)] = True
    return sieve


@kernel(forceinline=True)
def _fit_terms(
    out: Floats,
    terms: Ints32,
    titled: int,
    rarity: Bytes,
    facts: Ints,
    sieve: Mask,
    sentence: int,
    own: Ints32,
) -> None:
    """Fill in the columns on terms. Those of the mention itself, `own`, tell no candidate from another."""
    out[Fit.TITLE_TERMS] = titled
    for place in range(len(terms)):
        if not sieve[as_int64(terms[place]) & (len(sieve) - 1)]:
            continue
        uses = facts[_place(facts, _TERM, as_int64(terms[place])), 1]
        if uses:
            inside = 0
            for term in own:
                inside |= term == terms[place]
            in_title, weight = place < titled, rarity[terms[place] % RARITY_SLOTS] / 255
            if inside:
                out[Fit.TITLE_TERMS] -= in_title
                continue
            if in_title and (uses < out[Fit.TITLE_USES] or not out[Fit.TITLE_USES]):
                out[Fit.TITLE_USES] = uses
            out[Fit.PASSAGE_TERMS] += weight
            out[Fit.TITLE_IN_PASSAGE] += in_title
            if _holds(facts, sentence, as_int64(terms[place]), _NOBODY):
                out[Fit.SENTENCE_TERMS] += weight
                out[Fit.TITLE_IN_SENTENCE] += in_title


@kernel()
def fits(
    articles: Articles,
    folding: Ints,
    codes: Codes,
    starts: Ints,
    sentences: Ints,
    mentions: Mentions,
    candidates: Ints,
    guesses: Ints,
) -> tuple[Ints, Floats]:
    """Where each mention's candidates start in one list of them all, and a row of fit for each."""
    offsets, years = mentions.offsets, mentions.years
    candidate_starts, witnesses = np.zeros(len(candidates) + 1, np.int64), np.empty(len(candidates), np.int64)
    for mention in range(len(candidates)):
        candidate_starts[mention + 1] = candidate_starts[mention] + count_of(candidates[mention])
        start = offsets[mention, 0]
        witnesses[mention] = span_key(folding, codes, start, min(offsets[mention, 1], start + 99)) | 1
    out, terms = np.zeros((candidate_starts[-1], _FIT_COLUMNS), np.float32), terms_at(folding, codes)
    for passage in range(len(starts) - 1):
        low, high = starts[passage], starts[passage + 1]
        first, last = mentions.passages[passage], mentions.passages[passage + 1]
        dates = years[np.searchsorted(years[:, 0], low) : np.searchsorted(years[:, 0], high)]
        facts = _facts(
            articles, terms[low:high], sentences[low:high], guesses[first:last], witnesses[first:last], dates
        )
        sieve = _sieve(terms[low:high], guesses[first:last])
        for mention in range(first, last):
            start, end, own = offsets[mention, 0], offsets[mention, 1], witnesses[mention]
            sentence = sentences[start, 0]
            for at in range(candidate_starts[mention] + 1, candidate_starts[mention + 1]):
                row = candidates[mention, at - candidate_starts[mention], ROW]
                own_terms = articles.terms[articles.term_starts[row] : articles.term_starts[row + 1]]
                titled = articles.title_terms[row]
                _fit_terms(
                    out[at], own_terms, titled, articles.rarity, facts, sieve, sentence, terms[start:end]
                )
                for link in range(articles.link_starts[row], articles.link_starts[row + 1]):
                    if sieve[articles.links[link] & (len(sieve) - 1)]:
                        out[at, Fit.LINKS_OUT] += _holds(facts, _ENTITY, as_int64(articles.links[link]), own)
                out[at, Fit.LINKED_TO] = _holds(facts, _NEIGHBOUR, row, own)
                out[at, Fit.ELSEWHERE] = _holds(facts, _ENTITY, row, own)
                if articles.country_row[row] >= 0:
                    out[at, Fit.HAS_COUNTRY] = 1
                    out[at, Fit.COUNTRY_IN_PASSAGE] = _holds(
                        facts, _COUNTRY, as_int64(articles.country_row[row]), own
                    )
                year = as_int64(articles.years[row])
                if year:
                    out[at, Fit.YEAR_IN_PASSAGE] = _holds(facts, _YEAR, year, _NOBODY)
                    out[at, Fit.YEAR_NEAREST] = year == nearest_year(years, start, end, low, high)
                    out[at, Fit.YEAR_IN_SENTENCE] = year == nearest_year(
                        years, start, end, sentence, sentences[start, 1]
                    )
    return candidate_starts, out
