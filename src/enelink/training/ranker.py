"""Fitting the ranker's weights to linked text."""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from enelink.kb.names import NO_ARTICLE
from enelink.linking.candidates.sources import LINKS, ROW, SOURCES
from enelink.linking.linker import Linker
from enelink.linking.mentions import analysis
from enelink.linking.mentions.given import hints_of
from enelink.linking.ranking.features import F
from enelink.linking.ranking.model import RankerWeights
from enelink.text.arrays import Ints, Mask
from enelink.text.keys import scatter
from enelink.training.ranker_fitting import Choices, fit

# Nearly every link leads to an article, so NIL is learned by taking this share of articles away.
_WITHHELD_PERCENT = 5
_LINKS_A_BATCH = 250


class Link(NamedTuple):
    """A span and its article's row. `own_links` counts its page's links with this text, by their row."""

    start: int
    end: int
    row: int
    own_links: dict[int, int]


class LinkedPassage(NamedTuple):
    """Text with links in text order, and the row of the article that it is from, if any."""

    text: str
    links: Sequence[Link]
    page: int = NO_ARTICLE
    own_links: Mapping[int, int] = MappingProxyType({})  # All the links of that article, by their row.


class _Withholding(NamedTuple):
    """The dump as it would be without each link's page, and without some articles that `salt` picks."""

    links: Sequence[Link]
    pages: Ints
    salt: int

    def is_withheld(self, rows: Ints) -> Mask:
        return scatter(rows + (self.salt << 32)) % 100 < _WITHHELD_PERCENT  # type: ignore[arg-type, return-value]

    def discount(self, candidates: Ints) -> Ints:
        for table, link in zip(candidates, self.links, strict=True):
            for row, count in link.own_links.items():
                table[table[:, ROW] == row, LINKS] -= count
        np.maximum(candidates[:, :, LINKS], 0, out=candidates[:, :, LINKS])
        return candidates

    def withhold(self, candidates: Ints) -> Ints:
        gone = self.is_withheld(candidates[:, :, ROW]) | (candidates[:, :, ROW] == self.pages[:, None])
        gone |= (candidates[:, :, LINKS] == 0) & (candidates[:, :, SOURCES] == 0)
        gone[:, 0] = False
        # Links to an article that is not there are red links.
        candidates[:, 0, LINKS] += (candidates[:, :, LINKS] * gone).sum(axis=1)
        candidates[gone] = 0
        return candidates[np.arange(len(candidates))[:, None], gone.argsort(axis=1, kind="stable")]  # type: ignore[no-any-return]


def _choices(linker: Linker, passages: Sequence[LinkedPassage], salt: int) -> Choices:
    batch = analysis.join([passage.text for passage in passages])
    links = [link for passage in passages for link in passage.links]
    counts = [len(passage.links) for passage in passages]
    offsets = np.array([link[:2] for link in links]) + np.repeat(batch.starts[:-1], counts)[:, None]
    pages = np.repeat([passage.page for passage in passages], counts)
    found = linker.recogniser.classify(batch, offsets)
    withholding = _Withholding(links, pages, salt)
    ranking = linker.rank(batch, found, hints_of([None] * len(links)), withholding)
    sizes = np.diff(ranking.candidate_starts)
    right = (ranking.candidates[:, :, ROW] == np.array([link.row for link in links])[:, None]).argmax(axis=1)
    right[right >= sizes] = 0
    owners = np.repeat(np.repeat(np.arange(len(passages)), counts), sizes).tolist()
    rows = ranking.candidates[:, :, ROW][np.arange(ranking.candidates.shape[1]) < sizes[:, None]].tolist()
    own = np.array([passages[owner].own_links.get(row, 0) for owner, row in zip(owners, rows, strict=True)])
    for column in (F.inlinks, F.inlinks_if_short, F.variant_links):
        ranking.features[:, column] = np.log1p(np.maximum(np.expm1(ranking.features[:, column]) - own, 0))
    # Where the article exists and is no candidate, no answer is right.
    targets = np.array([link.row for link in links])
    kept = (sizes > 1) & ((right > 0) | (targets == NO_ARTICLE) | withholding.is_withheld(targets))
    return Choices.of(ranking.features[np.repeat(kept, sizes)], sizes[kept], right[kept])


def _batches(passages: Sequence[LinkedPassage]) -> Iterator[list[LinkedPassage]]:
    """Passages from many articles at a time, with about as many links in each batch."""
    batch: list[LinkedPassage] = []
    links = 0
    for at in np.random.default_rng(0).permutation(len(passages)):
        batch.append(passages[at])
        if (links := links + len(passages[at].links)) >= _LINKS_A_BATCH:
            yield batch
            batch, links = [], 0
    if batch:
        yield batch


def train(linker: Linker, passages: Sequence[LinkedPassage]) -> RankerWeights:
    """Fit the ranker to the links of some passages."""
    choices = (_choices(linker, batch, salt) for salt, batch in enumerate(_batches(passages)))
    return fit([batch for batch in choices if len(batch.right)])
