"""The paper's classifier: one binary logistic regression for each type, by LIBLINEAR."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse, special

from enelink.classify.linear import Floats, LinearModel, Vocabulary
from enelink.ene.hierarchy import CLASSES

# The score of a class that no example has, and of the only class that any has.
_CERTAIN = 30.0


def fit_classes(encoded: sparse.csr_array, labels: NDArray[np.integer], classes: Sequence[int]) -> Floats:
    """The weights of some classes against the rest: a row for each feature, then one for the bias."""
    from sklearn.linear_model import LogisticRegression  # The default method does without this slow import.

    examples = encoded.astype(np.float64)
    weights = np.zeros((examples.shape[1] + 1, len(classes)), np.float32)
    for column, number in enumerate(classes):
        positive = labels == number
        if positive.all() or not positive.any():
            weights[-1, column] = _CERTAIN if positive.any() else -_CERTAIN
        elif not examples.shape[1]:
            weights[-1, column] = special.logit(positive.mean())
        else:
            fitted = LogisticRegression(solver="liblinear", random_state=0).fit(examples, positive)
            weights[:, column] = np.append(fitted.coef_[0], fitted.intercept_)
    return weights


def train(features: pa.Table, labels: NDArray[np.integer]) -> LinearModel:
    """Learn from all the table's groups. Labels are places in `CLASSES`."""
    vocabulary = Vocabulary.of(features)
    encoded = vocabulary.encode(features, balanced=False)
    return LinearModel(vocabulary, fit_classes(encoded, labels, range(len(CLASSES))))


def probabilities(model: LinearModel, encoded: sparse.csr_array) -> Floats:
    return np.asarray(special.expit(model.scores(encoded)))


def predict(model: LinearModel, features: pa.Table) -> Floats:
    """Pages by classes: each regression's own probability, so a row need not add up to 1."""
    return probabilities(model, model.vocabulary.encode(features, balanced=False))
