import pytest

from enelink.corpus.reading import read_annotated
from enelink.errors import EnelinkError


@pytest.fixture
def read(tmp_path):
    def read(text, ann):
        (tmp_path / "a.txt").write_bytes(text.encode())
        (tmp_path / "a.ann").write_bytes(ann.encode())
        return next(read_annotated([tmp_path]))

    return read


def test_links_are_read_and_every_line_is_written_back(read):
    lines = [
        "R1\tNear Arg1:T1 Arg2:T2",
        "T1\tCity 0 1\t堺",
        "T2\tRoad 2 3;4 5\t紀 州",
        "T3\tCity 5 6\t津",
        "N1\tReference T1 Wikipedia:12\t堺市#歴史",
        "N2\tReference T1 Wikidata:Q1\t堺",
        "N3\tReference T2 Wikidata:NULL\t",
        "N4\tReference T3 GeoNames:5\tTsu",
        "A1\tNegated T2",
        "#1\tAnnotatorNotes T1\t要確認 ",
    ]
    annotated = read("堺と紀\n州津", "\r\n".join(lines))
    first, second, _ = annotated.document.mentions
    assert (first.title, first.page_id, first.qid, annotated.sections) == ("堺市", 12, "Q1", {0: "歴史"})
    assert (second.text, second.title) == ("紀\n州", None)
    assert annotated.unanswered == {2}
    assert sorted(annotated.standoff.to_ann().splitlines()) == sorted(lines)


def test_no_link_is_nil_unless_the_file_says_otherwise(read):
    assert read("堺津", "T1\tCity 0 1\t堺\nT2\tCity 1 2\t津\nA1\tUnanswered T2\n").unanswered == {1}


@pytest.mark.parametrize(
    ("text", "written", "start"),
    [("😀\r\n堺", 3, 3), ("😀\r\n堺", 4, 3), ("😀\r\n堺", 2, 3), ("あ\n堺", 3, 2), ("\ufeffあ堺", 2, 1)],
)
def test_offsets_counted_another_way_are_put_right(read, text, written, start):
    [mention] = read(text, f"T1\tCity {written} {written + 1}\t堺\n").document.mentions
    assert (mention.start, mention.end, mention.text) == (start, start + 1, "堺")


@pytest.mark.parametrize(
    ("ann", "message"),
    [
        ("T1\tCity 0 1\t津", "line 1: the span 0-1 holds '堺', not '津'"),
        ("T1\tCity 0 9\t堺", "line 1: .*outside the text"),
        ("T1\tCity 0\t堺", "line 1: a mention is written"),
        ("T1\tCity 0 1\t堺\nT1\tCity 0 1\t堺", "line 2: T1 is already on line 1"),
        ("N1\tReference T5 Wikipedia:1\t堺", "line 1: N1 links T5"),
    ],
)
def test_a_broken_line_is_named(read, ann, message):
    with pytest.raises(EnelinkError, match=f"a.ann, {message}"):
        read("堺へ", ann)
