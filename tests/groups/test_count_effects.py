"""Groups that differ in ways that the features miss, and labels that are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from uncoarsen.core.checks import UncoarsenWarning
from uncoarsen.datasets.bundled import load
from uncoarsen.groups.count.classifier import CountLikelihoodClassifier
from uncoarsen.groups.grouping import group_shares

pytestmark = pytest.mark.filterwarnings("error")


def world(n_groups, size, *, spread=0.0, effect=0.0, pull=0.0, seed=0):
    """Groups' features differ by `spread`, and their logits by `effect` and `pull` times that."""
    rng, groups = np.random.default_rng(seed), np.arange(n_groups * size) // size
    centres = spread * rng.normal(size=n_groups)
    X = rng.normal(size=(len(groups), 2)) + np.outer(centres[groups], [1, 0])
    shifts = effect * rng.normal(size=n_groups) + pull * centres
    return X, (rng.random(len(X)) < expit(1.5 * X[:, 0] + shifts[groups])).astype(int), groups


def fit(X, labels, groups, known=None, **options):
    model = CountLikelihoodClassifier("linear", random_state=0, **options)
    return model.fit(X, group_shares(labels, groups), groups=groups, known=known)


def some(labels, number):
    known = np.full(len(labels), np.nan)
    rows = np.random.default_rng(1).choice(len(labels), number, replace=False)
    known[rows] = labels[rows]
    return known


def gap(p, labels):
    return np.maximum(p, 1 - p).mean() - ((p > 0.5) == labels).mean()


def test_random_groups_are_fitted_as_if_effects_were_switched_off():
    X, labels, groups = world(100, 10)
    model, plain = fit(X, labels, groups), fit(X, labels, groups, group_effects=False)
    assert (model.trust_, model.group_effect_) == (1, 0)
    np.testing.assert_array_equal(model.predict_proba(X), plain.predict_proba(X))


def test_an_effect_is_found_in_small_groups_and_costs_no_trust_if_features_are_random():
    X, labels, groups = world(400, 10, effect=1.0)
    model = fit(X, labels, groups)
    assert model.group_effect_ == pytest.approx(1.0, abs=0.3)
    assert model.trust_ == 1
    assert abs(gap(model.member_proba_, labels)) < 0.03


def test_an_unseen_trait_that_goes_with_the_features_is_hedged():
    X, labels, groups = world(60, 100, spread=0.4, effect=0.4, pull=1.0)
    plain = gap(fit(X, labels, groups, hedge=False).member_proba_, labels)
    assert plain > 0.05
    model = fit(X, labels, groups)
    assert model.trust_ < 0.9
    assert abs(gap(model.member_proba_, labels)) < plain


@pytest.mark.parametrize("number", [0, 10])
def test_the_notice_comes_when_groups_differ_mostly_unseen(number):
    X, labels, groups = world(60, 100, spread=0.2, effect=1.0)
    with pytest.warns(UncoarsenWarning, match="differ mostly in ways that the features miss"):
        fit(X, labels, groups, some(labels, number))
    X, labels, groups = world(60, 100, spread=1.0, effect=0.4)
    assert 0.6 < fit(X, labels, groups, some(labels, number)).trust_ < 1


def test_known_labels_undo_an_ecological_reversal():
    X, labels, groups = world(40, 100, spread=0.4, pull=-4.0)
    known = some(labels, 100)
    assert ((fit(X, labels, groups).member_proba_ > 0.5) == labels).mean() < 0.5
    q = fit(X, labels, groups, known).member_proba_
    assert ((q > 0.5) == labels).mean() > 0.72
    assert q[~np.isnan(known)] == pytest.approx(labels[~np.isnan(known)])
    assert pd.Series(q - labels).groupby(groups).sum().abs().max() < 1e-6


@pytest.mark.parametrize(("number", "limit"), [(0, 0.06), (200, 0.04)])
def test_probabilities_on_real_states_can_be_believed(number, limit):
    data = load("cces_votes")
    votes = data.y.to_numpy()
    known = some(votes, number)
    secret, q = np.isnan(known), fit(data.X, votes, data.groups, known).member_proba_
    assert abs(gap(q[secret], votes[secret])) < limit


def test_no_known_labels_or_all_of_them():
    X, labels, groups = world(30, 10)
    without = fit(X, labels, groups).member_proba_
    np.testing.assert_array_equal(fit(X, labels, groups, [None] * 300).member_proba_, without)
    everyone = pd.Series(labels == 1, index=np.arange(300)[::-1], dtype="boolean")
    assert fit(X, labels, groups, everyone).member_proba_ == pytest.approx(labels)


def test_bad_known_labels_are_named():
    X, labels, groups = world(30, 10)
    with pytest.raises(ValueError, match=r"shape \(2,\), but X has 300"):
        fit(X, labels, groups, [0, 1])
    with pytest.raises(ValueError, match="holds -1, which is not one of the classes"):
        fit(X, labels, groups, np.full(300, -1))
    with pytest.raises(ValueError, match="Group 0 has 10 known row.* of the class 1, but"):
        fit(X, labels, groups, np.where(groups == 0, 1, np.nan))
    with pytest.warns(UncoarsenWarning, match="chosen for their label"):
        fit(X, labels, groups, np.where((labels == 1) & (groups < 10), 1, np.nan))
