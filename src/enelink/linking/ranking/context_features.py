"""How well an article fits a mention's passage: its words, its other entities and its years."""

from enum import auto

import numpy as np

from enelink.kb.names import NO_ARTICLE, Source
from enelink.linking.articles import Articles
from enelink.linking.candidates.sources import ROW, SOURCES, Mentions, count_of, nearest_year
from enelink.linking.groups import COMMON, GROUP_OF
from enelink.linking.ranking.likeness import damped
from enelink.text.arrays import Columns, Floats, Ints, Ints32, Mask
from enelink.text.codes import pair, span_key
from enelink.text.kernels import as_int64, kernel
from enelink.text.keys import MAX_NAME
from enelink.text.terms import RARITY_SLOTS, terms_at


class F(Columns):
    """Terms are those of `text.terms`, and leave out the mention's own."""

    passage_terms = auto()  # The summed rarity of the article's terms that the passage has.
    sentence_terms = auto()
    adjacent_terms = auto()  # Those within a few characters of the mention, such as a person's office.
    terms_in_mention = auto()  # Those beyond its title's that the mention has, such as its owner's name.
    passage_terms_ahead = auto()  # Of the best rival's, or behind if negative.
    sentence_terms_ahead = auto()
    known_terms = auto()  # How many terms the article has, since few can match only a little.
    title_terms = auto()  # How many terms the title has beyond the mention's.
    title_in_passage = auto()
    title_in_sentence = auto()
    title_not_in_passage = auto()
    title_begins_unseen = auto()  # The passage lacks the title's first term, such as a team's sport.
    whole_title_in_passage = auto()
    title_uses = auto()  # How often the passage has the rarest there of the title's terms.
    links_to_entities = auto()  # How many of the passage's other entities the article links to.
    linked_from_entities = auto()
    named_elsewhere = auto()  # Another name in the passage means the article.
    has_country = auto()
    country_in_passage = auto()  # The passage names the article's country, or something else from there.
    beside_common_noun = auto()  # The mention is a common noun's title, and nothing points to this instead.
    too_specific = auto()  # The article is also one country's instance of that noun.
    specific_in_country = auto()
    year_absent = auto()  # The title is about a year that the passage does not name.
    year_in_passage = auto()
    year_nearest = auto()
    year_in_sentence = auto()
    year_elsewhere = auto()  # Another year stands nearest.


_ADJACENT = 6  # Characters.
_SUPPORTING = Source.ANTECEDENT | Source.DATED | Source.OF_TOPIC | Source.QUALIFIED | Source.OF_PLACE
# Kinds of fact. A sentence's start is one too.
_TERM, _ENTITY, _NEIGHBOUR, _COUNTRY, _YEAR = map(as_int64, range(-5, 0))
_SEVERAL, _NOBODY = as_int64(-1), as_int64(0)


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
def _has(terms: Ints32, term: int) -> bool:
    found = False
    for other in terms:
        found |= other == term
    return found


@kernel()
def _term_features(
    x: Floats,
    articles: Articles,
    row: int,
    facts: Ints,
    sieve: Mask,
    text_terms: Ints32,
    span: tuple[int, int, int],
) -> None:
    """`span` is the mention's start and end, and the start of its sentence."""
    start, end, sentence = span
    terms, titled = (
        articles.terms[articles.term_starts[row] : articles.term_starts[row + 1]],
        articles.title_terms[row],
    )
    in_passage = in_sentence = adjacent = 0.0
    beyond, seen, seen_near, fewest = as_int64(titled), 0, 0, 0
    x[F.title_begins_unseen] = titled > 0
    for place in range(len(terms)):
        term = as_int64(terms[place])
        uses = facts[_place(facts, _TERM, term), 1] if sieve[term & (len(sieve) - 1)] else 0
        if not uses:
            continue
        in_title, weight = place < titled, articles.rarity[term % RARITY_SLOTS] / 255
        x[F.title_begins_unseen] *= place > 0
        if _has(text_terms[start:end], term):
            beyond -= in_title
            x[F.terms_in_mention] = max(x[F.terms_in_mention], weight * (not in_title))
            continue
        fewest = uses if in_title and (uses < fewest or not fewest) else fewest
        in_passage, seen = in_passage + weight, seen + in_title
        if _holds(facts, sentence, term, _NOBODY):
            in_sentence, seen_near = in_sentence + weight, seen_near + in_title
            adjacent += _has(text_terms[max(start - _ADJACENT, sentence) : end + _ADJACENT // 2], term)
    x[F.passage_terms], x[F.sentence_terms] = damped(in_passage), damped(in_sentence)
    x[F.adjacent_terms], x[F.known_terms] = damped(adjacent), damped(float(len(terms) - titled)) / 4
    x[F.title_terms], x[F.title_not_in_passage] = damped(float(beyond)), damped(float(beyond - seen))
    x[F.title_in_passage], x[F.title_in_sentence] = seen / max(beyond, 1), seen_near / max(beyond, 1)
    x[F.whole_title_in_passage] = 0 < beyond == seen
    x[F.title_uses] = damped(float(fewest)) * x[F.whole_title_in_passage]


@kernel()
def _entity_features(x: Floats, articles: Articles, row: int, facts: Ints, sieve: Mask, witness: int) -> None:
    linked = 0.0
    for link in articles.links[articles.link_starts[row] : articles.link_starts[row + 1]]:
        if sieve[link & (len(sieve) - 1)]:
            linked += _holds(facts, _ENTITY, as_int64(link), witness)
    x[F.links_to_entities] = damped(linked)
    x[F.linked_from_entities] = _holds(facts, _NEIGHBOUR, row, witness)
    x[F.named_elsewhere] = _holds(facts, _ENTITY, row, witness)
    if articles.country_row[row] >= 0:
        x[F.has_country] = 1
        x[F.country_in_passage] = _holds(facts, _COUNTRY, as_int64(articles.country_row[row]), witness)


@kernel()
def _compare_with_rivals(rows: Floats, column: int, into: int) -> None:
    best = second = 0.0
    for x in rows:
        best, second = max(best, x[column]), max(second, min(best, x[column]))
    for x in rows:
        x[into] = 2 * (x[column] - (second if x[column] == best else best))


@kernel()
def _common_noun(articles: Articles, table: Ints) -> int:
    """The candidate that is a common noun with the mention as its title, if there is one."""
    for at in range(1, count_of(table)):
        row = table[at, ROW]
        common = GROUP_OF[articles.types[row, 0]] >= COMMON and articles.type_confidence[row, 0] > 0.6
        if common and table[at, SOURCES] & Source.TITLE:
            return int(row)
    return NO_ARTICLE


@kernel()
def describe(
    out: Floats,
    articles: Articles,
    folding: Ints,
    mentions: Mentions,
    candidates: Ints,
    starts: Ints,
    guesses: Ints,
) -> None:
    """Fill in the row of each candidate. `guesses` are the articles that stand for the other mentions."""
    codes, offsets, years, sentences = mentions.codes, mentions.offsets, mentions.years, mentions.sentences
    terms, witnesses = terms_at(folding, codes), np.empty(len(candidates), np.int64)
    for mention in range(len(candidates)):
        start = offsets[mention, 0]
        witnesses[mention] = span_key(folding, codes, start, min(offsets[mention, 1], start + MAX_NAME)) | 1
    for passage in range(len(mentions.passages) - 1):
        low, high = mentions.passage_starts[passage], mentions.passage_starts[passage + 1]
        first, last = mentions.passages[passage], mentions.passages[passage + 1]
        if starts[last] - starts[first] == last - first:
            continue
        dates = years[np.searchsorted(years[:, 0], low) : np.searchsorted(years[:, 0], high)]
        facts = _facts(
            articles, terms[low:high], sentences[low:high], guesses[first:last], witnesses[first:last], dates
        )
        sieve = _sieve(terms[low:high], guesses[first:last])
        for mention in range(first, last):
            table, start, end = candidates[mention], offsets[mention, 0], offsets[mention, 1]
            sentence, generic = sentences[start, 0], _common_noun(articles, table)
            for at in range(1, starts[mention + 1] - starts[mention]):
                x, row, sources = out[starts[mention] + at], table[at, ROW], table[at, SOURCES]
                _term_features(x, articles, row, facts, sieve, terms[:high], (start, end, sentence))
                _entity_features(x, articles, row, facts, sieve, witnesses[mention])
                if generic != NO_ARTICLE and generic != row:
                    instance = articles.types[row, 0] == articles.types[generic, 0]
                    support = x[F.country_in_passage] + x[F.links_to_entities] + (sources & _SUPPORTING)
                    x[F.beside_common_noun] = support == 0
                    x[F.too_specific] = x[F.beside_common_noun] * x[F.has_country] * instance
                    x[F.specific_in_country] = x[F.country_in_passage] * instance
                year = as_int64(articles.years[row])
                if year:
                    nearest = nearest_year(years, start, end, low, high)
                    x[F.year_in_passage] = _holds(facts, _YEAR, year, _NOBODY)
                    x[F.year_absent] = (1 - x[F.year_in_passage]) * (sources & Source.TITLE == 0)
                    x[F.year_nearest], x[F.year_elsewhere] = year == nearest, 0 < nearest != year
                    x[F.year_in_sentence] = year == nearest_year(
                        years, start, end, sentence, sentences[start, 1]
                    )
            rows = out[starts[mention] + 1 : starts[mention + 1]]
            _compare_with_rivals(rows, as_int64(F.passage_terms), as_int64(F.passage_terms_ahead))
            _compare_with_rivals(rows, as_int64(F.sentence_terms), as_int64(F.sentence_terms_ahead))
