"""The studies of chapters 1 to 6."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import ExtraTreeRegressor

from uncoarsen.bands.baselines import BandMeanRegressor, MidpointRegressor
from uncoarsen.bands.metrics import coverage, mse, width
from uncoarsen.bands.paper.latent import LatentDensityRegressor
from uncoarsen.figures.band_tables import printed_beside_ours
from uncoarsen.studies.bands_paper import comparisons as compare
from uncoarsen.studies.bands_paper import data as band_data
from uncoarsen.studies.bands_paper import scores as band_scores
from uncoarsen.studies.bands_paper import toy, toy_draw, toy_intervals
from uncoarsen.studies.bands_paper.benchmarks import LARGE, benchmark_cell, describe_benchmarks
from uncoarsen.studies.bands_paper.salary import salary_cell


def test_the_benchmarks_are_those_of_table_5():
    table = describe_benchmarks()
    for name in ("rows", "scaled_mean", "scaled_iqr"):
        assert table[name].tolist() == pytest.approx(table[f"printed_{name}"].tolist(), abs=6e-5)


@pytest.mark.parametrize("dataset", LARGE)
def test_models_1_and_3_come_within_a_tenth_of_table_6(dataset):
    results = pd.DataFrame(benchmark_cell(1, dataset, [0.05, 0.2], 0)).assign(dataset=dataset)
    table = compare.beside_printed(results, 6, ["dataset", "share"])
    table = table[table["model"].isin(["model 1", "model 3"])]
    assert len(table) == 4 and np.allclose(table["mse_out"], table["printed_mse_out"], rtol=0.1)


@pytest.mark.parametrize("regressor", [None, ExtraTreeRegressor()])
def test_the_shared_scorer_agrees_with_the_estimators(regressor):
    data, exact = band_data.benchmark("student"), band_data.exact_rows("student", 0.2, 1, 0)
    models = [
        LatentDensityRegressor(
            data.bands, k, band_scores.estimator_reading(name), regressor, random_state=7
        )
        for k, name in band_scores.VARIANTS
    ] + [BandMeanRegressor(data.bands), MidpointRegressor(data.bands)]
    for model, row in zip(
        models, band_scores.score_split(data, exact, 7, regressor=regressor), strict=True
    ):
        estimates = model.fit(data.X, data.observed(exact)).predict(data.X[~exact])
        assert row["mse_out"] == pytest.approx(mse(data.y[~exact], estimates))


def test_hidden_values_reach_only_the_oracle(monkeypatch):
    data, exact = band_data.benchmark("auto_mpg"), band_data.exact_rows("auto_mpg", 0.2, 1, 0)
    # With this in place of the MSE, a score depends on the estimates alone.
    monkeypatch.setattr(band_scores, "mse", lambda _, estimates: float(np.sum(estimates**2)))
    altered = replace(data, y=np.where(exact, data.y, data.y / 2))
    before, after = (
        pd.DataFrame(band_scores.score_split(table, exact, 0, probes=True))
        for table in (data, altered)
    )
    assert before.loc[before["mse_out"] != after["mse_out"], "reading"].tolist() == ["oracle"]


@pytest.mark.parametrize("noise", [0.3, 1, 3])
def test_the_lowest_mse_matches_a_simulation(noise):
    data = band_data.toy_data(200_000, 1, noise)
    simulated = mse(data.y, band_data.toy_oracle(data, noise))
    assert band_data.toy_lowest_mse(noise=noise) == pytest.approx(simulated, rel=0.015)


def test_pairs_are_made_within_a_split():
    rows = [("model 1", "any", 0, 1.0), ("model 1", "any", 1, 10.0)]
    rows += [("model 2", "sampled", 1, 5.0), ("model 2", "sampled", 0, 0.5)]
    results = pd.DataFrame(rows, columns=["model", "reading", "repeat", "mse_out"])
    gains = compare.gain_intervals(
        results.assign(mse_in=1, r2_out=0, share=0.1), "model 2", "model 1", ["share"]
    )
    assert gains.set_index("reading").loc["sampled", "gain"] == 0.5


def test_tables_show_printed_values_and_mark_the_best():
    results = pd.DataFrame(salary_cell(1, 1, "equal_width", [0.05, 0.3], 0)).assign(dataset=1)
    summary = compare.beside_printed(results, 3, ["dataset", "share"])
    table = printed_beside_ours(summary, ["mse_out"])
    assert table["view"]["MSE", "printed"].iloc[[0, 10]].tolist() == ["0.00358", "–"]
    best = summary.groupby("share")["mse_out"].idxmin()
    assert np.flatnonzero(table["bold"].any(axis=1)).tolist() == best.tolist()


def test_entries_printed_as_bounds_are_exported():
    cells = [pd.DataFrame(benchmark_cell(1, "boston", [0.05], 0)).assign(dataset="boston")]
    summary = compare.beside_printed(pd.concat(cells), 6, ["dataset", "share"])
    frame = printed_beside_ours(summary, ["mse_out", "r2_out"])["frame"]
    row = frame[frame["model"] == "model 2"].iloc[0]
    assert (row["printed_mse_out_text"], row["printed_r2_out_text"]) == (">1", "<1e-5")


def test_the_interval_study_agrees_with_the_estimator():
    rows = pd.DataFrame(toy_intervals.intervals_cell(1, 1000, [0.05], 0))
    data, exact = toy.toy_split(1, 1000, 0.05)
    state = toy.derive_seed(1, "toy draws", 0)
    for row in rows.itertuples():
        reading = band_scores.estimator_reading(row.reading)
        model = toy_intervals.fit_bayesian(
            data, exact, int(row.model[-1]), state, method="exact", reading=reading
        )
        ends = (model.mean_interval if row.kind == "mean" else model.predict_interval)(
            data.X[~exact]
        )
        assert (row.coverage, row.width) == pytest.approx(
            (coverage(data.y[~exact], ends), width(ends))
        )


def test_the_legacy_draw_has_the_papers_fingerprints():
    large, small = toy_draw.legacy_draw(10_000)[1], toy_draw.legacy_draw(1000)[1]
    assert (round(large.min(), 1), round(large.max(), 1)) == (-8.9, 16.8)
    # Table 1's first line: 5% of the rows in sample, and the rest out of it.
    assert small.var() == pytest.approx(0.05 * 0.876 / 0.1053 + 0.95 * 1.001 / 0.1061, abs=0.005)
