from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from uncoarsen.datasets.fresh import CARDS, load_fresh
from uncoarsen.studies.counts import accuracy, rivals, states, structure
from uncoarsen.studies.groups_paper.data import group_problem


def flipped(problem):
    return replace(
        problem, train_labels=1 - problem.train_labels, test_labels=1 - problem.test_labels
    )


def test_secret_labels_change_scores_but_no_prediction(monkeypatch):
    honest = accuracy.count_cell("heart", 1, 0, "random", 20)
    lie = flipped(group_problem("heart", 20, "random", 1, 0))
    monkeypatch.setattr(accuracy, "group_problem", lambda *_: lie)
    changed = accuracy.count_cell("heart", 1, 0, "random", 20)
    assert all(changed[f"predicted_{k}"] == honest[f"predicted_{k}"] for k in range(10))
    assert changed["accuracy"] == pytest.approx(1 - honest["accuracy"])
    assert changed["mirrored"] and not honest["mirrored"]


def test_secret_labels_change_the_rivals_scores_but_no_prediction(monkeypatch):
    cell = accuracy.fresh_datasets()[-1], 1, 0, "random", 20, "small"
    honest, prepare = rivals.rivals_cell(*cell), rivals.prepare_cell

    def lying(*arguments):
        problem, *rest = prepare(*arguments)
        return flipped(problem), *rest

    monkeypatch.setattr(rivals, "prepare_cell", lying)
    for before, after in zip(honest[:3], rivals.rivals_cell(*cell)[:3], strict=True):
        assert after["accuracy"] == pytest.approx(1 - before["accuracy"])


def test_reliability_accounts_for_every_test_row():
    bins = accuracy.reliability(accuracy.count_study(1, 2, [20], datasets=["heart"]))
    labels = np.concatenate(
        [group_problem("heart", 20, seed=1, repeat=r).test_labels for r in (0, 1)]
    )
    assert bins["rows"].sum() == len(labels)
    assert bins["rows"] @ bins["observed"] == pytest.approx(labels.sum())


@pytest.mark.parametrize("unit", ["dataset", "repeat"])
def test_leads_are_paired_t_intervals_over_data_sets_or_else_splits(unit):
    scores = {accuracy.COUNT: [0.9, 0.7, 0.8], "rival": [0.8, 0.7, 0.5], rivals.CEILING: [1, 1, 1]}
    results = pd.DataFrame(scores).rename_axis(unit).reset_index()
    results = results.melt(unit, var_name="method", value_name="accuracy").assign(n_groups=5)
    (lead,) = rivals.leads(results.assign(**{k: 0 for k in {"dataset", "repeat"} - {unit}})).iloc
    expected = stats.ttest_rel(scores[accuracy.COUNT], scores["rival"]).confidence_interval()
    assert (lead["low"], lead["high"]) == pytest.approx(expected)


def test_renters_are_learned_backwards_unless_labels_are_known():
    alone = pd.DataFrame(states.shares_cell("Renters", 1)).set_index("method")["brier"]
    assert alone["counts, no hedge"] > alone["counts, hedged"]
    assert alone["counts, no hedge"] > alone["the state's share alone"]
    assert states.known_cell("Renters", 1, 0)[0]["brier"] < alone["the state's share alone"]


def test_five_groups_need_clusters():
    clusters, cloud = (structure.structure_cell(1, 0, s, 5) for s in ("two clusters", "one cloud"))
    assert clusters["accuracy"] > 0.85 > cloud["accuracy"]


def test_two_means_names_its_clusters_by_the_prevalence():
    problem = group_problem("breast_cancer", 5, "random", 1, 0)
    right = rivals.two_means(problem, 0)
    swapped = rivals.two_means(replace(problem, shares=1 - problem.shares), 0)
    assert right > 0.9
    assert swapped == pytest.approx(1 - right)


@pytest.mark.parametrize("name", CARDS)
def test_the_fresh_data_keep_to_their_rule(name):
    data = load_fresh(name)
    assert 500 <= len(data.frame) <= 3000 and 6 <= data.frame.shape[1] <= 25
    assert data.card.target in data.frame.columns[[0, -1]]
    assert 0.2 <= data.y.mean() <= 0.5
    assert data.X.shape[1] >= 5
