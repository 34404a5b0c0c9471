import sys

import pytest

import enelink
from enelink import Candidate, Document, EnelinkError, Mention

NAGOYA = Mention(0, 3, "名古屋", "City", "名古屋市", 1234, "Q11751", "https://example.org/", 0.9)
COLUMNS = ["document", *NAGOYA.to_record()]


def test_a_row_for_each_mention():
    documents = [
        Document("名古屋", [NAGOYA], "a"),
        Document(""),
        Document("田中", [Mention(0, 2, "田中", "Person")]),
    ]
    frame = enelink.to_frame(iter(documents))
    assert list(frame) == COLUMNS
    assert frame.iloc[0].to_dict() == {"document": "a"} | NAGOYA.to_record()
    assert frame["document"].tolist() == ["a", 2]
    assert frame["title"].isna().tolist() == [False, True]
    assert frame["page_id"].dtype == "Int64"


def test_no_mentions_still_give_the_columns():
    frame = enelink.to_frame([])
    assert (list(frame), len(frame)) == (COLUMNS, 0)


def test_candidates_and_own_ids_add_columns():
    candidates = (Candidate("名古屋市", "City", 1234, 0.9),)
    frame = enelink.to_frame(Document("名古屋", [NAGOYA._replace(candidates=candidates, id="c-1")]))
    assert frame.loc[0, ["candidates", "id"]].tolist() == [candidates, "c-1"]


def test_missing_pandas_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(EnelinkError, match=r"enelink\[pandas\]"):
        enelink.to_frame([])
