"""The seed dictionary: the labels that can be trusted, and the pages that they belong to."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from enelink.classify.labels import Label
from enelink.classify.scripts import scripts

_BARE_NUMBER = re.compile(r"[\d,.，．]+")


@dataclass(frozen=True)
class SeedDictionary:
    """Labels with their conflicts removed. `dropped` counts what is gone, by reason."""

    labels: list[Label]
    read: int
    dropped: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Seeds:
    """The classes that each labelled row may have. `read` is the number of rows plus all of `dropped`."""

    types: dict[int, tuple[str, ...]]
    read: int
    dropped: Counter[str]

    def report(self) -> dict[str, object]:
        return {"read": self.read, "used": len(self.types), "dropped": dict((+self.dropped).most_common())}

    def summary(self) -> str:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in (+self.dropped).most_common())
        return f"{len(self.types):,} of {self.read:,} labels used" + (
            f"; dropped: {reasons}" if reasons else ""
        )


def _agreed(labels: Iterable[Label], conflict: str, dropped: Counter[str]) -> list[Label]:
    """One label for each thing, with the types that all its labels allow."""
    merged: dict[tuple[str, int | None], Label] = {}
    repeats: Counter[tuple[str, int | None]] = Counter()
    for label in labels:
        key = label.name, label.page_id
        if key in merged:
            repeats[key] += 1
            label = label._replace(
                types=_shared(merged[key].types, label.types), in_text=merged[key].in_text and label.in_text
            )
        merged[key] = label
    for key, count in repeats.items():
        dropped.update({"repeated": count} if merged[key].types else {conflict: count + 1})
    return [label for label in merged.values() if label.types]


def _shared(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return first if first == second else tuple(name for name in first if name in second)


def seed_dictionary(sources: Iterable[Iterable[Label]]) -> SeedDictionary:
    """Merge the labels of corpora and gazetteers, without the strings that have more than one type."""
    dropped: Counter[str] = Counter()

    def typed(source: Iterable[Label]) -> Iterable[Label]:
        for label in source:
            if label.types:
                yield label
            else:
                dropped["not an ENE type"] += 1

    each = [_agreed(typed(source), "with several types in one source", dropped) for source in sources]
    labels = _agreed((label for source in each for label in source), "on which sources disagree", dropped)
    return SeedDictionary(labels, len(labels) + dropped.total(), dropped)


def _too_vague(name: str) -> str | None:
    """Why a string in a text says too little about the page of that title, if it does."""
    if len(name) == 1:
        return "of one character"
    if _BARE_NUMBER.fullmatch(name):
        return "bare numbers"
    return "of two kana" if len(name) == 2 and not scripts(name).strip("HK") else None


def match(dictionary: SeedDictionary, titles: pa.Table, *, paper: bool) -> Seeds:
    """Find each label's row in a table of `title`, `page_id`, `target` and `disambiguation`.

    A page id wins over the name. Only a corpus's strings can be too short to trust. The paper's method needs
    a single leaf; the default one takes a coarser label as a limit, but keeps disambiguation pages out.
    """
    labels, dropped = dictionary.labels, dictionary.dropped.copy()
    if not labels:
        return Seeds({}, dictionary.read, dropped)
    names = pa.array([label.name.replace("_", " ") for label in labels], pa.string())
    capitalised = pc.binary_join_element_wise(
        pc.utf8_upper(pc.utf8_slice_codeunits(names, 0, 1)), pc.utf8_slice_codeunits(names, 1), ""
    )
    known = titles["title"].cast(pa.string())
    by_id = pc.index_in(pa.array([label.page_id for label in labels], pa.int64()), titles["page_id"])
    rows = pc.coalesce(by_id, pc.index_in(names, known), pc.index_in(capitalised, known))
    broken, disambiguation = titles["target"].to_numpy() < 0, titles["disambiguation"].to_numpy()
    types: dict[int, tuple[str, ...]] = {}
    matches: Counter[int] = Counter()
    for label, row, identified in zip(labels, rows.to_pylist(), by_id.is_valid().to_pylist(), strict=True):
        if row is None or broken[row]:
            dropped["not a title in the dump"] += 1
        elif label.in_text and not identified and (reason := _too_vague(label.name)):
            dropped[reason] += 1
        elif paper and len(label.types) > 1:
            dropped["coarser than a leaf"] += 1
        elif not paper and disambiguation[row] and "Ignored" not in label.types:
            dropped["of a disambiguation page"] += 1
        else:
            types[row] = _shared(types.get(row, label.types), label.types)
            matches[row] += 1
    for row, count in matches.items():
        dropped.update({"repeated": count - 1} if types[row] else {"on which sources disagree": count})
    return Seeds({row: types[row] for row in sorted(types) if types[row]}, dictionary.read, dropped)
