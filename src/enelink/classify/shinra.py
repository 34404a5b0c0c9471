"""SHINRA's records: Wikipedia pages with ids of version 8 or 9 of the hierarchy."""

from typing import Any, NamedTuple

from enelink.ene import versions
from enelink.errors import EnelinkError


class ShinraPage(NamedTuple):
    """A page, with the classes of version 7 that each of its labels allows."""

    title: str
    page_id: int | None
    types: list[tuple[str, ...]]


def _entries(labels: Any) -> list[Any]:
    if not isinstance(labels, dict):
        lists = [labels]
    else:
        # A stamp says who labelled the page. People's answers outrank a system's.
        lists = [labels[stamp] for stamp in [s for s in labels if s.startswith("HAND")] or labels]
    if not all(isinstance(entries, list) for entries in lists):
        raise EnelinkError('"ENEs" must be a list, or lists keyed by a stamp')
    return [entry for entries in lists for entry in entries]


def _classes(entry: Any, version: int) -> tuple[str, ...]:
    id_ = entry.get("ENE_id", entry.get("ENE")) if isinstance(entry, dict) else None
    if not isinstance(id_, str):
        raise EnelinkError('each of "ENEs" needs a string as "ENE_id" or "ENE"')
    node, name = versions.find(id_, version), entry.get("ENE_name")
    if node and isinstance(name, str) and versions.find(name, version) != node:
        for other in versions.LATER_VERSIONS:
            if (named := versions.find(name, other)) and named.id == id_:
                raise EnelinkError(
                    f"{id_} is {node.name} in version {version}, but the file calls it {name}, "
                    f"as version {other} does; use --seed-version {other}"
                )
    return versions.to_version_7(id_, version)


def page_id_of(value: Any) -> int | None:
    """A page id written as a number or as digits, or None if there is none."""
    if value is None or value == "":
        return None
    digits = str(value).removesuffix(".0") if isinstance(value, str | int | float) else "…"
    if not digits.isdecimal() or len(digits) > 18:
        raise EnelinkError(f"the page id {digits[:30]!r} is not a whole number")
    return int(digits)


def read_page(record: dict[str, Any], version: int | None) -> ShinraPage:
    """A record of the 2020 or 2022 layout. One about another language's page gives the Japanese page."""
    if version not in versions.LATER_VERSIONS:
        raise EnelinkError(
            "SHINRA's ids mean different things in different versions: "
            "add --seed-version 8 (the files of 2020 and 2021) or --seed-version 9 (since 2022)"
        )
    if record.get("ja_title"):
        title, page_id = record["ja_title"], record.get("ja_pageid")
    else:
        title, page_id = record.get("title"), record.get("page_id", record.get("pageid"))
    if not isinstance(title, str) or not title.strip():
        raise EnelinkError('the record needs a string as "title"')
    types = dict.fromkeys(_classes(entry, version) for entry in _entries(record["ENEs"]))
    return ShinraPage(title.strip(), page_id_of(page_id), list(types))
