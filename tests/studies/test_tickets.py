"""The scoring of cross-tables estimated from margins."""

import numpy as np
import pytest

from uncoarsen.datasets.examples import example
from uncoarsen.studies.field import tickets


def test_the_error_index_counts_a_misplaced_person_once():
    assert tickets.error_index([[45, 5], [0, 50]], [[50, 0], [0, 50]]) == 5


def test_goodman_is_exact_without_noise():
    x, rates = np.array([[10.0, 30], [25, 5], [8, 8]]), np.array([[0.9, 0.1], [0.3, 0.7]])
    np.testing.assert_allclose(tickets.goodman(x, x @ rates), [[43], [43]] * rates)


def test_every_true_table_has_its_units_margins():
    cases = [tickets.load_case("", "", "", "", ""), *tickets._counties(), *tickets._borrowers()]
    assert len(cases) == 1 + 8 + 15
    for case in cases:
        np.testing.assert_array_equal(case.truth.sum(axis=1), case.rows.sum())
        np.testing.assert_array_equal(case.truth.sum(axis=0), case.columns.sum())


def test_a_readers_file_has_the_margins_and_no_truth(tmp_path):
    example("north_carolina").to_csv(path := tmp_path / "own.csv", index=False)
    own = tickets.load_case("NZ_2017", "", str(path), "white,black,natam", "dem,rep,non")
    np.testing.assert_array_equal(own.rows, tickets.load_case("", "", "", "", "").rows)
    assert own.truth.shape == (3, 3) and own.truth.isna().all(axis=None)
    with pytest.raises(ValueError, match="Give its path as data"):
        tickets.load_case("NZ_2017", "", "", "white", "dem")
