from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from uncoarsen.core.runner import grid
from uncoarsen.core.seeds import derive_seed
from uncoarsen.figures.group_tables import accuracy_layout
from uncoarsen.groups.paper.mean_kernel import GroupMeanKernelClassifier
from uncoarsen.groups.tuning.classifier import TunedGroupClassifier
from uncoarsen.studies.groups_paper import accuracy as group_accuracy
from uncoarsen.studies.groups_paper import results as group_results
from uncoarsen.studies.groups_paper.accuracy import METHODS, accuracy_cell, accuracy_study
from uncoarsen.studies.groups_paper.checks import FUNCTIONS, RULES, checks_cell
from uncoarsen.studies.groups_paper.claims import introduction_claims, moons_claims, uci_claims
from uncoarsen.studies.groups_paper.data import (
    DATASETS,
    GROUP_COUNTS,
    GROUPINGS,
    GroupProblem,
    group_problem,
)
from uncoarsen.studies.groups_paper.examples import calibration_error, disclosure_study, platt_study
from uncoarsen.studies.groups_paper.lead import with_more_repeats
from uncoarsen.studies.groups_paper.own import plan_study


@pytest.mark.parametrize("name", DATASETS)
def test_the_split_does_not_depend_on_the_groups(name):
    first = group_problem(name, 5, seed=1)
    assert len(first.X_train) == 2 * len(first.X_test)
    assert first.X_train.index.intersection(first.X_test.index).empty
    assert not first.X_test.equals(group_problem(name, 5, seed=1, repeat=1).X_test)
    for grouping in GROUPINGS:
        other = group_problem(name, 150, grouping, seed=1)
        pd.testing.assert_frame_equal(first.X_test, other.X_test)
        assert len(set(other.groups)) == 150
        assert other.shares.mean() == pytest.approx(first.train_labels.mean())


def test_the_study_reports_what_the_public_estimators_score():
    problem = group_problem("heart", 20, "random", 1, 0)
    state = derive_seed(1, "folds", "heart", 0, "random", 20)
    rows = accuracy_cell("heart", 1, 0, "random", 20, "wide", 0.15)
    assert len(rows) == 19
    for row in rows:
        kind = METHODS.get(row["method"])
        model = kind(row["regressor"], row["strategy"]) if kind else GroupMeanKernelClassifier()
        tuned = TunedGroupClassifier(model, random_state=state)
        tuned.fit(problem.X_train, problem.shares, groups=problem.groups)
        # libsvm stops within its tolerance, which can move a row that lies on the boundary.
        slack = 1.5 / len(problem.X_test) if row["regressor"] == "svr" else 0
        assert tuned.best_params_.items() <= row.items()
        assert abs(tuned.score(problem.X_test, problem.test_labels) - row["accuracy"]) <= slack
        moved = tuned.best_estimator_.set_params(threshold="prevalence")
        moved.fit(problem.X_train, problem.shares, groups=problem.groups)
        accuracy = moved.score(problem.X_test, problem.test_labels)
        assert abs(accuracy - row["accuracy_at_prevalence"]) <= slack


def test_secret_labels_change_no_prediction(monkeypatch):
    problem = group_problem("heart", 20, seed=2)
    flipped = replace(
        problem, train_labels=1 - problem.train_labels, test_labels=1 - problem.test_labels
    )
    cell = ("heart", 2, 0, "random", 20, "small", 0.15)
    honest = [row["accuracy"] for row in accuracy_cell(*cell)]
    before = pd.DataFrame(checks_cell(*cell))
    monkeypatch.setattr(group_accuracy, "group_problem", lambda *args, **kwargs: flipped)
    after = pd.DataFrame(checks_cell(*cell))
    assert honest == pytest.approx([1 - row["accuracy"] for row in accuracy_cell(*cell)])
    oracle = before["variant"].str.contains("oracle")
    np.testing.assert_allclose(before["accuracy"][~oracle], 1 - after["accuracy"][~oracle])
    for _, rules in before[before["check"] == "tuning"].groupby("strategy"):
        assert rules.set_index("variant")["accuracy"][RULES[-1]] == rules["accuracy"].max()


def invented(gain, noise=0.1, repeats=6, dataset="moons"):
    """Results in which the transductive method leads each baseline by its `gain`."""
    frame = pd.DataFrame(
        grid(
            dataset=dataset,
            repeat=range(repeats),
            grouping=["random", "k-means"],
            n_groups=GROUP_COUNTS,
            strategy=["concrete", "abstraction"],
            regressor=["svr", "tsk", "rbf"],
            method=list(METHODS),
        )
    )
    behind = frame["method"].map(dict(zip(group_results.BASELINES.values(), gain, strict=True)))
    accuracy = 70 + 3 * frame["repeat"] - (behind + noise * (-1.0) ** frame["repeat"]).fillna(0)
    return frame.assign(accuracy=accuracy, majority=50.0, ceiling=99.0, members=90.0, blind=50.0)


def verdicts(claims, words):
    return [c.verdict for c in sorted(claims, key=lambda c: not c.main) if words in c.claim]


@pytest.mark.parametrize(
    ("gains", "noise", "repeats", "expected"),
    [
        ((9, -0.5), 0.1, 6, ["reproduced", "not reproduced"]),
        ((-0.5, 9), 0.1, 6, ["not reproduced", "reproduced"]),
        ((0.5, 0.5), 5, 6, ["inconclusive"] * 2),
        ((5, 5), 0.1, 1, ["inconclusive"] * 2),
    ],
)
def test_each_reading_has_its_own_verdict(gains, noise, repeats, expected):
    claims = moons_claims(invented(gains, noise, repeats))
    assert verdicts(claims, "the more accurate") == expected
    assert verdicts(claims, "concrete strategy and many") == expected[::-1] or gains == (5, 5)


def function_checks(means, noise, repeats, seed=0):
    frame = pd.DataFrame(
        grid(check=["calibration", "calibration of labels"], repeat=range(repeats), variant=means)
    )
    shocks = np.random.default_rng(seed).normal(0, noise, len(frame))
    return frame.assign(grouping="random", gain=frame["variant"].map(means) + shocks)


def test_sensitivity_comes_from_smooth_functions_and_not_from_noise():
    equal = dict.fromkeys(FUNCTIONS, 0.0)
    results = invented((0, 0), dataset="heart")
    for means, verdict in (({"step": -9}, "not reproduced"), ({"Cauchy": -3}, "reproduced")):
        claims = uci_claims(results, function_checks(equal | means, 0, 6))
        assert verdicts(claims, "sensitive") == [verdict] * 2
    gaps = [group_results.sensitivity(function_checks(equal, 5, 5, s))["gap"] for s in range(150)]
    assert abs(np.mean(gaps)) < 0.6  # Choosing and scoring on the same repeats would give 3.3


@pytest.mark.parametrize(
    "change",
    [
        lambda r: r.assign(noise=0.4),
        lambda r: r.assign(dataset="your_data"),
        lambda r: r.assign(regressor=r["regressor"] + " of mine"),
        lambda r: r[r["n_groups"] == 50],
    ],
)
def test_a_run_off_the_papers_design_gets_no_verdict(change):
    results, checks = change(invented((5, 0))), function_checks(dict.fromkeys(FUNCTIONS, 0), 1, 6)
    claims = [*moons_claims(results), *uci_claims(results, checks)]
    assert {claim.verdict for claim in claims} == {"not applicable"}


def test_the_best_of_each_row_is_bold():
    layout = accuracy_layout(group_results.accuracy_table(invented((2, -1), 0), "moons"))
    assert layout["bold"].tolist() == [[False, False, True]] * 84
    assert layout["view"].iloc[0].tolist() == ["77.5 ± 5.6", "75.5 ± 5.6", "78.5 ± 5.6"]


def test_further_repeats_continue_the_same_experiment():
    whole = accuracy_study(["moons"], 3, 2, [5], ["random"], "small", hard_labels=True)
    further = with_more_repeats(whole[whole["repeat"] == 0], 1).query("repeat == 1")
    keys = ["repeat", "method", "strategy", "regressor", "accuracy"]
    assert len(further[keys].merge(whole[keys])) == len(further) == 12
    assert "hard labels" not in set(
        accuracy_study(["moons"], 3, 1, [5], ["random"], "small").method
    )


@pytest.fixture
def own_file(tmp_path):
    rng = np.random.default_rng(0)
    age = rng.integers(20, 70, 120)
    frame = pd.DataFrame({"age": age, "town": rng.choice(["Ash", "Elm"], 120)})
    frame.assign(Left=np.where(age > 45, "yes", "no")).to_csv(tmp_path / "staff.csv", index=False)
    return tmp_path / "staff.csv"


def test_a_changed_file_is_never_answered_from_the_cache(own_file):
    def ceiling():
        plan = plan_study(str(own_file), "left", [79, 500], 0)
        assert plan.group_counts == [79]
        study = accuracy_study(
            plan.datasets, 0, 1, plan.group_counts, regressor="sklearn.linear_model.Ridge"
        )
        assert set(study["regressor"]) == {"Ridge", "group-mean kernel"}
        return study["ceiling"].mean()

    assert ceiling() > 0.9
    frame = pd.read_csv(own_file)
    frame.assign(Left=["yes", "no"] * 60).to_csv(own_file, index=False)
    assert ceiling() < 0.75


def test_the_positive_label_and_the_features_are_the_readers_choice(own_file):
    (own,) = plan_study(str(own_file), "Left", [5], 0, positive="no", exclude="town").datasets
    assert list(own.X) == ["age"] and (own.labels == (own.X["age"] <= 45)).all()
    plan = plan_study(str(own_file), "Left", [5], 0, max_rows=60)
    assert len(plan.datasets[0].X) == 60 and "random 60 of the 120" in plan.notices[1]
    pd.read_csv(own_file).rename_axis("id").to_csv(own_file)
    (notice,) = plan_study(str(own_file), "Left", [5], 0).notices[1:]
    assert "'id'" in notice and "--" not in notice


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": ""}, "Set target"),
        ({"target": "Lefts"}, "Did you mean 'Left'"),
        ({"target": "age"}, "positive="),
        ({"target": "age", "positive": 62}, "10 of each class"),
        ({"data": ""}, "Give its path as data"),
        ({"group_counts": [100]}, "80 training rows"),
    ],
)
def test_a_bad_file_or_parameter_names_the_remedy(own_file, options, message):
    usual = {"data": str(own_file), "target": "Left", "group_counts": [5], "seed": 0}
    with pytest.raises(ValueError, match=message):
        plan_study(**usual | options)


def test_calibration_error_by_hand():
    assert calibration_error([0.9, 0.2, 0.7, 0.4], [1, 0, 1, 1], n_bins=2) == pytest.approx(0.2)


def test_the_outsider_calls_as_many_members_positive_as_the_share_says():
    labels, groups = np.array([1, 0, 0, 1, 1, 0, 0]), np.array([1, 1, 1, 0, 0, 0, 2])
    shares = np.array([1 / 3] * 3 + [2 / 3] * 3 + [0])
    problem = GroupProblem(None, groups, shares, None, labels, None)
    # The first group is ranked right, the second has two rows swapped, and the third is all no.
    assert problem.members_guessed([0.3, 0.2, 0.1, 0.9, 0.5, 0.7, 5]) == pytest.approx(5 / 7)
    assert problem.blind == pytest.approx(4 / 7)


def test_privacy_is_judged_by_guesses_though_nothing_is_disclosed():
    found = disclosure_study(1, 3, ["random"], [20])
    assert found["disclosed"].max() == 0
    rows = pd.concat(found.assign(n_groups=count) for count in GROUP_COUNTS)
    platt = platt_study(1, 2)
    assert verdicts(introduction_claims(rows, platt), "protects")[0] == "not reproduced"
    harmless = rows.assign(members=rows["blind"] + 1)
    assert verdicts(introduction_claims(harmless, platt), "protects")[0] == "reproduced"
