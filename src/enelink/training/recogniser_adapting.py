"""What a knowledge base's own recogniser learns from, and when it is worth keeping."""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from enelink.classify import gazetteer
from enelink.kb.names import NOT_MATCHED
from enelink.linking.mentions.linear import TABLE_SIZE, UNCALIBRATED, LinearRecogniser, LinearWeights
from enelink.text.codes import frozen
from enelink.training import sentences
from enelink.training.recogniser import Example, train
from enelink.training.recogniser_check import check, fit_calibration

# Without a network: passes over the links, and how many sentences all passes may come to.
_MOST_EPOCHS, _MOST_STEPS = 12, 250_000
_CAUTIOUS = np.array(
    [0.5, 0, 0.5], np.float32
)  # The calibration where too few links are held out to fit one.
# Over the network, the links are learned so many sentences at a time, for as long as F gains this much.
# The layer slows linking by a third, so doing no worse is not enough.
_SENTENCES_A_ROUND, _LEAST_GAIN = 8000, 0.005
_CORPUS_EPOCHS = 20
_ORDINARY_BESIDE_CORPUS = 300  # Sentences in each pass over a user's corpus, so that other text is unharmed.


def untrained_weights() -> LinearWeights:
    """A layer that changes nothing."""
    spans, leaves = frozen(np.zeros((2, TABLE_SIZE), np.float32))
    return LinearWeights(spans, leaves, UNCALIBRATED, np.ones(1, np.float32))


def _from_links_alone(recogniser: LinearRecogniser, linked: Sequence[Example]) -> LinearRecogniser:
    """Train on nine tenths of the links, and calibrate on the rest with as many names unknown."""
    held_out, rest = linked[: len(linked) // 10], linked[len(linked) // 10 :]
    weights = train(recogniser, [rest] * min(_MOST_EPOCHS, _MOST_STEPS // max(len(rest), 1)))
    grades = recogniser.lexicon.grades.copy()
    grades[np.random.default_rng(0).random(len(grades)) < (held_out[0].masked if held_out else 0)] = (
        NOT_MATCHED
    )
    masked = recogniser._replace(weights=weights, lexicon=recogniser.lexicon._replace(grades=frozen(grades)))
    calibration = fit_calibration(check(masked, held_out), _CAUTIOUS)
    return recogniser._replace(weights=weights._replace(calibration=calibration))


def _corpus_epochs(corpus: Sequence[Example], japanese: bool) -> Iterator[list[Example]]:
    """The corpus, copies of it with other names, and some ordinary text. Its own conventions come last."""
    ordinary = sentences.check_sentences() if japanese else []
    swapper, sampler = (
        sentences.NameSwapper(corpus, gazetteer.shipped() if japanese else []),
        random.Random(0),
    )
    for _ in range(_CORPUS_EPOCHS):
        beside = sampler.sample(ordinary, min(len(ordinary), _ORDINARY_BESIDE_CORPUS))
        yield [*corpus, *map(swapper.swap, corpus), *beside]
    yield list(corpus)


def adapt(
    recogniser: LinearRecogniser, linked: Sequence[Example], corpus: Sequence[Example]
) -> tuple[LinearWeights | None, int]:
    """The weights to store, or None if the network does best alone, and how many `linked` sentences count."""
    learned = 0
    if not recogniser.base:
        recogniser, learned = _from_links_alone(recogniser, linked), len(linked)
    elif linked:
        ordinary = sentences.check_sentences()
        best = check(recogniser.base, ordinary).f_score
        while more := linked[learned : learned + _SENTENCES_A_ROUND]:
            trial = recogniser._replace(weights=train(recogniser, [more]))
            if (score := check(trial, ordinary).f_score) < best + _LEAST_GAIN:
                break
            recogniser, best, learned = trial, score, learned + len(more)
    if corpus:
        return train(recogniser, _corpus_epochs(corpus, recogniser.language.has_data)), learned
    return (recogniser.weights if learned or not recogniser.base else None), learned
