"""Marked lines made from a knowledge base's titles: names with no context, or with their article's words."""

import random
import re
from collections.abc import Iterator

import numpy as np

from enelink import data
from enelink.classify import gazetteer
from enelink.ene.hierarchy import CLASS_INDEX
from enelink.kb.catalogue import Catalogue, Strings
from enelink.kb.names import WHOLE, Source
from enelink.kb.store import group
from enelink.linking.articles import CONFIDENT
from enelink.linking.candidates.connectives import CONNECTIVES
from enelink.linking.candidates.variants import bare, short_forms
from enelink.linking.groups import FACILITY, GROUP_OF, GROUPS, LOCATION, WORKS
from enelink.linking.ranking import cues
from enelink.text.arrays import Mask

_SHORT = (Source.STEM, Source.LAST, Source.TEAM)
_LEAST_READING = 6  # A shorter reading is as likely to be another word.
# Even a word such as 父 or 同僚 does not outweigh a description.
_ROLES = [
    word
    for kind, _, place, words in cues.TABLE
    if (kind, place) == ("private_role", "before")
    for word in words.split()
]
_WITH_ROLE = 0.3
_PAIR_WEIGHT = 3  # Pairs are few, and are what teaches one sentence to outweigh the rest of a passage.
_FRAMES = {kind: frames.split() for kind, frames in data.rows("ja/linked/frames.tsv")}
_CLAUSE = re.compile(r"[^、。()（）\[\]|]{8,}")


def _rows(catalogue: Catalogue, count: int, sampler: random.Random, among: Mask | bool = True) -> list[int]:
    """Articles of a confident type, the most linked most often."""
    pages = catalogue.pages
    wanted = (pages["target"] == np.arange(len(pages["target"]))) & (pages["confidence"][:, 0] >= CONFIDENT)
    wanted &= (GROUP_OF[pages["types"][:, 0]] <= GROUPS) & ~pages["disambiguation"]
    rows = np.flatnonzero(wanted & among)
    return (
        sampler.choices(rows.tolist(), np.sqrt(pages["inlinks"][rows] + 1).tolist(), k=count)
        if len(rows)
        else []
    )


def _respelt(name: str, sampler: random.Random) -> str:
    changes = [(old, new) for old, new in data.rows("ja/linked/respellings.tsv") if re.search(old, name)]
    return re.sub(*sampler.choice(changes), name, count=1) if changes else name


def _framed(name: str, title: str, frames: list[str], sampler: random.Random) -> Iterator[str]:
    if not re.search(r"[\[\]|]", name + title):
        yield sampler.choice(frames).replace("_", f"[{name}|{title}]")


def whole_names(catalogue: Catalogue, count: int, seed: int) -> Iterator[str]:
    """Titles, other spellings and readings, which mean their article with no help from the context."""
    sampler, frames = random.Random(seed), _FRAMES["neutral"]
    for row in _rows(catalogue, count, sampler) + _rows(catalogue, count // 3, sampler, catalogue.has_lead()):
        entity = catalogue.entity(row)
        if entity.title == bare(entity.title):
            forms = [entity.title, _respelt(entity.title, sampler)]
            if entity.reading and len(entity.reading) >= _LEAST_READING:
                forms += [entity.reading.replace(" ", "")] * 2
            yield from _framed(sampler.choice(forms), entity.title, frames, sampler)


def aliases(catalogue: Catalogue, count: int, seed: int) -> Iterator[str]:
    """The other names that articles' openings give, such as abbreviations."""
    sampler, stored = random.Random(seed), group(catalogue.arrays, "aliases")
    texts, rows = Strings(stored["starts"], stored["utf8"]), stored["rows"]
    for at in sampler.sample(range(len(rows)), min(count // 3, len(rows))):
        yield from _framed(texts[at], catalogue.titles[rows.item(at)], _FRAMES["neutral"], sampler)


def usual_senses(catalogue: Catalogue, count: int, seed: int) -> Iterator[str]:
    """The names for which the gazetteer lists one sense, which they have unless the text says otherwise."""
    sampler = random.Random(seed)
    senses = [(name, titles) for name, titles in data.rows("ja/senses.tsv") if "|" not in titles]
    for name, title in sampler.choices(senses, k=count // 6):
        yield from _framed(name, title, _FRAMES["neutral"], sampler)


def _short_names(title: str) -> list[str]:
    return [form for source, form in short_forms(bare(title), "article") if source in _SHORT]


def short_names(catalogue: Catalogue, count: int, seed: int) -> Iterator[str]:
    """Short forms, which mean their article only once its type is given."""
    sampler, frames = random.Random(seed), _FRAMES["neutral"]
    countries = _rows(
        catalogue, count // 15, sampler, catalogue.pages["types"][:, 0] == CLASS_INDEX["Country"]
    )
    for title in map(catalogue.titles.__getitem__, countries):
        yield from _framed(bare(title) + sampler.choice(CONNECTIVES["derives"]), title, frames, sampler)
    for title in map(catalogue.titles.__getitem__, _rows(catalogue, count, sampler)):
        if forms := _short_names(title) + [bare(title)] * (title != bare(title)):
            yield from _framed(sampler.choice(forms), title, frames, sampler)


def described_names(catalogue: Catalogue, count: int, seed: int) -> Iterator[str]:
    """Short forms beside a clause of their article's opening, which is strong support.

    Where two articles share a form, the line has a sentence for each.
    """
    sampler, last_described = random.Random(seed), dict[str, tuple[str, str]]()
    described = catalogue.has_lead()
    if not described.any():  # The starter has the gazetteer's context words instead.
        words = {catalogue.row_of(it.title): it.context for it in gazetteer.shipped() if it.context}
        described[[row for row in words if row is not None]] = True
    for row in _rows(catalogue, count, sampler, described):
        entity = catalogue.entity(row)
        forms = _short_names(entity.title) * (entity.type == "Person" or bool(entity.lead)) + [
            bare(entity.title)
        ] * (entity.title != bare(entity.title))
        clauses = [
            clause for clause in _CLAUSE.findall(entity.lead)[1:] if not any(f in clause for f in forms)
        ]
        clauses = clauses if entity.lead else ["・".join(words[row])]
        if forms and clauses:
            form, role = sampler.choice(forms), sampler.choice(_ROLES) if entity.type == "Person" else ""
            frame = f"{role}の_" if role and sampler.random() < _WITH_ROLE else "_"
            for line in _framed(form, entity.title, [f"{frame}は{sampler.choice(clauses)}。"], sampler):
                title, earlier = last_described.get(form, (entity.title, ""))
                yield from [line] if title == entity.title else [earlier + line] * _PAIR_WEIGHT
                last_described[form] = entity.title, line


def placed_names(catalogue: Catalogue, count: int, seed: int) -> Iterator[str]:
    """Names after the place that is their title's qualifier, as in 青葉市本町 and 青葉市の本町."""
    sampler, pages = random.Random(seed), catalogue.pages
    rows = np.flatnonzero(
        np.isin(GROUP_OF[pages["types"][:, 0]], (LOCATION, FACILITY)) & (pages["target"] >= 0)
    ).tolist()
    titles = map(catalogue.titles.__getitem__, sampler.sample(rows, min(len(rows), 10 * count)))
    placed = [title for title in titles if title != bare(title) and title[-2] in CONNECTIVES["units"]]
    for title in sampler.choices(placed, k=min(count // 3, 3 * len(placed))):
        name, place, frame = bare(title), title[len(bare(title)) + 2 : -1], sampler.choice(_FRAMES["place"])
        if joiner := sampler.choice(["", "", "の", "・"]):
            yield from _framed(name, title, [frame.replace("_", f"[{place}|?]{joiner}_")], sampler)
        else:
            yield from _framed(place + name, title, [frame], sampler)


def everyday_phrases(catalogue: Catalogue, count: int, seed: int) -> Iterator[str]:
    """Titles of works that are everyday phrases, in plain use and as titles."""
    sampler = random.Random(seed)
    works = _rows(catalogue, 5 * count, sampler, WORKS[catalogue.pages["types"][:, 0]])
    titles = [
        title for title in map(catalogue.titles.__getitem__, works) if catalogue.is_everyday(bare(title))
    ]
    for title in titles[: count // 3]:
        yield from _framed(bare(title), "", _FRAMES["plain"], sampler)
        if len(catalogue.rows_named(bare(title), WHOLE)) == 1:
            yield from _framed(bare(title), title, _FRAMES["work"], sampler)
