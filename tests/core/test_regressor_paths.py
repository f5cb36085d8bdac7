"""The `regressor` parameter of the chapters."""

import pytest

from uncoarsen.core.estimators import from_import_path


def test_settings_reach_the_regressor():
    text = " sklearn.neural_network.MLPRegressor (hidden_layer_sizes=(8, 4), alpha=1e-3,\n"
    found = from_import_path(text + " solver='sgd', shuffle=False) ").get_params()
    wanted = {"hidden_layer_sizes": (8, 4), "alpha": 0.001, "solver": "sgd", "shuffle": False}
    assert wanted.items() <= found.items()
    assert from_import_path("sklearn.linear_model:Ridge()").alpha == 1


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("(10)", "needs a name"),
        ("(solver=svd)", "text in quotes"),
        ("(alpha=10", "cannot be read"),
        ("(alpha=abs(-1))", "cannot be read"),
        ("(alpha=1).get_params()", "cannot be read"),
        ("(alfa=10)", "needs other settings.*alfa"),
    ],
)
def test_anything_but_named_literals_is_refused(settings, words):
    with pytest.raises(ValueError, match=words):
        from_import_path(f"sklearn.linear_model.Ridge{settings}")
