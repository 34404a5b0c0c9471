"""The results as one HTML page, each experiment beside the paper's figures."""

from collections.abc import Mapping
from functools import partial
from statistics import median

from enelink.classify.paper_features import GROUPS
from enelink.ene.hierarchy import CONCEPT, IGNORED
from enelink.experiments import plots
from enelink.experiments.page import Section, document, figure, folded, long_table, paragraph, table
from enelink.experiments.results import THRESHOLD, Results, published
from enelink.experiments.scores import interval

_PAPER = published()
_FAMILIES = {"T": "title", "C": "content", "M": "metadata"}
_OTHER_SETS = {"earlier": "earlier work's: T1, C17, C18, M19, M21", "new": "those that the paper added"}


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.2%}"


def _points(difference: float | None) -> str:
    return "–" if difference is None else f"{100 * difference:.2f}".replace("-", "−")


def _score(score: float | None) -> str:
    return "–" if score is None else f"{score:.3f}"


def _described(group: str, results: Results) -> str:
    return GROUPS[group] + (f" ({plots.NO_DATA})" if group in results.empty_groups else "")


def _measured(by_group: Mapping[str, float], results: Results) -> dict[str, float | None]:
    """A run with a feature that has no values says nothing about that feature."""
    return {group: None if group in results.empty_groups else value for group, value in by_group.items()}


def headline(results: Results) -> list[tuple[str, str, str]]:
    """The main measures, each with this run's figure and the paper's."""
    labelled, confident, theirs = results.labelled, results.at_threshold, _PAPER["threshold"]
    return [
        ("Labelled titles", f"{labelled.titles:,}", f"{_PAPER['titles']:,}"),
        ("Types among them", f"{len(labelled.types)}", f"{_PAPER['types']}"),
        ("Test titles", f"{labelled.test:,}", f"{_PAPER['test_titles']:,}"),
        ("Accuracy, all features", _percent(results.all_features), _percent(_PAPER["all_features"])),
        ("Accuracy, selected features", _percent(results.best_features), _percent(_PAPER["best_features"])),
        (f"Accuracy at threshold {THRESHOLD}", _percent(confident.accuracy), _percent(theirs["accuracy"])),
        (f"Coverage at threshold {THRESHOLD}", _percent(confident.coverage), _percent(theirs["coverage"])),
        ("Dictionary entries", f"{results.dictionary.entries:,}", f"{_PAPER['dictionary']['entries']:,}"),
    ]


def _opening(results: Results) -> list[str]:
    low, high = interval(results.best_features, results.labelled.test)
    return [
        paragraph(
            "The method of Higashinaka and others, “Creating an Extended Named Entity Dictionary from "
            f"Wikipedia” (2012), run on {', '.join(results.dumps)} with the labels of "
            f"{', '.join(results.labels)}. The paper had other titles, labels and analysers, so its "
            "figures are a point of reference, not a like-for-like comparison."
        ),
        table(["Measure", "This run", "The paper"], headline(results)),
        paragraph(
            f"With {results.labelled.test:,} test titles (drawn with seed {results.seed}), the accuracy of "
            f"the selected features has a 95% interval of {low:.1%} to {high:.1%}, and one title is worth "
            f"{_points(1 / results.labelled.test)} points. A dash is a figure that is undefined, or one "
            "of the paper's that is not quoted here."
        ),
    ]


def _labelled(results: Results) -> Section:
    labelled = results.labelled
    dropped = "; ".join(f"{count:,} {reason}" for reason, count in labelled.dropped.items()) or "none"
    text = (
        f"{labelled.titles:,} of {labelled.read:,} labels became titles to train and test on. Dropped: "
        f"{dropped}. The median number of titles for a type is {median(labelled.types.values()):g}; "
        f"in the paper it is about {_PAPER['median_titles']}."
    )
    if labelled.types.keys() & {CONCEPT, IGNORED}:
        text += " Concept and Ignored, which the paper did not have, count as types here."
    rows = [
        (
            f"{rank}",
            name,
            f"{count:,}",
            _percent(count / labelled.titles),
            _percent(_PAPER["type_shares"].get(name)),
        )
        for rank, (name, count) in enumerate(labelled.types.items(), 1)
    ]
    plot = figure(partial(plots.ranks, results), "Share of the labelled titles by the rank of their type")
    listed = long_table(["Rank", "Type", "Titles", "Share", "The paper"], rows, words=[1])
    return Section("The labelled titles", [paragraph(text), plot, listed])


def _with_t1(results: Results) -> Section:
    ours, theirs = _measured(results.with_t1, results), _PAPER["with_t1"]
    text = "The accuracy with the title's words (T1) and one more feature."
    if results.empty_groups:
        text += f" No labelled title has any value for {', '.join(results.empty_groups)}."
    rows = [
        (group, _described(group, results), _percent(ours[group]), _percent(theirs[group])) for group in ours
    ]
    draw = partial(plots.bars, ours, theirs, ("Feature added to T1", "Accuracy (%)"))
    plot = figure(draw, "Accuracy of each feature")
    listed = table(["Id", "Feature", "Accuracy", "The paper"], rows, words=[0, 1])
    return Section("Each feature with T1", [paragraph(text), plot, listed])


def _selection(results: Results) -> Section:
    text = (
        "Each round removes the feature whose removal helps most, until none helps. The rounds are judged "
        f"on {results.labelled.validation:,} of the training titles, so the test titles play no part in "
        "the choice. The experiments that follow use the features that are left."
    )
    rounds = [
        (
            f"{number}",
            f"{step.removed}: {GROUPS[step.removed]}" if step.removed else "none",
            _percent(step.accuracy),
        )
        for number, step in enumerate(results.selection)
    ]
    runs = [
        ("This run", results.removed, results.all_features, results.best_features),
        ("The paper", _PAPER["removed"], _PAPER["all_features"], _PAPER["best_features"]),
    ]
    outcome = [(who, ", ".join(gone) or "none", *map(_percent, scores)) for who, gone, *scores in runs]
    return Section(
        "Backward selection",
        [
            paragraph(text),
            table(["Round", "Removed", "Validation accuracy"], rounds, words=[1]),
            table(["Result", "Removed", "Test accuracy before", "After"], outcome, words=[0, 1]),
        ],
    )


def _leave_one_out(results: Results) -> Section:
    ranked = dict(sorted(results.leave_one_out.items(), key=lambda pair: pair[1]))
    drops = _measured({group: results.best_features - left for group, left in ranked.items()}, results)
    text = (
        f"The points lost from {_percent(results.best_features)} when one selected feature is left out. "
        "A negative drop means that the test titles did better without it."
    )
    rows = [
        (
            group,
            _described(group, results),
            _percent(left),
            _points(drops[group]),
            _points(_PAPER["drops"].get(group)),
        )
        for group, left in _measured(ranked, results).items()
    ]
    draw = partial(plots.bars, drops, _PAPER["drops"], ("Feature left out", "Drop (points)"))
    plot = figure(draw, "Drop in accuracy")
    listed = table(["Id", "Feature", "Accuracy without", "Drop", "The paper's drop"], rows, words=[0, 1])
    return Section("Leaving one feature out", [paragraph(text), plot, folded("The figures", listed)])


def _families(results: Results) -> Section:
    ours, theirs = results.families, _PAPER["families"]
    rows = [
        (
            name,
            _OTHER_SETS.get(name) or ", ".join(_FAMILIES[letter] for letter in name.split("+")),
            _percent(accuracy),
            _percent(theirs[name]),
        )
        for name, accuracy in ours.items()
    ]
    listed = table(["Set", "Features", "Accuracy", "The paper"], rows, words=[0, 1])
    return Section("Families of features", [paragraph("T1 is in every set."), listed])


def _by_type(results: Results) -> Section:
    scores = results.by_type
    macro = sum(score.f for score in scores) / len(scores)
    text = f"The mean F over the {len(scores)} types that a test title has or was given is {macro:.3f}."
    rows = [
        (
            score.type,
            f"{score.titles:,}",
            *map(_score, (score.precision, score.recall, score.f, _PAPER["f"].get(score.type))),
        )
        for score in scores
    ]
    listed = long_table(["Type", "Test titles", "Precision", "Recall", "F", "The paper's F"], rows)
    return Section("Precision, recall and F by type", [paragraph(text), listed])


def _confusions(results: Results) -> Section:
    errors = sum(pair.titles for pair in results.confusions)
    text = f"Wrong answers: {errors:,} of {results.labelled.test:,}."
    rows = [
        (pair.gold, pair.given, f"{pair.titles:,}", "、".join(pair.examples)) for pair in results.confusions
    ]
    listed = [long_table(["Label", "Answer", "Titles", "Examples"], rows, words=[0, 1, 3])] if rows else []
    return Section("The most confused types", [paragraph(text), *listed])


def _learning_curve(results: Results) -> Section:
    theirs = {point["titles"]: point["accuracy"] for point in _PAPER["learning_curve"]}
    ours = {point.titles: point.accuracy for point in results.learning_curve}
    rows = [
        (f"{size:,}", _percent(ours.get(size)), _percent(theirs.get(size))) for size in sorted(ours | theirs)
    ]
    plot = figure(partial(plots.learning_curve, results), "Accuracy by the number of training titles")
    listed = table(["Training titles", "Accuracy", "The paper"], rows, words=[])
    text = "The same test titles, with more and more of the training titles."
    return Section("Learning curve", [paragraph(text), plot, folded("The figures", listed)])


def _thresholds(results: Results) -> Section:
    text = (
        "Coverage is the share of the test titles whose confidence reaches the threshold, "
        "and accuracy is measured on those."
    )
    rows = [
        (f"{at.threshold:.2f}", _percent(at.accuracy), _percent(at.coverage)) for at in results.thresholds
    ]
    plot = figure(partial(plots.thresholds, results), "Accuracy and coverage by threshold")
    listed = table(["Threshold", "Accuracy", "Coverage"], rows, words=[])
    return Section(
        "Accuracy and coverage by threshold", [paragraph(text), plot, folded("The figures", listed)]
    )


def _dictionary(results: Results) -> Section:
    ours, theirs = results.dictionary, _PAPER["dictionary"]
    text = (
        f"The classifier is trained on all the labelled titles, which keep their labels. "
        f"Then {ours.entries:,} of the dump's {ours.titles:,} titles have "
        f"an ENE type with a confidence of at least {THRESHOLD}, in {len(ours.types)} types. "
        f"The paper has {theirs['entries']:,} of {theirs['titles']:,}, in {theirs['types']} types."
    )
    rows = [(name, f"{count:,}", _percent(count / ours.entries)) for name, count in ours.types.items()]
    listed = [long_table(["Type", "Entries", "Share"], rows)] if rows else []
    return Section("The dictionary", [paragraph(text), *listed])


_SECTIONS = (
    _labelled,
    _with_t1,
    _families,
    _selection,
    _leave_one_out,
    _by_type,
    _confusions,
    _learning_curve,
    _thresholds,
    _dictionary,
)


def to_html(results: Results) -> str:
    """A page that needs no other file and no network. It takes matplotlib, from the `plots` extra."""
    sections = [section(results) for section in _SECTIONS]
    return document("Typing Wikipedia's titles: the experiments", _opening(results), sections)
