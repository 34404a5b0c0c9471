"""Scores of predicted mentions against gold ones."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from enelink import data
from enelink.corpus.documents import Document, Mention
from enelink.ene import hierarchy

# A gold span with this label counts neither way, as in IREX.
OPTIONAL = "OPTIONAL"
Report = dict[str, Any]


def share(part: float, whole: float) -> float:
    """A ratio, or 0 if there is nothing to count."""
    return round(part / whole, 4) if whole else 0.0


def f_measure(right: int, predicted: int, gold: int) -> Report:
    """Precision, recall and F, with the counts behind them."""
    scores = {
        "precision": share(right, predicted),
        "recall": share(right, gold),
        "f": share(2 * right, predicted + gold),
    }
    return scores | {"gold": gold, "predicted": predicted}


def calibration_error(answers: Sequence[tuple[float, bool]]) -> float:
    """The mean gap between confidence and accuracy, over ten equal ranges of confidence."""
    gaps: dict[int, float] = defaultdict(float)
    for confidence, right in answers:
        gaps[min(int(confidence * 10), 9)] += confidence - right
    return share(sum(map(abs, gaps.values())), len(answers))


def label_at(label: str | None, level: int | None) -> str:
    """A label as it is reported: raised to a level of the hierarchy, if it has one ancestor there."""
    if label is None or level is None:
        return label or "(no type)"
    ancestors = {hierarchy.at_level(leaf, level) for leaf in hierarchy.leaves_of(label)}
    return ancestors.pop() if len(ancestors) == 1 else label


def _pairs(gold: Iterable[Document], linked: Iterable[Document]) -> list[tuple[Mention, Mention]]:
    documents = zip(gold, linked, strict=True)
    return [pair for one, other in documents for pair in zip(one.mentions, other.mentions, strict=True)]


def given_scores(gold: Sequence[Document], linked: Sequence[Document], level: int | None = None) -> Report:
    """Accuracy on given spans, NIL counted as an answer, and how often the right article was a candidate."""
    pairs = _pairs(gold, linked)
    links = [(want, got) for want, got in pairs if want.title]
    totals, rights = Counter[str](), Counter[str]()
    for want, got in pairs:
        totals[label := label_at(want.type or got.type, level)] += 1
        rights[label] += want.title == got.title
    nil_right = sum(want.title is None and got.title is None for want, got in pairs)
    recalled = sum(
        any(candidate.title == want.title for candidate in got.candidates or ()) for want, got in links
    )
    return {
        "mentions": len(pairs),
        "accuracy": share(rights.total(), len(pairs)),
        "candidate_recall": share(recalled, len(links)),
        "calibration_error": calibration_error(
            [(got.confidence or 0, want.title == got.title) for want, got in pairs]
        ),
        "nil": f_measure(nil_right, sum(got.title is None for _, got in pairs), len(pairs) - len(links)),
        "by_type": {
            label: {"accuracy": share(rights[label], n), "gold": n} for label, n in totals.most_common()
        },
    }


def changes(
    gold: Sequence[Document], before: Sequence[Document], after: Sequence[Document], level: int | None
) -> Report:
    """The given mentions that a second method repairs and breaks."""
    changed: Report = {"repaired": [], "broken": []}
    for (want, old), (_, new) in zip(_pairs(gold, before), _pairs(gold, after), strict=True):
        if (old.title == want.title) != (new.title == want.title):
            change = {"text": new.text, "type": label_at(want.type or new.type, level), "gold": want.title}
            changed["repaired" if new.title == want.title else "broken"].append(
                change | {"before": old.title, "after": new.title}
            )
    return changed


def _reported_as(
    labels: Iterable[str], level: int | None, proper_only: bool
) -> Callable[[Mention], str | None]:
    """The gold label under which a prediction counts. With none, the gold data does not mark its kind."""
    widest_first = sorted(labels, key=lambda label: (-len(hierarchy.leaves_of(label)), label))
    table = {leaf: label for label in widest_first for leaf in hierarchy.leaves_of(label)}
    if all(len(hierarchy.leaves_of(label)) == 1 for label in widest_first):
        table = {leaf: leaf for leaf in hierarchy.CLASSES} | table
    for node in data.lines("common-nouns.txt") if proper_only else ():
        for leaf in hierarchy.leaves_under(node):
            table.pop(leaf, None)
    return lambda mention: label_at(table[mention.type], level) if mention.type in table else None


def end_to_end_scores(
    gold: Sequence[Document], found: Sequence[Document], level: int | None = None, proper_only: bool = False
) -> Report:
    """Precision, recall and F over exact spans: with the right type, and with the right article or NIL.

    Under coarse gold labels, a prediction of a type that none of them takes in counts neither way.
    `proper_only` does the same for the branches of common nouns.
    """
    labels = {mention.type for document in gold for mention in document.mentions if mention.type} - {OPTIONAL}
    label_of = _reported_as(labels, level, proper_only)
    wanted, predicted, right = Counter[str](), Counter[str](), Counter[str]()
    spans_right = links_right = 0
    for document, answer in zip(gold, found, strict=True):
        optional = [mention for mention in document.mentions if mention.type == OPTIONAL]
        spans = {mention[:2]: mention for mention in document.mentions if mention.type != OPTIONAL}
        wanted.update(label_at(mention.type, level) for mention in spans.values())
        for got in answer.mentions:
            label, want = label_of(got), spans.get(got[:2])
            if label is None or (
                not want and any(it.start < got.end and got.start < it.end for it in optional)
            ):
                continue
            if want and (want.type is None or got.type in hierarchy.leaves_of(want.type)):
                label = label_at(want.type, level)
            predicted[label] += 1
            if want:
                spans_right += 1
                links_right += want.title == got.title
                right[label] += label == label_at(want.type, level)
    counts = {"spans": spans_right, "typed": right.total()}
    if any(mention.title for document in gold for mention in document.mentions):
        counts["linked"] = links_right
    by_type = {
        label: f_measure(right[label], predicted[label], wanted[label]) for label in wanted + predicted
    }
    return {name: f_measure(count, predicted.total(), wanted.total()) for name, count in counts.items()} | {
        "by_type": dict(sorted(by_type.items(), key=lambda item: -item[1]["gold"]))
    }
