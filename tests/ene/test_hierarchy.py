import pytest

from enelink import EnelinkError
from enelink.ene import hierarchy


def test_the_size_of_version_7():
    assert (len(hierarchy.PARENT), len(hierarchy.LEAVES)) == (243, 200)
    assert [len(hierarchy.leaves_under(top)) for top in ("Name", "Time_Top", "Numex")] == [154, 12, 34]


@pytest.mark.parametrize("label", ["Corporation", "corporation", "法人名", " ＣＯＲＰＯＲＡＴＩＯＮ "])
def test_a_label_in_any_spelling(label):
    assert hierarchy.leaves_of(label) == ("Corporation_Other", "Company", "Company_Group")


def test_irex_places_take_in_facilities():
    assert "Station" in hierarchy.leaves_of("LOCATION")
    assert "Station" not in hierarchy.leaves_of("Location")


def test_levels():
    assert [hierarchy.at_level("City", level) for level in (1, 2, 3, 9)] == [
        "Name",
        "Location",
        "GPE",
        "City",
    ]


def test_an_unknown_label_suggests_the_nearest():
    with pytest.raises(EnelinkError, match="unknown type 'Citty'; did you mean 'City'"):
        hierarchy.leaves_of("Citty")
