from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from uncoarsen.datasets.fresh import CARDS, load_fresh
from uncoarsen.studies.counts import accuracy as count_accuracy
from uncoarsen.studies.counts import election as count_election
from uncoarsen.studies.counts import fresh
from uncoarsen.studies.counts import limits as count_limits
from uncoarsen.studies.groups_paper.data import group_problem


def test_secret_labels_change_scores_but_no_prediction(monkeypatch):
    honest = count_accuracy.count_cell("heart", 1, 0, "random", 20)
    problem = group_problem("heart", 20, "random", 1, 0)
    lie = replace(
        problem, train_labels=1 - problem.train_labels, test_labels=1 - problem.test_labels
    )
    monkeypatch.setattr(count_accuracy, "group_problem", lambda *_: lie)
    changed = count_accuracy.count_cell("heart", 1, 0, "random", 20)
    assert all(changed[f"predicted_{k}"] == honest[f"predicted_{k}"] for k in range(10))
    assert changed["accuracy"] == pytest.approx(1 - honest["accuracy"])
    assert changed["mirrored"] and not honest["mirrored"]


def test_reliability_accounts_for_every_test_row():
    keys = [{"dataset": "heart", "repeat": repeat, "n_groups": 20} for repeat in range(2)]
    cells = [key | count_accuracy.count_cell(seed=1, grouping="random", **key) for key in keys]
    bins = count_accuracy.reliability(pd.DataFrame(cells))
    labels = np.concatenate(
        [group_problem("heart", 20, seed=1, repeat=r).test_labels for r in (0, 1)]
    )
    assert bins["rows"].sum() == len(labels)
    assert bins["rows"] @ bins["observed"] == pytest.approx(labels.sum())


def test_clusters_of_one_give_the_usual_standard_error():
    values = np.array([1, 0, 0, 1, 1])
    found = count_accuracy.clustered_share(values, np.ones(5))
    assert found == pytest.approx((0.6, values.std(ddof=1) / np.sqrt(5)))


def test_the_variances_of_data_sets_add():
    frame = pd.DataFrame({"dataset": list("aabb"), "method": "m", "accuracy": [0, 6, 10, 18]})
    row = count_accuracy.over_datasets(frame, ["method"], "accuracy").iloc[0]
    assert (row["mean"], row["se"]) == pytest.approx((8.5, np.hypot(3, 4) / 2))


def test_state_shares_recover_most_votes():
    rows = pd.DataFrame(count_election.election_cell(1, "all")).set_index("guesser")["accuracy"]
    assert (
        rows["state majority"] < 0.6 < 0.8 < rows["count likelihood"] < rows["supervised ceiling"]
    )


def test_a_hidden_trait_reverses_both_methods_unless_labels_are_known():
    assert all(row["accuracy"] > 0.75 for row in count_limits.confounding_cell(1, 0, pull=0))
    assert all(row["accuracy"] < 0.3 for row in count_limits.confounding_cell(1, 0, pull=6))
    alone, helped = (count_limits.rescue_cell(1, 0, 6, n)["accuracy"] for n in (0, 40))
    assert helped > alone + 0.1


def test_two_means_names_its_clusters_by_the_prevalence():
    problem = group_problem("breast_cancer", 5, "random", 1, 0)
    right = count_accuracy.two_means(problem, 0)
    swapped = count_accuracy.two_means(replace(problem, shares=1 - problem.shares), 0)
    assert right > 0.9
    assert swapped == pytest.approx(1 - right)


def test_on_fresh_data_secret_labels_change_scores_but_no_prediction(monkeypatch):
    honest, prepare = fresh.fresh_cell("lalonde", 1, 0, 20), fresh.prepare_cell

    def lying(*arguments):
        problem, search, yardsticks = prepare(*arguments)
        flipped = {"train_labels": 1 - problem.train_labels, "test_labels": 1 - problem.test_labels}
        return replace(problem, **flipped), search, yardsticks

    monkeypatch.setattr(fresh, "prepare_cell", lying)
    changed = fresh.fresh_cell("lalonde", 1, 0, 20)
    for before, after in zip(honest[1:-1], changed[1:-1], strict=True):
        assert after["accuracy"] == pytest.approx(1 - before["accuracy"])


@pytest.mark.parametrize("name", CARDS)
def test_the_fresh_data_keep_to_their_rule(name):
    data = load_fresh(name)
    assert 500 <= len(data.frame) <= 3000 and 6 <= data.frame.shape[1] <= 25
    assert data.card.target in data.frame.columns[[0, -1]]
    assert 0.2 <= data.y.mean() <= 0.5
    assert data.X.shape[1] >= 5
