"""A build's report in words, for `build` and `info`."""

from collections.abc import Iterator, Mapping
from typing import Any

from enelink.classify.threshold import DEFAULT_THRESHOLD


def _percent(share: float | None) -> str:
    return "none" if share is None else f"{share:.1%}"


def _type_lines(types: Mapping[str, Any]) -> Iterator[str]:
    if "reweighted" not in types:
        yield f"types: not measured, as only {types['pages']} pages of the gazetteer could be held out"
        return
    scores = {name: _percent(share) for name, share in types["reweighted"].items()}
    yield (
        f"types: {scores['accuracy']} right on {types['pages']:,} held-out pages of the gazetteer, "
        f"worth {types['effective_pages']:,} once "
        f"reweighted to resemble the other articles ({_percent(types['unweighted']['accuracy'])} before); "
        f"at {DEFAULT_THRESHOLD}, {scores['precision']} right with {scores['coverage']} covered"
    )
    yield (
        "  biased up, since these pages are famous and the rules know some by name; "
        "and down, since each has one model-made label, which may be of a namesake"
    )


def _link_lines(links: Mapping[str, Any]) -> Iterator[str]:
    if "default" not in links:
        yield f"links: not measured, as only {links['links']} links could be held out"
        return
    default, baseline = links["default"], links["dictionary"]
    yield (
        f"links: {_percent(default['accuracy'])} right on {links['links']:,} links of {links['articles']:,} "
        f"held-out articles (dictionary method: {_percent(baseline['accuracy'])}); "
        f"{_percent(default['other_text_accuracy'])} on the {links['other_text_links']:,} whose text is not "
        f"the title (dictionary method: {_percent(baseline['other_text_accuracy'])})"
    )
    yield "  biased up, since the spans are given, each has an article, and editors mostly link by the title"


def _rule_lines(rules: Mapping[str, Any]) -> Iterator[str]:
    share = rules["without_a_rule"] / (rules["articles"] or 1)
    yield f"rules: no rule covers {_percent(share)} of the {rules['articles']:,} articles"
    yield "  biased down, since one weak rule counts as cover"
    if rules["infoboxes"]:
        yield "commonest infoboxes without a rule: " + ", ".join(
            f"{name} ({n:,})" for name, n in rules["infoboxes"]
        )


def report_lines(report: Mapping[str, Any]) -> Iterator[str]:
    """A manifest's `report` in words. Without the gazetteer and the rules, it has only `links`."""
    for part, lines in (("types", _type_lines), ("links", _link_lines), ("rules", _rule_lines)):
        if part in report:
            yield from lines(report[part])
