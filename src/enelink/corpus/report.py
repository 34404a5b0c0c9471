"""A corpus's statistics as text, or as one HTML page with plots."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from rich.cells import cell_len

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
    }
    totals: list[tuple[str, ...]] = [(name, f"{count:,}") for name, count in counts.items()]
    if figures.one_sense_rate is not None:
        part = f"{figures.one_sense_documents:,} of {figures.answered_documents:,}"
        share = f"{figures.one_sense_rate:.1%} ({part})"
        totals.append(("Documents with one sense for each string", share))
    return [
        _Table("Corpus", ("Measure", "Value"), totals),
        *([_agreement_table(figures.agreement)] if figures.agreement else []),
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


def _bars(title: str, bars: list[tuple[str, float, str]], longest: float) -> str:
    """A bar plot of types, each with its value and that value as written."""
    left, width, step = 220, 600, 22
    height = step * len(bars)
    shapes = [f'<line x1="{x}" x2="{x}" y2="{height}"/>' for x in range(left, left + width + 1, width // 4)]
    for row, (name, value, written) in enumerate(bars):
        length, top = width * value / longest, row * step
        shapes += [
            f'<text x="{left - 8}" y="{top + 15}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{left}" y="{top + 3}" width="{length:.1f}" height="16" rx="2" fill="{colour(name)}"/>',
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
    if figures.types:
        by_size = sorted(figures.types, key=lambda rate: -rate.mentions)
        parts[1:1] = [
            _bars(
                "Link rate by type", [(t.type, t.link_rate, f"{t.link_rate:.3f}") for t in figures.types], 1
            ),
            _bars(
                "Mentions by type",
                [(t.type, t.mentions, f"{t.mentions:,}") for t in by_size],
                by_size[0].mentions,
            ),
        ]
    head = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Corpus statistics</title>'
    return "\n".join([head, f"<style>{_STYLE}</style>", "<h1>Corpus statistics</h1>", *parts, "</html>\n"])
