"""Fitting the ranker's weights to linked text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from enelink.kb.names import NO_ARTICLE
from enelink.linking import analysis, ranker
from enelink.linking.candidates import LINKS, ROW, SOURCES, VARIANT_LINKS
from enelink.linking.features import TABLE
from enelink.linking.linker import Linker
from enelink.text.codes import Array, frozen
from enelink.text.keys import scatter

# Nearly every link leads to an article, so NIL is learned by taking this share of articles away.
_HIDDEN_PERCENT = 12
_BATCH = 100
_NEWTON_STEPS = 12
_FIRMNESS = 6.0  # How many examples' worth of evidence a firmness of 1 stands for, roughly.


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


def untrained_weights() -> Array:
    """The weights that a knowledge base without links keeps."""
    return frozen(np.array([weight for _, weight, _ in TABLE], np.float32))


def _hidden(rows: Array, salt: int) -> Array:
    return scatter(rows + (salt << 32)) % 100 < _HIDDEN_PERCENT  # type: ignore[arg-type, return-value]


def _withhold(tables: Array, links: Sequence[Link], pages: Array, salt: int) -> Array:
    """The candidates as they would be if a mention's page, and some articles, were not in the dump."""
    for table, link in zip(tables, links, strict=True):
        for row, count in link.own_links.items():
            table[table[:, ROW] == row, LINKS] -= count
    np.maximum(tables[:, :, LINKS], 0, out=tables[:, :, LINKS])
    gone = _hidden(tables[:, :, ROW], salt) | (tables[:, :, ROW] == pages[:, None])
    gone[:, 0] = False
    # Links to a deleted article stay behind as red links. An article not written yet may have none.
    tables[:, 0, LINKS] += (tables[:, :, LINKS] * gone).sum(axis=1) * (salt % 2)
    tables[gone | ((tables[:, :, LINKS] == 0) & (tables[:, :, SOURCES] == 0))] = 0
    tables[:, 0, [ROW, VARIANT_LINKS]] = NO_ARTICLE, 0
    unused = (tables[:, :, LINKS] == 0) & (tables[:, :, SOURCES] == 0)
    unused[:, 0] = False
    return np.take_along_axis(tables, unused.argsort(axis=1, kind="stable")[:, :, None], axis=1)


def _examples(linker: Linker, passages: Sequence[LinkedPassage], salt: int) -> tuple[Array, Array, Array]:
    """The features of all candidates, how many each mention has, and the place of its right one."""
    batch = analysis.join([passage.text for passage in passages])
    links = [link for passage in passages for link in passage.links]
    counts = [len(passage.links) for passage in passages]
    offsets = np.array([link[:2] for link in links]) + np.repeat(batch.starts[:-1], counts)[:, None]
    pages = np.repeat([passage.page for passage in passages], counts)
    anything = np.ones((1, len(linker.cues.weights)), bool)
    found = linker.read(batch, offsets)
    ranking = linker.rank(
        batch, found, [0] * len(links), anything, lambda t: _withhold(t, links, pages, salt)
    )
    sizes = np.diff(ranking.firsts)
    right = (ranking.tables[:, :, ROW] == np.array([link.row for link in links])[:, None]).argmax(axis=1)
    right[right >= sizes] = 0
    return ranking.features[np.repeat(sizes > 1, sizes)], sizes[sizes > 1], right[sizes > 1]


def train(linker: Linker, passages: Sequence[LinkedPassage]) -> Array:
    """The weights that best predict the links, held near the untrained ones as firmly as each asks."""
    start = untrained_weights()
    batches = [
        _examples(linker, passages[at : at + _BATCH], at // _BATCH) for at in range(0, len(passages), _BATCH)
    ]
    batches = [batch for batch in batches if len(batch[1])]
    firmness = np.array([1e9 if firm == "fixed" else float(firm) for *_, firm in TABLE])
    firmness *= _FIRMNESS
    weights, step, lowest = start.astype(np.float64), np.zeros(len(start)), np.inf
    for _ in range(_NEWTON_STEPS):
        trial = weights + step
        loss, gradient, hessian = (
            firmness @ (trial - start) ** 2 / 2,
            firmness * (trial - start),
            np.diag(firmness),
        )
        for features, sizes, right in batches:
            firsts = np.concatenate([[0], sizes.cumsum()])
            chances = ranker.probabilities(features, firsts, frozen(trial.astype(np.float32)))
            weighted = features * chances[:, None]
            expected = np.add.reduceat(weighted, firsts[:-1])
            loss -= np.log(chances[firsts[:-1] + right] + 1e-30).sum()
            gradient += (expected - features[firsts[:-1] + right]).sum(axis=0)
            hessian += weighted.T @ features - expected.T @ expected
        if loss < lowest:
            weights, step, lowest = trial, -np.linalg.solve(hessian, gradient), loss
        else:
            step /= 3
    return frozen(weights.round(3).astype(np.float32))
