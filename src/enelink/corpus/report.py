"""A corpus's statistics as text, or as one HTML page with plots."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from enelink.corpus.agreement import Agreement
from enelink.corpus.colours import colour
from enelink.corpus.statistics import Statistics

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2330 }
body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.1rem; margin-top: 2rem }
table { border-collapse: collapse }
th, td { padding: .25rem 1.5rem .25rem 0; text-align: left; border-bottom: 1px solid #e6e8ee }
th, text { color: #5d6679; fill: #5d6679; font-size: 13px }
svg { width: 100%; margin-bottom: 1rem } line { stroke: #dde0e8 } rect { stroke: #0003 }
"""
_IDS_SHOWN = 3
_BARS = 20
_LONGEST_LABEL = 32  # In half-width characters.


class _Table(NamedTuple):
    heading: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


def _agreement_table(pairs: Sequence[Agreement]) -> _Table:
    header = ("First", "Second", "Documents", "Mentions", "Agreed", "Answered by one", "Kappa")
    rows: list[tuple[str, ...]] = [
        (
            pair.first,
            pair.second,
            *(f"{count:,}" for count in (pair.documents, pair.mentions, pair.agreed, pair.unmatched)),
            "undefined" if pair.kappa is None else f"{pair.kappa:.3f}",
        )
        for pair in pairs
    ]
    return _Table("Agreement", header, rows)


def _entity_tables(figures: Statistics) -> list[_Table]:
    entities: list[tuple[str, ...]] = [
        (
            entity.type,
            entity.name + (f" (id {entity.id})" if entity.id else "" if entity.title else " (NIL)"),
            f"{len(entity.documents):,}",
            f"{entity.mentions:,}",
            ", ".join(map(str, entity.documents[:_IDS_SHOWN])) + ", …" * (len(entity.documents) > _IDS_SHOWN),
        )
        for entity in figures.entities
    ]
    pairs: list[tuple[str, ...]] = [
        (pair.first, pair.second, f"{pair.documents:,}") for pair in figures.pairs
    ]
    return [
        _Table(
            "The commonest entities of each type (--top)",
            ("Type", "Entity", "Documents", "Mentions", "In"),
            entities,
        ),
        _Table("Entities that occur together", ("First", "Second", "Documents"), pairs),
    ]


def _progress_table(figures: Statistics) -> _Table:
    rows: list[tuple[str, ...]] = [
        (
            p.annotator,
            f"{p.finished:,} of {figures.documents:,}",
            *(f"{n:,}" for n in (p.begun, p.answered, p.open)),
        )
        for p in figures.progress
    ]
    return _Table(
        "Progress", ("Annotator", "Finished", "Begun", "Mentions answered", "Open in those begun"), rows
    )


def _tables(figures: Statistics, min_mentions: int) -> list[_Table]:
    counts = {
        "Documents": figures.documents,
        "Mentions": figures.mentions,
        "Links": figures.links,
        "NILs": figures.nils,
        "Distinct mentions": figures.distinct_mentions,
        "Distinct entities": figures.distinct_entities,
        "Not counted: unanswered": figures.unanswered,
        "Not counted: types that are never linked": figures.excluded,
        **({"Open disputes": figures.disputes} if figures.progress else {}),
    }
    totals: list[tuple[str, ...]] = [(name, f"{count:,}") for name, count in counts.items()]
    if figures.one_sense_rate is not None:
        part = f"{figures.one_sense_documents:,} of {figures.answered_documents:,}"
        share = f"{figures.one_sense_rate:.1%} ({part})"
        totals.append(("Documents with one sense for each string", share))
    return [
        _Table("Corpus", ("Measure", "Value"), totals),
        *([_progress_table(figures)] if figures.progress else []),
        *([_agreement_table(figures.agreement)] if figures.agreement else []),
        *_entity_tables(figures),
        _Table(
            f"Link rate of the types with at least {min_mentions:,} mentions (--min-mentions)",
            ("Type", "Mentions", "Links", "Link rate"),
            [(t.type, f"{t.mentions:,}", f"{t.links:,}", f"{t.link_rate:.3f}") for t in figures.types],
        ),
        _Table(
            "Strings with several senses in one document",
            ("Document", "String", "Senses"),
            [
                (
                    str(found.document),
                    found.text,
                    ", ".join(f"{name} ×{count}" for name, count in found.senses),
                )
                for found in figures.ambiguities
            ],
        ),
    ]


def _aligned(table: _Table) -> str:
    # Control characters in a corpus must not steer the terminal.
    rows = [
        ["".join(c if c.isprintable() else " " for c in cell) for cell in row]
        for row in (table.header, *table.rows)
    ]
    widths = [min(60, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
    padded = (
        [cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in rows
    )
    return "".join("  ".join(row).rstrip() + "\n" for row in padded)


def agreement_text(pairs: Sequence[Agreement]) -> str:
    """A line for each pair, with kappa to three decimals."""
    return _aligned(_agreement_table(pairs))


def as_text(figures: Statistics, min_mentions: int) -> str:
    """The statistics for a terminal."""
    tables = _tables(figures, min_mentions)
    return "\n".join(f"{table.heading}\n" + (_aligned(table) if table.rows else "None\n") for table in tables)


class _Bar(NamedTuple):
    label: str
    type: str | None
    value: float
    written: str


def _bars(title: str, bars: list[_Bar], longest: float) -> str:
    """A bar plot, in the colours of the types."""
    left, width, step = 240, 580, 22
    height = step * len(bars)
    shapes = [f'<line x1="{x}" x2="{x}" y2="{height}"/>' for x in range(left, left + width + 1, width // 4)]
    for row, (label, type_, value, written) in enumerate(bars):
        name = label if cell_len(label) <= _LONGEST_LABEL else set_cell_size(label, _LONGEST_LABEL - 2) + "…"
        length, top, fill = width * value / longest, row * step, colour(type_)
        shapes += [
            f'<text x="{left - 8}" y="{top + 15}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{left}" y="{top + 3}" width="{length:.1f}" height="16" rx="2" fill="{fill}"/>',
            f'<text x="{left + length + 6:.1f}" y="{top + 15}">{written}</text>',
        ]
    opening = f'<svg role="img" aria-label="{title}" viewBox="0 0 896 {height}">'
    return f"<h2>{title}</h2>{opening}{''.join(shapes)}</svg>"


def _html_table(table: _Table) -> str:
    rows = [("th", table.header), *(("td", row) for row in table.rows)]
    cells = "".join(
        "<tr>" + "".join(f"<{tag}>{escape(c)}</{tag}>" for c in row) + "</tr>\n" for tag, row in rows
    )
    return f"<h2>{table.heading}</h2>" + (f"<table>{cells}</table>" if table.rows else "<p>None</p>")


def as_html(figures: Statistics, min_mentions: int) -> str:
    """The statistics as a page that needs no other file."""
    parts = [_html_table(table) for table in _tables(figures, min_mentions)]
    entities = sorted(figures.entities, key=lambda entity: -len(entity.documents))[:_BARS]
    types = {entity.name: entity.type for entity in figures.entities}
    plots = {
        "Documents that name each entity": [
            _Bar(e.name, e.type, len(e.documents), f"{len(e.documents):,}") for e in entities
        ],
        "Documents that name both": [
            _Bar(f"{p.first} + {p.second}", types.get(p.first), p.documents, f"{p.documents:,}")
            for p in figures.pairs[:_BARS]
        ],
        "Mentions by type": [
            _Bar(t.type, t.type, t.mentions, f"{t.mentions:,}")
            for t in sorted(figures.types, key=lambda rate: -rate.mentions)
        ],
    }
    drawn = [_bars(title, bars, bars[0].value) for title, bars in plots.items() if bars]
    if rates := [_Bar(t.type, t.type, t.link_rate, f"{t.link_rate:.3f}") for t in figures.types]:
        drawn.append(_bars("Link rate by type", rates, 1))
    parts[1:1] = drawn
    head = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Corpus statistics</title>'
    return "\n".join([head, f"<style>{_STYLE}</style>", "<h1>Corpus statistics</h1>", *parts, "</html>\n"])
