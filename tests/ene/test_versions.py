import pytest

from enelink import data
from enelink.ene import hierarchy
from enelink.ene.versions import from_version_7, to_version_7
from enelink.errors import EnelinkError


@pytest.mark.parametrize(("version", "leaves"), [(8, 221), (9, 246)])
def test_every_leaf_is_mapped_in_both_directions(version, leaves):
    ids = [row[1] for row in data.rows("ene-versions.tsv") if row[0] == str(version) and row[3]]
    assert len(ids) == leaves
    assert {leaf for id_ in ids for leaf in to_version_7(id_, version)} == set(hierarchy.CLASSES)
    for leaf in hierarchy.CLASSES:
        assert leaf in to_version_7(from_version_7(leaf, version).id, version)


def test_a_name_or_an_id_depends_on_the_version():
    assert to_version_7("Game", None) == ("Game",)
    assert to_version_7("Game", 8) == ("Product_Other",)
    assert (to_version_7("1.6.6.1", 8), to_version_7("1.6.6.1", 9)) == (("Railroad",), ("Road",))
    assert from_version_7("Game", 9) == ("1.8.3.3", "Competition")


def test_a_slip_gets_the_nearest_name_of_its_version():
    with pytest.raises(EnelinkError, match="did you mean 'Racehorse'"):
        to_version_7("Racehors", 9)
