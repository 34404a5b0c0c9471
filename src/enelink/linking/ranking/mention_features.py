"""What a mention is like, whatever the candidate, and what speaks for NIL."""

from enum import auto

import numpy as np

from enelink.kb.index import find
from enelink.kb.names import EVERYDAY, WHOLE, Lexicon, Source
from enelink.linking.candidates.sources import LINKS, SOURCES, Mentions
from enelink.linking.groups import GROUPS, LOCATION, PERSON, PRODUCT
from enelink.linking.ranking.likeness import damped
from enelink.linking.ranking.name_features import is_named
from enelink.text.arrays import Codes, Columns, Floats, Ints
from enelink.text.codes import script, span_key
from enelink.text.kernels import kernel
from enelink.text.keys import MAX_NAME
from enelink.text.scripts import DIGIT, DOT, HIRAGANA, KANJI, KATAKANA, LOWER, UPPER


class F(Columns):
    """All of a mention's articles share the first of these, which the hidden layer combines with the rest."""

    given = auto()
    hinted = auto()
    links_counted = auto()  # The knowledge base has real links, and not the starter's stand-ins.
    passage_length = auto()
    length = auto()
    one_character = auto()
    kanji = auto()  # Each script's share of the mention.
    katakana = auto()
    hiragana = auto()
    capitals = auto()
    small_letters = auto()
    dotted = auto()
    in_title_marks = auto()  # 『』
    in_quotes = auto()  # 「」
    in_brackets = auto()
    everyday = auto()  # The lexicon takes the mention for an everyday word or phrase.
    everyday_unquoted = auto()
    age_follows = auto()
    used_as_person = auto()
    used_as_place = auto()
    used_as_product = auto()
    used_as_no_name = auto()
    nil = auto()
    nil_given = auto()
    nil_links_counted = auto()
    nil_given_with_links = auto()
    nil_link_share = auto()  # Of links with this text that lead to no article.
    nil_links = auto()
    nil_person = auto()
    nil_no_name = auto()
    nil_katakana = auto()
    nil_antecedent = auto()  # The mention is part of a longer one that has no article.
    nil_abbreviates = auto()
    nil_defined = auto()
    nil_known = auto()  # The gazetteer has the name, and the dump has no such article.
    nil_titled = auto()
    nil_named = auto()
    nil_length = auto()
    nil_candidates = auto()
    nil_weak_candidates = auto()


_SHARED = int(F.nil)
_BRACKETS = (ord("("), ord("（"))
_HONORIFIC = 4  # Characters that may stand between a name and its age.


@kernel()
def _age_follows(codes: Codes, end: int) -> bool:
    """Whether a number of up to two digits follows in brackets, as a newspaper gives a person's age."""
    for at in range(end, min(end + _HONORIFIC + 1, len(codes) - 3)):
        if codes[at] in _BRACKETS or codes[at] == 0x0A:
            return codes[at] != 0x0A and script(codes[at + 1]) == DIGIT and script(codes[at + 3]) != DIGIT
    return False


@kernel()
def _text_features(x: Floats, lexicon: Lexicon, folding: Ints, codes: Codes, start: int, end: int) -> None:
    last = min(end, start + MAX_NAME)
    for code in codes[start:last]:
        kind, share = script(code), 1 / (last - start)
        x[F.kanji] += share * (kind == KANJI)
        x[F.katakana] += share * (kind == KATAKANA)
        x[F.hiragana] += share * (kind == HIRAGANA)
        x[F.capitals] += share * (kind == UPPER)
        x[F.small_letters] += share * (kind == LOWER)
        x[F.dotted] = max(x[F.dotted], kind == DOT)
    x[F.length], x[F.one_character] = np.log(last - start), end - start == 1
    x[F.in_title_marks] = codes[start - 1] == ord("『") and codes[end] == ord("』")
    x[F.in_quotes] = codes[start - 1] == ord("「") and codes[end] == ord("」")
    x[F.in_brackets], x[F.age_follows] = codes[start - 1] in _BRACKETS, _age_follows(codes, end)
    name = find(lexicon.buckets, lexicon.keys, span_key(folding, codes, start, last))
    x[F.everyday] = name >= 0 and lexicon.grades[name] == EVERYDAY
    x[F.everyday_unquoted] = x[F.everyday] * (1 - x[F.in_title_marks] - x[F.in_quotes])


@kernel()
def _nil_features(x: Floats, shared: Floats, table: Ints) -> None:
    links = named = sources = 0
    for at in range(1, len(table)):
        links += table[at, LINKS] * (table[at, SOURCES] & Source.DATED == 0)
        named, sources = named | is_named(table[at]), sources | table[at, SOURCES]
    own_links, own = table[0, LINKS], table[0, SOURCES]
    x[F.nil], x[F.nil_given], x[F.nil_links_counted] = 1, shared[F.given], shared[F.links_counted]
    x[F.nil_given_with_links] = shared[F.given] * shared[F.links_counted]
    x[F.nil_link_share], x[F.nil_links] = own_links / (links + own_links + 0.5), damped(own_links) / 2
    x[F.nil_person], x[F.nil_no_name] = shared[F.used_as_person], shared[F.used_as_no_name]
    x[F.nil_katakana], x[F.nil_length] = shared[F.katakana], shared[F.length]
    x[F.nil_antecedent] = shared[F.used_as_person] * (own & Source.NEAREST > 0)
    x[F.nil_abbreviates], x[F.nil_defined] = own & Source.ABBREVIATES > 0, own & Source.DEFINED > 0
    x[F.nil_known], x[F.nil_named] = own & WHOLE > 0 and not named, named
    x[F.nil_titled] = sources & (Source.TITLE | Source.REDIRECT) > 0
    x[F.nil_candidates], x[F.nil_weak_candidates] = len(table) > 1, damped(len(table) - 1) * (1 - named)


@kernel()
def describe(
    out: Floats,
    lexicon: Lexicon,
    folding: Ints,
    mentions: Mentions,
    candidates: Ints,
    starts: Ints,
    links_counted: bool,
) -> None:
    """Fill in the row of each candidate and of each NIL."""
    shared = np.empty(_SHARED, np.float32)
    for passage in range(len(mentions.passages) - 1):
        characters = mentions.passage_starts[passage + 1] - mentions.passage_starts[passage]
        for mention in range(mentions.passages[passage], mentions.passages[passage + 1]):
            first, last, groups = starts[mention], starts[mention + 1], mentions.group_probabilities[mention]
            for column in range(_SHARED):
                shared[column] = 0
            start, end = mentions.offsets[mention, 0], mentions.offsets[mention, 1]
            _text_features(shared, lexicon, folding, mentions.codes, start, end)
            shared[F.given], shared[F.hinted] = mentions.given, mentions.hints[mention] > 0
            shared[F.links_counted] = links_counted
            shared[F.passage_length] = np.log(min(max(characters, 100), 5000) / 100) / 2
            shared[F.used_as_person], shared[F.used_as_place] = groups[PERSON], groups[LOCATION]
            shared[F.used_as_product], shared[F.used_as_no_name] = groups[PRODUCT], groups[GROUPS]
            _nil_features(out[first], shared, candidates[mention, : last - first])
            for at in range(first + 1, last):
                for column in range(_SHARED):
                    out[at, column] = shared[column]
