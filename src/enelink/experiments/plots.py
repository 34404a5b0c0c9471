"""The report's plots, as SVG. Each is drawn for a wide screen, or again for a narrow one."""

import io
from collections.abc import Mapping
from typing import Any

from enelink.errors import import_extra
from enelink.experiments.results import Results, published

NO_DATA = "no data"

_OURS, _SECOND, _PAPER = "#1f6fb2", "#5a9a3c", "#c8551b"
_PAPER_MARK = {"color": _PAPER, "marker": "D", "markersize": 6, "linestyle": "none", "label": "the paper"}


def check_installed() -> None:
    """Say how to install matplotlib, if it is missing."""
    import_extra("matplotlib", "plots")


def _axes(x_label: str, y_label: str, is_narrow: bool, height: float = 3) -> Any:
    size = 3.8 if is_narrow else 8, height
    axes = import_extra("matplotlib.figure", "plots").Figure(size, layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e4e4e4")
    return axes


def _svg(axes: Any, is_narrow: bool) -> bytes:
    spacing = (
        {"ncols": 2, "fontsize": 9, "columnspacing": 1, "handlelength": 1} if is_narrow else {"ncols": 4}
    )
    axes.figure.legend(frameon=False, loc="outside upper right", **spacing)
    drawn = io.BytesIO()
    # With a fixed salt and no date, the same results give the same bytes.
    with import_extra("matplotlib", "plots").rc_context({"svg.hashsalt": "enelink"}):
        axes.figure.savefig(drawn, format="svg", metadata={"Date": None})
    return drawn.getvalue()


def bars(
    ours: Mapping[str, float | None], paper: Mapping[str, float], labels: tuple[str, str], is_narrow: bool
) -> bytes:
    """Fractions by name as bars of per cent, with the paper's where it gives one. None is "no data".

    `labels` say what the names and the values are. On a narrow screen the bars lie, so that the names fit.
    """
    lengths = [100 * (value or 0) for value in ours.values()]
    shared = [name for name in ours if name in paper]
    published_points = shared, [100 * paper[name] for name in shared]
    if is_narrow:
        axes = _axes(labels[1], labels[0], is_narrow, height=1.2 + 0.22 * len(ours))
        drawn = axes.barh(list(ours), lengths, color=_OURS, height=0.7, label="this run")
        axes.plot(*reversed(published_points), markeredgecolor="white", **_PAPER_MARK)
        axes.axvline(0, color="black", linewidth=0.8)
        axes.grid(axis="x", color="#e4e4e4")
        axes.grid(False, axis="y")
        axes.margins(y=0.01)
        axes.invert_yaxis()
    else:
        axes = _axes(*labels, is_narrow)
        drawn = axes.bar(list(ours), lengths, color=_OURS, width=0.7, label="this run")
        axes.plot(*published_points, markeredgecolor="white", **_PAPER_MARK)
        axes.axhline(0, color="black", linewidth=0.8)
        axes.tick_params(axis="x", labelsize=8.5, length=0)
        axes.margins(x=0.01)
    remarks = [NO_DATA if value is None else "" for value in ours.values()]
    axes.bar_label(drawn, remarks, padding=3, rotation=0 if is_narrow else 90, color="#555555")
    return _svg(axes, is_narrow)


def ranks(results: Results, is_narrow: bool) -> bytes:
    """Each type's share of the labelled titles, by its rank here, and the paper's share for that type."""
    axes = _axes("Rank of the type in this run", "Share of titles (%)", is_narrow)
    types, theirs = results.labelled.types, published()["type_shares"]
    shares = [100 * titles / results.labelled.titles for titles in types.values()]
    paper = {rank: 100 * theirs[name] for rank, name in enumerate(types, 1) if name in theirs}
    axes.plot(range(1, len(shares) + 1), shares, color=_OURS, marker=".", label="this run")
    axes.plot(list(paper), list(paper.values()), **_PAPER_MARK | {"label": "the paper, same type"})
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.locator_params(axis="x", integer=True)
    return _svg(axes, is_narrow)


def learning_curve(results: Results, is_narrow: bool) -> bytes:
    """Accuracy by the number of training titles, on a scale that holds both a small set and the paper's."""
    axes = _axes("Training titles (log scale)", "Accuracy (%)", is_narrow)
    ours, paper = results.learning_curve, published()["learning_curve"]
    accuracies = [100 * point.accuracy for point in ours]
    axes.plot([point.titles for point in ours], accuracies, color=_OURS, marker=".", label="this run")
    axes.plot(
        [point["titles"] for point in paper], [100 * point["accuracy"] for point in paper], **_PAPER_MARK
    )
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    return _svg(axes, is_narrow)


def thresholds(results: Results, is_narrow: bool) -> bytes:
    """Accuracy and coverage by threshold."""
    axes = _axes("Threshold", "Per cent", is_narrow)
    paper = published()["threshold"]
    for measure, colour in (("accuracy", _OURS), ("coverage", _SECOND)):
        points = {point.threshold: getattr(point, measure) for point in results.thresholds}
        known = {threshold: 100 * value for threshold, value in points.items() if value is not None}
        axes.plot(list(known), list(known.values()), color=colour, marker=".", label=measure)
        mark = _PAPER_MARK | {"color": colour, "markerfacecolor": "white", "label": f"the paper's {measure}"}
        axes.plot([paper["threshold"]], [100 * paper[measure]], **mark)
    axes.set_ylim(0, 104)
    return _svg(axes, is_narrow)
