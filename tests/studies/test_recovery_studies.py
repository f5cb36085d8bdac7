"""The studies of chapter 11."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

from uncoarsen import Bands
from uncoarsen.studies.bands_paper.data import banded, benchmark, exact_rows
from uncoarsen.studies.recovery import scores
from uncoarsen.studies.recovery.benchmarks import recovery_cell
from uncoarsen.studies.recovery.imputation import gini, imputation_cell
from uncoarsen.studies.recovery.limits import limit_cell
from uncoarsen.studies.recovery.ratios import BEST, PAPER, overall_ratios, split_errors
from uncoarsen.studies.recovery.unseen import unseen_study


def test_hidden_values_reach_only_the_scores(monkeypatch):
    data, exact, guesses = benchmark("auto_mpg"), exact_rows("auto_mpg", 0.2, 1, 0), []
    changed = dataclasses.replace(data, y=np.where(exact, data.y, data.bands.bounds(data.codes)[0]))
    monkeypatch.setattr(scores, "mse", lambda truth, guess: guesses.append(guess))
    for table in (data, changed):
        scores.score_models(table, exact, 1)
    assert len(guesses) == 10
    np.testing.assert_array_equal(guesses[:5], guesses[5:])


def test_the_whole_band_holds_every_value_at_full_width():
    rows = pd.DataFrame(recovery_cell(1, "auto_mpg", 0.2, 0)).set_index("model")
    assert rows.loc["whole band", ["coverage", "width"]].tolist() == [1, 1]
    assert rows.loc["BandRecovery", "width"] < 1


def test_a_readers_data_replace_the_tables():
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    own = banded(pd.DataFrame({"x": x}), x + noise / 10, Bands([-np.inf, -1, 1, np.inf]))
    results = unseen_study(1, 1, 1, [0.2], own)
    errors = results.pivot_table("mse", "share", "model")
    assert set(results["dataset"]) == {"own"}
    assert (errors["BandRecovery"] < errors["midpoint"] / 2).tolist() == [True, True]


def test_ratios_of_a_table_worked_by_hand():
    models = [("BandRecovery", "any"), ("extra trees", "any"), ("model 3", "any")]
    errors = {"a": (1, 0.5, 4, 8), "b": (2, 4, 2, 1), "c": (1, 4, 16, 32)}
    results = pd.DataFrame(
        {"dataset": name, "model": model, "reading": reading, "mse": mse}
        for name, found in errors.items()
        for (model, reading), mse in zip([*models, ("model 4", "as_written")], found, strict=True)
    )
    table = overall_ratios(split_errors(results.assign(share=0.2, repeat=0))).set_index("rival")
    found = table.loc[["model 4", PAPER, "extra trees", BEST], ["median", "worst", "wins"]]
    assert found.to_numpy().tolist() == [[1 / 8, 2, 2], [1 / 4, 2, 2], [1 / 2, 2, 2], [2, 2, 1]]


def test_gini_matches_its_definition_and_the_jackknife():
    y = np.random.default_rng(0).lognormal(sigma=0.6, size=400)
    index, variance = gini(y)
    assert index == pytest.approx(np.abs(y - y[:, None]).mean() / (2 * y.mean()))
    left_out = [gini(np.delete(y, i))[0] for i in range(len(y))]
    assert variance == pytest.approx((len(y) - 1) * np.var(left_out), rel=0.05)


def test_draws_recover_the_gini_index_where_midpoints_do_not():
    rows = pd.DataFrame([row for repeat in range(3) for row in imputation_cell(1, repeat)])
    error = rows.query("quantity == 'Gini coefficient'").groupby("method")["error"].mean().abs()
    assert error["pooled draws"] < 0.05 < error["midpoints"]


def test_a_skewed_exact_sample_biases_the_estimates():
    fair, skewed = (limit_cell(1, name, 0)[-1] for name in ("all is well", "modest volunteers"))
    assert skewed["bias"] < fair["bias"] - 0.05
