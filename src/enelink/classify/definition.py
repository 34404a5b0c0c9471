"""What a first sentence says that its subject is."""

import re
import unicodedata
from typing import NamedTuple

from enelink import data

_PATTERNS = {part: re.compile(pattern) for part, pattern in data.rows("ja/classify/definition.tsv")}
_BRACKETS = re.compile(r"\([^()]*\)|〈[^〈〉]*〉|\[[^\[\]]*\]")
_DEPTH = 3
# A defining noun phrase and its padding fit in this many characters.
_PHRASE = 30
# Stand for the defining phrase of a page that says what it covers: surely an overview, or perhaps one.
OVERVIEW, SCOPE = "(overview)", "(scope)"
# Starts a phrase whose subject is another name for the thing that follows.
SAME_AS = "="


class Definition(NamedTuple):
    """A sentence cut after its subject, with the noun phrases that define it, the main one first."""

    subject: str
    predicate: str
    phrases: list[str]


def without_brackets(sentence: str) -> str:
    """The sentence in NFKC, without the readings and dates that brackets hold."""
    sentence = unicodedata.normalize("NFKC", sentence)
    for _ in range(_DEPTH):
        sentence, removed = _BRACKETS.subn("", sentence)
        if not removed:
            break
    return sentence


def content_words(text: str) -> list[str]:
    """Runs of one script: nearly the nouns that an analyser would find, in a twentieth of the time."""
    return _PATTERNS["word"].findall(text)


def parse_definition(sentence: str, name: str = "") -> Definition:
    """Analyse a Japanese sentence about `name`."""
    sentence, name = without_brackets(sentence).replace(" ", ""), name.replace(" ", "")
    # The particle that ends the subject may also occur inside the name.
    inside = sentence.find(name, 0, len(name) + 2)
    subject = _PATTERNS["subject"].search(sentence, inside + len(name) if inside >= 0 else 0)
    cut = subject.end() if subject else 0
    scope = _PATTERNS["scope"].search(sentence, max(cut, len(sentence) - _PHRASE))
    heading = _PATTERNS["heading"].fullmatch(sentence[:cut].removeprefix(name))
    phrases = []
    if (scope or heading) and not _PATTERNS["occurrence"].search(name):
        if (scope and heading) or _PATTERNS["topic"].search(name):
            return Definition(sentence[:cut], sentence[cut:], [OVERVIEW])
        phrases = [SCOPE] if scope else []
    defining = _PATTERNS["setting"].sub("", sentence[cut : scope.start() if scope else None])
    for clause in _PATTERNS["clause"].split(defining):
        items = _PATTERNS["list"].split(_PATTERNS["padding"].sub("", clause[-2 * _PHRASE :]))
        # In a list of nouns only the first has a description before it, and that one is the main one.
        first = len(items) - 1
        shared = _PATTERNS["shared"].search(items[-1])
        while first > 0 and not shared and _is_noun(items[first]) and items[first - 1][-1:] > "ん":
            first -= 1
        phrases += [item[-_PHRASE:] for item in items[first:] if item]
        if items[-1] and _PATTERNS["naming"].search(clause[-_PHRASE:]):
            phrases[-1] = SAME_AS + phrases[-1]
    return Definition(sentence[:cut], sentence[cut:], phrases)


def _is_noun(item: str) -> bool:
    return len(item) <= 12 and "".join(content_words(item)) == item
