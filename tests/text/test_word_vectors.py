import numpy as np

from enelink.text.keys import name_key
from enelink.text.word_vectors import NO_VECTOR, vector_rows, word_vectors


def rows_of(*words):
    return vector_rows(word_vectors(), np.array([name_key(word) for word in words]))


def test_words_of_one_topic_are_nearer_than_words_of_two():
    pitcher, batter, court = word_vectors().vectors[rows_of("投手", "打者", "裁判所")].astype(float)
    assert pitcher @ batter > 2 * abs(pitcher @ court)


def test_width_does_not_matter_and_a_non_word_has_no_vector():
    assert rows_of("ﾄﾞｲﾂ", "ｑｚｘｊゑゐ").tolist() == [rows_of("ドイツ")[0], NO_VECTOR]
