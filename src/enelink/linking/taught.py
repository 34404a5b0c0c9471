"""The links of a user's corpus, which hold on the very sentences that taught them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from enelink.kb.names import NO_ARTICLE
from enelink.linking.mentions.analysis import Batch
from enelink.linking.mentions.overlaps import merged
from enelink.linking.mentions.recogniser import Recognised, Recogniser
from enelink.text.arrays import Doubles, Ints

_SENTENCE = re.compile(r"[^\s。](?:[^\r\n。]*[^\s。])?")
Span = tuple[int, int]


def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=7).digest())


def _sentences(text: str) -> Iterator[tuple[int, int, int]]:
    """The digest, start and end of each sentence."""
    return ((_digest(sentence[0]), *sentence.span()) for sentence in _SENTENCE.finditer(text))


class Taught(NamedTuple):
    """Links by their sentence. Only digests are stored, and none of the corpus's text."""

    sentences: Ints  # Sorted digests, once for each link.
    links: Ints  # Rows of start and end in the sentence, the digest of the mention, and the article's row.

    def in_batch(self, batch: Batch) -> dict[Span, int]:
        """The row that was taught for each span of a batch that has one."""
        sentences = np.array(list(_sentences(batch.text)), np.int64).reshape(-1, 3)
        lows, highs = (self.sentences.searchsorted(sentences[:, 0], side) for side in ("left", "right"))
        return {
            (at + start, at + end): row
            for at, low, high in np.stack([sentences[:, 1], lows, highs], axis=1)[lows < highs].tolist()
            for start, end, mention, row in self.links[low:high].tolist()
            if _digest(batch.text[at + start : at + end]) == mention
        }


def teach(documents: Iterable[tuple[str, dict[Span, int]]]) -> Taught:
    """From texts with the row of each span. A sentence that is linked in two ways is left to the ranker."""
    answers: dict[tuple[int, int, int, int], set[int]] = defaultdict(set)
    for text, rows in documents:
        spans = sorted(rows, reverse=True)
        for sentence, first, last in _sentences(text):
            while spans and spans[-1][0] < last:
                start, end = spans.pop()
                if start >= first:
                    answers[sentence, start - first, end - first, _digest(text[start:end])].add(
                        rows[start, end]
                    )
    table = np.array(sorted((*key, *rows) for key, rows in answers.items() if len(rows) == 1), np.int64)
    return Taught(table.reshape(-1, 5)[:, 0], table.reshape(-1, 5)[:, 1:])


def with_taught_mentions(
    batch: Batch, found: Recognised, rows: dict[Span, int], recogniser: Recogniser
) -> Recognised:
    """Add the linked spans that the recogniser missed. Of nested ones, the outer counts."""
    spans: list[Span] = []
    for start, end in sorted(rows, key=lambda span: (span[0], -span[1])):
        if rows[start, end] != NO_ARTICLE and (not spans or start >= spans[-1][1]):
            spans.append((start, end))
    missed = sorted(set(spans) - set(map(tuple, found.offsets.tolist())))
    return merged(found, recogniser.classify(batch, np.array(missed, np.int64))) if missed else found


def overrule(taught: dict[Span, int], offsets: Ints, rows: Ints, confidence: Doubles) -> None:
    """Put what was taught in the place of the ranker's answers."""
    for mention, (start, end) in enumerate(offsets.tolist()):
        if (start, end) in taught:
            rows[mention], confidence[mention] = taught[start, end], 1.0
