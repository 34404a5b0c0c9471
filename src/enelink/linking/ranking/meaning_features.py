"""Context by meaning: the cosines between vectors for an article and for the words around a mention.

An article's vector is the sum of those of its first terms, so no knowledge base needs to store any.
"""

from enum import auto
from typing import NamedTuple

import numpy as np

from enelink.linking.articles import Articles
from enelink.linking.candidates.sources import ROW, Mentions
from enelink.linking.ranking import cues
from enelink.text.arrays import Columns, Floats, Ints, Mask
from enelink.text.codes import frozen, script, span_key
from enelink.text.kernels import as_int64, kernel
from enelink.text.keys import name_key
from enelink.text.scripts import KANJI, KATAKANA, LOWER, UPPER
from enelink.text.terms import RARITY_SLOTS, TERM_MASK
from enelink.text.vectors import add_scaled, dot
from enelink.text.word_vectors import NO_VECTOR, WordVectors, vector_rows, word_vectors


class F(Columns):
    """The window is the nearest words of the sentence. A topic is the mean of a kind of cue words."""

    has_vector = auto()
    window_cosine = auto()
    window_behind = auto()  # How far behind the best candidate's it is.
    passage_cosine = auto()
    passage_behind = auto()
    neighbour_cosine = auto()  # With the nearer in meaning of the words on either side.
    topic_for_type = auto()  # The window's cosine with the nearest topic that speaks for the article's type.
    topic_behind = auto()
    after_private_role = auto()  # The word before means much what 会社員 or 息子 does.
    after_public_role = auto()


_WINDOW = 10  # Words on either side.
_ARTICLE_TERMS = 16
_CACHE_SLOTS = 1 << 15
_COMMONEST = 300  # A word about so far down the list of frequency counts half.
_PRIVATE, _PUBLIC = (cues.KINDS.index(kind) for kind in ("private_role", "public_role"))


class Meanings(NamedTuple):
    """Word vectors, those of the topics, and a cache of those of articles."""

    words: WordVectors
    topics: Floats  # By kind of cue.
    cached_rows: Ints
    cached: Floats


def load_meanings() -> Meanings:
    """The shipped vectors, with an empty cache."""
    words = word_vectors()
    topics = np.zeros((len(cues.KINDS), words.vectors.shape[1]), np.float32)
    for kind, _, place, listed in cues.TABLE:
        if place == ("before" if cues.KINDS.index(kind) in (_PRIVATE, _PUBLIC) else "sentence"):
            rows = vector_rows(words, np.array([name_key(word) for word in listed.split()], np.int64))
            topics[cues.KINDS.index(kind)] += words.vectors[rows[rows != NO_VECTOR]].sum(axis=0)
    topics /= np.maximum(np.linalg.norm(topics, axis=1, keepdims=True), 1)
    cache = np.zeros((_CACHE_SLOTS, topics.shape[1]), np.float32)
    return Meanings(words, frozen(topics), np.full(_CACHE_SLOTS, -1), cache)


@kernel()
def _add(out: Floats, words: WordVectors, row: int, weight: float) -> None:
    add_scaled(out, words.vectors[row], weight * row / (row + _COMMONEST))


@kernel()
def _normalise(vector: Floats) -> None:
    vector *= np.float32(1 / max(np.sqrt(dot(vector, vector)), 1e-6))


@kernel()
def _sum(out: Floats, words: WordVectors, rows: Ints, skipped: tuple[int, int]) -> None:
    """The unit vector along the sum of some words' vectors, without those in a range of places."""
    out[:] = 0
    for at in range(len(rows)):
        if not skipped[0] <= at < skipped[1]:
            _add(out, words, rows[at], 1.0)
    _normalise(out)


@kernel()
def _article_vector(meanings: Meanings, articles: Articles, row: int) -> Floats:
    slot, words = row % _CACHE_SLOTS, meanings.words
    vector = meanings.cached[slot]
    if meanings.cached_rows[slot] != row:
        vector[:] = 0
        first = articles.term_starts[row]
        for term in articles.terms[first : min(articles.term_starts[row + 1], first + _ARTICLE_TERMS)]:
            for key in (
                as_int64(term),
                as_int64(term) + TERM_MASK + 1,
            ):  # A term is a key without its top bit.
                for position in range(words.buckets[key >> 16], words.buckets[(key >> 16) + 1]):
                    if words.keys[position] == key:
                        _add(
                            vector,
                            words,
                            as_int64(words.rows[position]),
                            articles.rarity[term % RARITY_SLOTS] / 255,
                        )
        _normalise(vector)
        meanings.cached_rows[slot] = row
    return vector  # type: ignore[no-any-return]


@kernel()
def _content_words(words: WordVectors, folding: Ints, mentions: Mentions) -> tuple[Ints, Ints]:
    """The start and the vector's row of each token that has one and is not hiragana, digits or marks."""
    codes, bounds = mentions.codes, mentions.token_bounds
    starts, keys, count = np.empty(len(bounds), np.int64), np.empty(len(bounds), np.int64), 0
    for token in range(len(bounds) - 1):
        if script(codes[bounds[token]]) in (KANJI, KATAKANA, LOWER, UPPER):
            starts[count], keys[count] = (
                bounds[token],
                span_key(folding, codes, bounds[token], bounds[token + 1]),
            )
            count += 1
    rows, kept = vector_rows(words, keys[:count]), 0
    for at in range(count):
        starts[kept], rows[kept] = starts[at], rows[at]
        kept += rows[at] != NO_VECTOR
    return starts[:kept], rows[:kept]


@kernel()
def describe(
    out: Floats,
    articles: Articles,
    folding: Ints,
    mentions: Mentions,
    candidates: Ints,
    starts: Ints,
    meanings: Meanings,
    cue_leaves: Mask,
) -> None:
    """Fill in the row of each candidate. `cue_leaves` is `Cues.leaves`."""
    words, topics, nothing = meanings.words, meanings.topics, (as_int64(0), as_int64(0))
    places, rows = _content_words(words, folding, mentions)
    vectors, on_topic = np.empty((4, topics.shape[1]), np.float32), np.empty(len(topics))
    whole, window, before, after = vectors[0], vectors[1], vectors[2], vectors[3]
    for passage in range(len(mentions.passages) - 1):
        bounds = mentions.passage_starts[passage], mentions.passage_starts[passage + 1]
        _sum(
            whole,
            words,
            rows[np.searchsorted(places, bounds[0]) : np.searchsorted(places, bounds[1])],
            nothing,
        )
        for mention in range(mentions.passages[passage], mentions.passages[passage + 1]):
            if starts[mention + 1] - starts[mention] == 1:
                continue
            start, end = mentions.offsets[mention, 0], mentions.offsets[mention, 1]
            first, last = np.searchsorted(places, start), np.searchsorted(places, end)
            low = max(first - _WINDOW, np.searchsorted(places, mentions.sentences[start, 0]))
            high = max(last, min(last + _WINDOW, np.searchsorted(places, mentions.sentences[start, 1])))
            _sum(window, words, rows[low:high], (first - low, last - low))
            _sum(before, words, rows[max(low, first - 1) : first], nothing)
            _sum(after, words, rows[last : min(high, last + 1)], nothing)
            for kind in range(len(topics)):
                on_topic[kind] = dot(before if kind in (_PRIVATE, _PUBLIC) else window, topics[kind])
            best_window = best_passage = best_topic = 0.0
            for at in range(starts[mention] + 1, starts[mention + 1]):
                x, row = out[at], candidates[mention, at - starts[mention], ROW]
                vector = _article_vector(meanings, articles, row)
                x[F.has_vector] = vector[0] != 0
                x[F.window_cosine], x[F.passage_cosine] = 2 * dot(vector, window), 2 * dot(vector, whole)
                x[F.neighbour_cosine] = 2 * max(dot(vector, before), dot(vector, after))
                x[F.after_private_role], x[F.after_public_role] = (
                    2 * on_topic[_PRIVATE],
                    2 * on_topic[_PUBLIC],
                )
                for kind in range(len(topics)):
                    if cue_leaves[articles.types[row, 0], kind]:
                        x[F.topic_for_type] = max(x[F.topic_for_type], 2 * on_topic[kind])
                best_window, best_passage = (
                    max(best_window, x[F.window_cosine]),
                    max(best_passage, x[F.passage_cosine]),
                )
                best_topic = max(best_topic, x[F.topic_for_type])
            for at in range(starts[mention] + 1, starts[mention + 1]):
                x = out[at]
                x[F.window_behind], x[F.passage_behind] = (
                    best_window - x[F.window_cosine],
                    best_passage - x[F.passage_cosine],
                )
                x[F.topic_behind] = best_topic - x[F.topic_for_type]
