"""Linked text as choices for the ranker, made under the conditions that it will work in."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from enelink.ene.hierarchy import CLASSES, path
from enelink.kb.names import NO_ARTICLE, WHOLE, Source
from enelink.linking.articles import CONFIDENT
from enelink.linking.candidates.sources import LINKS, NAMED, ROW, SOURCES, VARIANT_LINKS
from enelink.linking.groups import COMMON, GROUP_OF, GROUPS, PERSON, PRODUCT
from enelink.linking.linker import Linker, Ranking
from enelink.linking.mentions import analysis
from enelink.linking.mentions.given import Hints, hints_of, no_hints
from enelink.linking.mentions.recogniser import Recognised
from enelink.linking.ranking.features import FEATURE_NAMES
from enelink.text.arrays import Ints, Mask
from enelink.text.keys import scatter
from enelink.training.ranker_fitting import Choices

ABSENT = -3  # The row of a name whose article exists, and is not in this knowledge base.
UNSURE = -2  # The row of a name whose article nobody knows. It is context, and teaches nothing.
_CHARACTERS_A_BATCH = 20_000
_MOST_CANDIDATES = 500_000  # Their features take 250 MB.
_AS_TITLE = FEATURE_NAMES.index("name.written_as_whole_title")
_LINKABLE = WHOLE | Source.STEM | Source.TEAM | Source.LAST | Source.EDITION | Source.LISTED
_OTHER_NAMES, _AS_REDIRECTS = Source.ALIAS | Source.OPENING, 0.5
_COARSE = ("PERSON", "ORG", "ORG", "ORG", "LOC", "LOC", "MISC", "MISC", "MISC", "MISC")  # By group.


class Link(NamedTuple):
    """A span and its article's row. `own_links` counts its page's links with this text, by their row."""

    start: int
    end: int
    row: int
    own_links: Mapping[int, int] = {}
    leaf: int | None = None


class LinkedPassage(NamedTuple):
    """Text with links in text order, and the row of the article that it is from, if any."""

    text: str
    links: Sequence[Link]
    page: int = NO_ARTICLE
    own_links: Mapping[int, int] = {}  # All the links of that article, by their row.
    complete: bool = False  # Whether every proper name is among the links.


class Conditions(NamedTuple):
    """How passages are put to the ranker."""

    given: bool = False  # The links' own spans, and not the recogniser's.
    all_found: bool = False  # Those spans too, but as if the recogniser had taken each for a name.
    hinted: float = 0.0  # The share of given passages that have types.
    levels: tuple[int, ...] = (1, 1, 2, 3)  # How fine those are: coarse labels, inner nodes or leaves.
    withheld: float = 0.0  # The share of articles taken away, whose mentions are then NIL.
    misread: float = (
        0.0  # The share of mentions whose group is blurred, as in text that is new to the recogniser.
    )
    invented_links: bool = False  # Make up counts that lean the right way only on average, as Wikipedia's do.
    inflected: float = 0.0  # The share of mentions that only those links know, as with a noun's other cases.
    plain_kept: float = 1.0  # The share kept, with more weight, of the links whose text is their title.


class Lesson(NamedTuple):
    """Passages and how they are put to the ranker: the arguments of `choices_of`."""

    passages: Sequence[LinkedPassage]
    conditions: Conditions
    seed: int = 0
    most: int = _MOST_CANDIDATES


class _Withholding(NamedTuple):
    """The knowledge base without each mention's own page, and without some articles that `salt` picks."""

    links: Sequence[Link]
    passages: Sequence[LinkedPassage]  # Of each link.
    conditions: Conditions
    salt: int

    def is_withheld(self, rows: Ints) -> Mask:
        chance = np.asarray(scatter(rows + (self.salt << 32))) % 1000 / 1000  # type: ignore[arg-type]
        return (chance < self.conditions.withheld) & (rows >= 0)  # type: ignore[no-any-return]

    def recount(self, candidates: Ints) -> None:
        for table, link in zip(candidates, self.links, strict=True):
            for row, count in link.own_links.items():
                table[table[:, ROW] == row, LINKS] -= count
        np.maximum(candidates[:, :, LINKS], 0, out=candidates[:, :, LINKS])
        if self.conditions.invented_links:
            random, sources = np.random.default_rng(self.salt), candidates[:, :, SOURCES]
            right = candidates[:, :, ROW] == np.array([link.row for link in self.links])[:, None]
            chance = np.maximum(0.7 * (sources & WHOLE > 0), 0.15) + 0.3 * right
            linked = (sources & _LINKABLE > 0) & (random.random(sources.shape) < chance)
            linked[:, 0] = False
            scale = random.uniform(0, 5, (len(sources), 1)) + 0.5 * right + (sources & WHOLE > 0)
            # A full dump has redirects for many of the names that the gazetteer and the openings give.
            redirects = (sources & _OTHER_NAMES > 0) & (random.random(sources.shape) < _AS_REDIRECTS)
            sources[redirects] = sources[redirects] & ~_OTHER_NAMES | Source.REDIRECT
            candidates[:, :, LINKS] += linked * np.exp(random.normal(scale, 1.2)).astype(np.int64)
            sources[linked & (random.random((len(sources), 1)) < self.conditions.inflected)] = 0

    def withhold(self, candidates: Ints) -> None:
        rows, pages = candidates[:, :, ROW], np.array([passage.page for passage in self.passages])
        gone = self.is_withheld(rows) | (rows == pages[:, None])
        gone |= (candidates[:, :, LINKS] == 0) & (candidates[:, :, SOURCES] == 0)
        gone[:, 0] = False
        # Where an article is not there, some of the links to it are red links, and others were never made.
        candidates[:, 0, LINKS] += (candidates[:, :, LINKS] * (gone & (rows % 2 == 0))).sum(axis=1)
        candidates[gone] = 0
        candidates[:] = candidates[np.arange(len(candidates))[:, None], gone.argsort(axis=1, kind="stable")]

    def recount_inlinks(self, candidates: Ints, starts: Ints, inlinks: Ints) -> None:
        for table, passage, first, last in zip(candidates, self.passages, starts, starts[1:], strict=False):
            own = table[: last - first]
            if passage.own_links:
                counts = np.array([passage.own_links.get(row, 0) for row in own[:, ROW].tolist()])
                own[:, VARIANT_LINKS] = np.maximum(own[:, VARIANT_LINKS] - counts, 0)
                inlinks[first:last] = np.maximum(inlinks[first:last] - counts, 0)
            if self.conditions.invented_links:
                inlinks[first:last] += 2 * own[:, LINKS]


def _hints(
    linker: Linker,
    found: Recognised,
    links: Sequence[Link],
    levels: Sequence[int],
    random: np.random.Generator,
) -> Hints:
    """Types as a corpus might give them: at each link's level of detail, 0 for none, and sometimes wrong."""
    labels: list[str | None] = []
    used = linker.types_of(found, no_hints(len(links)), np.full(len(links), NO_ARTICLE)).tolist()
    for link, level, leaf in zip(links, levels, used, strict=True):
        confidence = linker.articles.type_confidence[link.row, 0] if link.row >= 0 else 0
        if link.leaf is not None:
            leaf = link.leaf
        elif random.random() < (0.97 if confidence >= CONFIDENT else confidence):
            leaf = linker.articles.types[link.row, 0]
        labels.append((None, _COARSE[GROUP_OF[leaf]], path(CLASSES[leaf])[:3][-1], CLASSES[leaf])[level])
    return hints_of(labels)


def _blurred(found: Recognised, share: float, random: np.random.Generator) -> Recognised:
    groups, chosen = found.group_probabilities.copy(), random.random(len(found.offsets)) < share
    mixed = random.random((np.count_nonzero(chosen), 1))
    groups[chosen] = (1 - mixed) * groups[chosen] + mixed * random.dirichlet([0.2] * (GROUPS + 1), len(mixed))
    return found._replace(group_probabilities=groups)


def _answer(linker: Linker, table: Ints, found: Link, overlapping: Sequence[Link]) -> int:
    """The right row for a span that is no marked name, in a passage whose names are all marked."""
    if overlapping:
        last = overlapping[-1]
        if last.row not in table[1:, ROW].tolist():
            # A longer name may have an article of its own, as 日本政府 has beside 日本.
            longer = found.start <= overlapping[0].start and last.end <= found.end
            if longer and last.row != NO_ARTICLE and (table[1:, SOURCES] & NAMED).any():
                return UNSURE
            return min(NO_ARTICLE, *(link.row for link in overlapping))
        # It is the same name with other bounds, or the end of an address. インド政府 is not インド.
        return (
            last.row if last.end == found.end or last.start <= found.start < found.end <= last.end else UNSURE
        )
    named = table[1:][table[1:, SOURCES] & NAMED > 0, ROW]
    groups = GROUP_OF[linker.articles.types[named, 0]].tolist()
    if COMMON in groups:
        return int(named[groups.index(COMMON)]) if groups.count(COMMON) == 1 else UNSURE
    # Corpora differ on the place in 日本人 or the event in 戦後, but a work or a person would be marked.
    return NO_ARTICLE if set(groups) <= {PERSON, PRODUCT} else UNSURE


def _sample(
    ranking: Ranking, targets: Ints, withholding: _Withholding, random: np.random.Generator
) -> Choices:
    """The choices of the mentions whose right rows are known."""
    (tables, starts, *_), features = ranking
    sizes = np.diff(starts)
    right = ((tables[:, :, ROW] == targets[:, None]) & (np.arange(tables.shape[1]) < sizes[:, None])).argmax(
        axis=1
    )
    missed = (right == 0) & (targets >= 0) & ~withholding.is_withheld(targets)
    share = np.where(features[starts[:-1] + right, _AS_TITLE] > 0, withholding.conditions.plain_kept, 1.0)
    weights = (1 / share).astype(np.float32)
    choices = Choices(features.astype(np.float16), starts[:-1], starts[:-1] + right, missed, weights)
    return choices.take(np.flatnonzero((targets != UNSURE) & (random.random(len(share)) < share)))


def _choices(
    linker: Linker, passages: Sequence[LinkedPassage], conditions: Conditions, salt: int
) -> Choices | None:
    batch, random = analysis.join([passage.text for passage in passages]), np.random.default_rng(salt)
    gold = [
        [link._replace(start=link.start + start, end=link.end + start) for link in passage.links]
        for passage, start in zip(passages, batch.starts, strict=False)
    ]
    # A span that a user gives to a built knowledge base is seldom NIL for want of an article that exists.
    absent = UNSURE if conditions.given and linker.knowledge.links_counted else NO_ARTICLE
    gold = [[link._replace(row=absent) if link.row == ABSENT else link for link in links] for links in gold]
    by_span = {link[:2]: link for links in gold for link in links}
    spans = np.array(list(by_span), np.int64).reshape(-1, 2)
    found = (
        linker.recogniser.classify(batch, spans)
        if conditions.given or conditions.all_found
        else linker.find(batch)
    )
    if conditions.all_found:
        found.group_probabilities[:, GROUPS] *= random.random(len(spans)) ** 4
        found.group_probabilities[:] /= found.group_probabilities.sum(axis=1, keepdims=True) + 1e-9
    if not len(found.offsets):
        return None
    owners = (np.searchsorted(batch.starts, found.offsets[:, 0], "right") - 1).tolist()
    links = [by_span.get((start, end), Link(start, end, UNSURE)) for start, end in found.offsets.tolist()]
    hints = no_hints(len(links))
    if conditions.given:
        levels = random.choice(conditions.levels, len(passages)) * (
            random.random(len(passages)) < conditions.hinted
        )
        hints = _hints(linker, found, links, levels[owners].tolist(), random)
    withholding = _Withholding(links, [passages[owner] for owner in owners], conditions, salt)
    ranking = linker.rank(batch, _blurred(found, conditions.misread, random), hints, withholding)
    targets, sizes = np.array([link.row for link in links]), np.diff(ranking.candidates.starts)
    for mention, (link, owner) in enumerate(zip(links, owners, strict=True)):
        if passages[owner].complete and link[:2] not in by_span:
            overlapping = [
                other for other in gold[owner] if other.start < link.end and link.start < other.end
            ]
            targets[mention] = _answer(
                linker, ranking.candidates.tables[mention, : sizes[mention]], link, overlapping
            )
    choices = _sample(ranking, targets, withholding, random)
    return choices if len(choices.starts) else None


def _batches(passages: Sequence[LinkedPassage], seed: int) -> Iterator[list[LinkedPassage]]:
    batch: list[LinkedPassage] = []
    size = 0
    for at in np.random.default_rng(seed).permutation(len(passages)):
        batch.append(passages[at])
        if (size := size + len(passages[at].text)) >= _CHARACTERS_A_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def choices_of(
    linker: Linker,
    passages: Sequence[LinkedPassage],
    conditions: Conditions,
    seed: int = 0,
    most: int = _MOST_CANDIDATES,
) -> list[Choices]:
    """The choices that some passages put to the ranker, in batches, up to about `most` candidates."""
    found: list[Choices] = []
    for salt, batch in enumerate(_batches(passages, seed), seed * 10_000):
        if choices := _choices(linker, batch, conditions, salt):
            found.append(choices)
        if sum(len(choices.features) for choices in found) >= most:
            break
    return found
