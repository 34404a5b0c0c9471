"""Adapting the shipped ranker to a knowledge base's own links."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from enelink.kb.catalogue import Catalogue
from enelink.linking.linker import Linker
from enelink.linking.ranking import model
from enelink.linking.ranking.model import RankerWeights
from enelink.training import linked_sentences, lone_names
from enelink.training.ranker_examples import Conditions, Lesson, LinkedPassage, choices_of
from enelink.training.ranker_fitting import Choices, Quality, Schedule, fit, joined, quality

LEAST_LINKS = 3000  # Fewer can neither improve the shipped ranker nor show that they have.
_SCHEDULE = Schedule(epochs=4, rate=0.002, decay=0.5)
_HELD_OUT = 10  # One page in so many.
_FROM_EACH_TEMPLATE, _LONE_NAMES = 20, 2000

# Nearly every link leads to an article, so NIL is learned by taking articles away. In news, far more of the
# names that a recogniser finds have none than of those that someone chose to mark.
GIVEN_LINKS = Conditions(given=True, hinted=0.3, withheld=0.02, plain_kept=0.25)
RAW_LINKS = Conditions(withheld=0.3, plain_kept=0.5)
GIVEN_SENTENCES = Conditions(given=True, hinted=0.6, withheld=0.02, misread=0.1)
RAW_SENTENCES = Conditions(withheld=0.05, misread=0.15)


class Adaptation(NamedTuple):
    """The adapted weights, if they are kept, and how the shipped and the adapted ones did on each check."""

    weights: RankerWeights | None
    checks: dict[str, tuple[Quality, Quality]]


def _link_lessons(passages: Sequence[LinkedPassage], seed: int = 0) -> list[Lesson]:
    return [Lesson(passages, GIVEN_LINKS, seed), Lesson(passages[::4], RAW_LINKS, seed + 1)]


def link_choices(linker: Linker, passages: Sequence[LinkedPassage], seed: int = 0) -> list[Choices]:
    """Choices from a dump's passages: all as given spans, and a quarter as raw text too."""
    return [choices for lesson in _link_lessons(passages, seed) for choices in choices_of(linker, *lesson)]


def sentence_choices(linker: Linker, passages: Sequence[LinkedPassage], seed: int = 0) -> list[Choices]:
    """Choices from passages in which every name is marked, as raw text and as given spans."""
    return choices_of(linker, passages, RAW_SENTENCES, seed) + choices_of(
        linker, passages, GIVEN_SENTENCES, seed + 1
    )


def name_choices(linker: Linker, count: int, seed: int = 0, invented_links: bool = False) -> list[Choices]:
    """Choices from some of the knowledge base's own names, as a table's cells or a search query has them."""
    catalogue = Catalogue(linker.arrays, None)
    given = GIVEN_SENTENCES._replace(invented_links=invented_links)
    raw = RAW_SENTENCES._replace(invented_links=invented_links)
    kinds = (
        (lone_names.whole_names, given),
        (lone_names.whole_names, raw._replace(all_found=True)),
        (lone_names.aliases, given),
        (lone_names.aliases, raw),
        (lone_names.short_names, given._replace(hinted=1.0, levels=(1, 3, 3))),
        (lone_names.placed_names, given),
        (lone_names.placed_names, raw),
        (lone_names.everyday_phrases, raw._replace(all_found=True)),
        (lone_names.described_names, given),
        (lone_names.described_names, raw),
        (lone_names.usual_senses, raw._replace(all_found=True)),
    )
    return [
        choices
        for own_seed, (lines, conditions) in enumerate(kinds, seed)
        for passages in [linked_sentences.passages_of(lines(catalogue, count, own_seed), catalogue)]
        for choices in choices_of(
            linker, [p._replace(complete=False) for p in passages], conditions, own_seed
        )
    ]


def adapt(
    linker: Linker,
    passages: Sequence[LinkedPassage],
    choose: Callable[[list[Lesson]], list[list[Choices]]] | None = None,
) -> Adaptation:
    """Go on from the shipped weights. Keep the result if it does better on held-out pages, and no worse on
    ordinary text, which is unlike Wikipedia's and which the shipped sentences stand for.

    `choose` gives the `choices_of` several lessons, where that is done elsewhere than in this process.
    """
    if sum(len(passage.links) for passage in passages) < LEAST_LINKS:
        return Adaptation(None, {})
    held_out = [
        (passage.page if passage.page >= 0 else at) % _HELD_OUT == 0 for at, passage in enumerate(passages)
    ]
    parts = [
        [p for p, held in zip(passages, held_out, strict=True) if held == wanted] for wanted in (False, True)
    ]
    check = Lesson(parts[1], Conditions(given=True, withheld=GIVEN_LINKS.withheld))
    lessons = [*_link_lessons(parts[0]), check]
    taught = choose(lessons) if choose else [choices_of(linker, *lesson) for lesson in lessons]
    checks = {"held_out_links": taught.pop()}
    choices = [batch for batches in taught for batch in batches]
    taught.clear()
    if linker.language.has_data:
        catalogue = Catalogue(linker.arrays, None)
        lines = [*linked_sentences.written() * 2, *linked_sentences.generated(_FROM_EACH_TEMPLATE)]
        choices += sentence_choices(linker, linked_sentences.passages_of(lines, catalogue))
        choices += name_choices(linker, _LONE_NAMES)
        ordinary = linked_sentences.passages_of(linked_sentences.ordinary_check(), catalogue)
        checks["ordinary_text"] = choices_of(linker, ordinary, Conditions())
    if not choices:
        return Adaptation(None, {})
    training = joined(choices)
    choices.clear()
    weights = fit(training, _SCHEDULE, model.shipped())
    scores = {name: (quality(model.shipped(), own), quality(weights, own)) for name, own in checks.items()}
    before, after = scores["held_out_links"]
    no_worse = all(adapted.accuracy >= shipped.accuracy for shipped, adapted in scores.values())
    return Adaptation(weights if no_worse and after.loss < before.loss else None, scores)
