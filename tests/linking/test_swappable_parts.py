"""The ranker's weights go by name, and the linker takes any recogniser."""

import numpy as np
import pytest

from enelink import Document, EnelinkError, Mention, load
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES
from enelink.linking.groups import GROUPS, LOCATION
from enelink.linking.mentions.recogniser import Recognised
from enelink.linking.ranking import model


def named(arrays, names):
    return arrays | {"features": np.frombuffer(" ".join(names).encode(), np.uint8)}


def test_weights_follow_their_names():
    stored = model.to_arrays(model.shipped())
    names, weights = stored["features"].tobytes().decode().split(), model.from_arrays(stored)
    # As if the program had gained a first feature, and put the others in another order.
    older = stored | {name: stored[name][:0:-1] for name in ("linear", "into_hidden", "no_article")}
    loaded = model.from_arrays(named(older, names[:0:-1]))
    assert loaded.linear.tolist() == [0, *weights.linear[1:]] != weights.linear.tolist()
    assert np.array_equal(loaded.into_hidden[1:], weights.into_hidden[1:])


def test_a_weight_for_an_unknown_feature_is_refused():
    stored = model.to_arrays(model.shipped())
    names = stored["features"].tobytes().decode().split()
    with pytest.raises(EnelinkError, match="phase_of_moon"):
        model.from_arrays(named(stored, ["phase_of_moon", *names[1:]]))


class EveryWordIsALake:
    def find(self, batch):
        starts = [batch.text.index(word) for word in batch.text.split()]
        return self.classify(batch, np.array([(at, at + 3) for at in starts]))

    def classify(self, batch, offsets):
        groups = np.zeros((len(offsets), GROUPS + 1), np.float32)
        leaves = np.zeros((len(offsets), len(CLASSES)), np.float32)
        groups[:, LOCATION] = leaves[:, CLASS_INDEX["Lake"]] = 1
        return Recognised(offsets, np.ones(len(offsets), np.float32), groups, leaves, np.unique(offsets))


def test_another_recogniser_gets_links_and_leaves(kb_path):
    kb = load(kb_path)
    kb._methods._linker.recogniser = EveryWordIsALake()
    given = Document("ドイツ ほげら", [Mention(0, 3, ""), Mention(4, 7, "")])
    for linked in (kb.link(given.text), kb.link(given, given=True)):
        assert [(m.type, m.title) for m in linked.mentions] == [("Country", "ドイツ"), ("Lake", None)]
