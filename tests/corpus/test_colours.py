from enelink.corpus.colours import colour


def test_a_branch_shares_its_colour_and_other_labels_are_grey():
    assert colour("City") == colour("地名") != colour("Person")
    assert colour("Movie") != colour("Product_Other")
    assert colour(None) == colour("<b>") != colour("City")
