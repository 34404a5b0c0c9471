"""Fit the model of whether a common noun of the lexicon has its entry's sense, on model-labelled matches.

python train/common_nouns.py ../shared/data
"""

import sys
from pathlib import Path

import numpy as np
from labelled import read_labels, texts_of
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from enelink.classify import gazetteer
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES
from enelink.linking.candidates.variants import bare
from enelink.linking.mentions import analysis
from enelink.linking.mentions.common_nouns import WEIGHTS, sense_features
from enelink.text.codes import folding_table, frozen
from enelink.text.keys import name_key
from enelink.text.language import language
from enelink.text.word_vectors import NO_VECTOR, vector_rows, word_vectors

_LEAF_SCALE = 0.15  # A leaf's own bias rests on few labels, so it is held closer to 0 than the other weights.


def _centres() -> np.ndarray:
    """The direction of each leaf's entries in the gazetteer."""
    table, entries = word_vectors(), gazetteer.shipped()
    rows = vector_rows(table, np.array([name_key(bare(entry.title)) for entry in entries]))
    leaves = np.array([CLASS_INDEX[entry.type] for entry in entries])[rows != NO_VECTOR]
    centres = np.zeros((len(CLASSES), table.vectors.shape[1]), np.float32)
    np.add.at(centres, leaves, table.vectors[rows[rows != NO_VECTOR]])
    length = np.linalg.norm(table.vectors, axis=1).mean()
    return frozen(
        (centres / (np.linalg.norm(centres, axis=1, keepdims=True) + 1) / length).astype(np.float32)
    )


def main(data: Path) -> None:
    labels, centres, folding = read_labels("common-nouns"), _centres(), folding_table()
    spans = np.array([(int(row["start"]), int(row["end"])) for row in labels])
    texts = [texts_of(data / row["file"])[int(row["line"]) - 1] for row in labels]
    lows = np.maximum(spans[:, 0] - 60, 0)
    batch = analysis.join([text[low : low + 140] for text, low in zip(texts, lows, strict=True)])
    offsets = spans + (batch.starts[:-1] - lows)[:, None]
    tokens = analysis.tokenize(batch, language("ja"), folding, np.unique(offsets))
    leaves = np.array([CLASS_INDEX[row["type"]] for row in labels])
    nouns = np.column_stack([tokens.bounds.searchsorted(offsets), leaves])
    features = sense_features(word_vectors(), centres, folding, batch.codes, tokens, nouns)
    inputs = np.hstack([features, _LEAF_SCALE * np.eye(len(CLASSES))[leaves]])
    right, words = [row["right"] == "1" for row in labels], [batch.text[start:end] for start, end in offsets]
    model = LogisticRegression(C=10, max_iter=1000)
    unseen = cross_val_predict(model, inputs, right, groups=words, cv=GroupKFold(), method="predict_proba")[
        :, 1
    ]
    sure = np.mean(right, where=unseen >= 0.9)
    print(f"{np.mean(right):.3f} are right. On unseen words: {sure:.3f} of those at 0.9 or more,", end=" ")
    print(f"and an AUC of {roc_auc_score(right, unseen):.3f}")
    weights, biases = np.split(model.fit(inputs, right).coef_[0].astype(np.float32), [features.shape[1]])
    biases = (_LEAF_SCALE * biases + model.intercept_).astype(np.float32)
    np.savez(WEIGHTS, leaves=np.array(CLASSES), centres=centres, biases=biases, weights=weights)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
