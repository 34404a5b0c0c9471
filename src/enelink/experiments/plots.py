"""The report's plots, as SVG."""

import io
from collections.abc import Mapping
from typing import Any

from enelink.errors import import_extra
from enelink.experiments.results import Results, published

_OURS, _SECOND, _PAPER = "#1f6fb2", "#5a9a3c", "#c8551b"
_PAPER_MARK = {"color": _PAPER, "marker": "D", "markersize": 6, "linestyle": "none", "label": "the paper"}


def check_installed() -> None:
    """Say how to install matplotlib, if it is missing."""
    import_extra("matplotlib", "plots")


def _axes(x_label: str, y_label: str) -> Any:
    axes = import_extra("matplotlib.figure", "plots").Figure((8, 3), layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e4e4e4")
    return axes


def _svg(axes: Any) -> bytes:
    axes.legend(frameon=False, ncols=4, loc="lower right", bbox_to_anchor=(1, 1))
    drawn = io.BytesIO()
    # With a fixed salt and no date, the same results give the same bytes.
    with import_extra("matplotlib", "plots").rc_context({"svg.hashsalt": "enelink"}):
        axes.figure.savefig(drawn, format="svg", metadata={"Date": None})
    return drawn.getvalue()


def bars(ours: Mapping[str, float], paper: Mapping[str, float], x_label: str, y_label: str) -> bytes:
    """Fractions by name as bars of per cent, with the paper's where it gives one."""
    axes = _axes(x_label, y_label)
    axes.bar(list(ours), [100 * value for value in ours.values()], color=_OURS, width=0.7, label="this run")
    shared = [name for name in ours if name in paper]
    axes.plot(shared, [100 * paper[name] for name in shared], markeredgecolor="white", **_PAPER_MARK)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.tick_params(axis="x", labelsize=8.5, length=0)
    axes.margins(x=0.01)
    return _svg(axes)


def ranks(results: Results) -> bytes:
    """The share of the labelled titles that each type has, by its rank."""
    axes = _axes("Rank of the type", "Share of titles (%)")
    shares = [100 * titles / results.labelled.titles for titles in results.labelled.types.values()]
    paper = [100 * share for share in published()["type_shares"].values()]
    axes.plot(range(1, len(shares) + 1), shares, color=_OURS, marker=".", label="this run")
    axes.plot(range(1, len(paper) + 1), paper, **_PAPER_MARK)
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.locator_params(axis="x", integer=True)
    return _svg(axes)


def learning_curve(results: Results) -> bytes:
    """Accuracy by the number of training titles, on a scale that holds both a small set and the paper's."""
    axes = _axes("Training titles (log scale)", "Accuracy (%)")
    ours, paper = results.learning_curve, published()["learning_curve"]
    accuracies = [100 * point.accuracy for point in ours]
    axes.plot([point.titles for point in ours], accuracies, color=_OURS, marker=".", label="this run")
    axes.plot(
        [point["titles"] for point in paper], [100 * point["accuracy"] for point in paper], **_PAPER_MARK
    )
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    return _svg(axes)


def thresholds(results: Results) -> bytes:
    """Accuracy and coverage by threshold."""
    axes = _axes("Threshold", "Per cent")
    paper = published()["threshold"]
    for measure, colour in (("accuracy", _OURS), ("coverage", _SECOND)):
        points = {point.threshold: getattr(point, measure) for point in results.thresholds}
        known = {threshold: 100 * value for threshold, value in points.items() if value is not None}
        axes.plot(list(known), list(known.values()), color=colour, marker=".", label=measure)
        mark = _PAPER_MARK | {"color": colour, "markerfacecolor": "white", "label": f"the paper's {measure}"}
        axes.plot([paper["threshold"]], [100 * paper[measure]], **mark)
    axes.set_ylim(0, 104)
    return _svg(axes)
