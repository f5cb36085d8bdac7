"""The regressors, solvers and calibration functions, against independent solutions."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, special, stats
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR

from uncoarsen.groups.inputs import check_shares
from uncoarsen.groups.paper.calibration import LINKS, PlattSigmoid, calibrated_targets
from uncoarsen.groups.paper.fuzzy import TSKRegressor, fuzzy_c_means
from uncoarsen.groups.paper.machines import svm_dual, svr_dual_with_tolerances
from uncoarsen.groups.paper.rbf import RBFNetworkRegressor
from uncoarsen.groups.paper.solvers import TubeRidge


def sample(seed, n=40, d=3):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X, np.sin(X[:, 0]) + rng.normal(0, 0.3, n)


def test_direct_libsvm_is_scikit_learns_svr():
    X, y = sample(0)
    kernel = rbf_kernel(X, gamma=0.5)
    weights, intercept = svm_dual(kernel, y, 3.0, 0.1, tol=1e-8)
    expected = SVR(gamma=0.5, C=3, tol=1e-8).fit(X, y).predict(X)
    np.testing.assert_allclose(kernel @ weights + intercept, expected, atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_own_tolerances_solve_the_primal_problem(seed):
    X, y = sample(seed, n=10)
    tubes = np.random.default_rng(seed).uniform(0, 0.6, 10)
    weights, intercept = svr_dual_with_tolerances(X @ X.T, y, 2.0, tubes, tol=1e-7)

    def slack(v):
        residuals = y - X @ v[:3] - v[3]
        return np.concatenate([tubes + v[4:] - residuals, tubes + v[4:] + residuals, v[4:]])

    best = optimize.minimize(
        lambda v: v[:3] @ v[:3] / 2 + 2 * v[4:].sum(),
        np.zeros(14),
        constraints={"type": "ineq", "fun": slack},
        tol=1e-12,
    )
    w = X.T @ weights
    loss = w @ w / 2 + 2 * np.maximum(np.abs(y - X @ w - intercept) - tubes, 0).sum()
    assert loss == pytest.approx(best.fun, abs=1e-4)
    np.testing.assert_allclose(w, best.x[:3], atol=1e-3)


@pytest.mark.parametrize("shape", [(40, 5), (8, 20), (12, 12)])
@pytest.mark.parametrize("epsilon", [0, 0.1, 0.8, 10])
@pytest.mark.parametrize("penalty", [1e-4, 1.0])
def test_tube_ridge_has_zero_gradient(shape, epsilon, penalty):
    X, y = sample(1, *shape)
    for start in (None, np.ones(shape[1])):
        w = TubeRidge(X, epsilon).solve(y, penalty, start)
        residuals = y - X @ w
        excess = residuals - np.clip(residuals, -epsilon, epsilon)
        np.testing.assert_allclose(X.T @ excess, penalty * w, atol=1e-8)


def test_fuzzy_c_means_reaches_its_fixed_point():
    X = np.vstack([sample(0)[0], sample(1)[0] + 8])
    centres, memberships = fuzzy_c_means(X, 2, 0)
    distances = np.linalg.norm(X[:, None] - centres, axis=2)
    expected = 1 / ((distances[:, :, None] / distances[:, None]) ** 2).sum(axis=2)
    np.testing.assert_allclose(memberships, expected, atol=1e-3)
    np.testing.assert_allclose(np.sort(centres, axis=0), [X[:40].mean(0), X[40:].mean(0)], atol=0.1)


def test_tsk_without_a_tube_is_ridge_on_its_rule_features():
    X, y = sample(2)
    model = TSKRegressor(3, 0.7, epsilon=0, scale=False).fit(X, y)
    spreads = np.sqrt(model.variances_)
    firing = np.exp(-0.5 * ((X[:, None] - model.centres_) / spreads) ** 2).prod(axis=2)
    firing /= firing.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.firing_strengths(X), firing)
    design = np.hstack([firing[:, [r]] * sm.add_constant(X) for r in range(3)])
    ridge = Ridge(0.7, fit_intercept=False).fit(design, y - y.mean())
    np.testing.assert_allclose(model.predict(X), ridge.predict(design) + y.mean())


def test_rbf_network_is_ridge_on_bumps_at_kmeans_centres():
    X, y = sample(3)
    model = RBFNetworkRegressor(6, 0.4, 0.2, scale=False).fit(X, y)
    hidden = rbf_kernel(X, model.centres_, gamma=0.4)
    np.testing.assert_allclose(model.predict(X), Ridge(0.2).fit(hidden, y).predict(hidden))
    means = [X[hidden.argmax(axis=1) == k].mean(axis=0) for k in range(6)]
    np.testing.assert_allclose(model.centres_, means)


@pytest.mark.parametrize("kind", [TSKRegressor, RBFNetworkRegressor])
def test_regressors_learn_a_curve_and_survive_degenerate_data(kind):
    x = np.linspace(-3, 3, 200)[:, None]
    assert kind(penalty=0.01).fit(x[::2], np.sin(x[::2, 0])).score(x, np.sin(x[:, 0])) > 0.97
    for X in (np.ones((5, 2)), np.array([[0.0, 1.0]] * 4 + [[1.0, 1.0]])):
        assert np.isfinite(kind().fit(X, np.arange(5.0)).predict([[1e6, -1e6]])).all()
    with pytest.raises(ValueError, match="penalty.*-1"):
        kind(penalty=-1).fit(x, x[:, 0])
    with pytest.raises(ValueError, match="NaN"):
        kind().fit(x, np.full(200, np.nan))


def test_platt_is_logistic_regression_with_the_papers_signs():
    rng = np.random.default_rng(0)
    scores = rng.normal(500, 100, 300)
    labels = (rng.random(300) < special.expit(0.02 * scores - 9)).astype(int)
    offset, slope = sm.Logit(labels, sm.add_constant(scores)).fit(disp=0).params
    sigmoid = PlattSigmoid(smooth=False).fit(scores, labels)
    np.testing.assert_allclose([sigmoid.A_, sigmoid.B_], [slope, -offset], rtol=1e-5)
    np.testing.assert_allclose(sigmoid.inverse(sigmoid.predict(scores)), scores)


def test_platt_smoothing_keeps_separated_classes_finite():
    sigmoid = PlattSigmoid().fit([-1, -1, 1, 1], [0, 0, 1, 1])
    np.testing.assert_allclose(sigmoid.predict([-1, 1]), [1 / 4, 3 / 4], atol=1e-6)


@pytest.mark.parametrize(
    ("link", "law"),
    [
        ("logit", stats.logistic),
        ("probit", stats.norm),
        ("cloglog", stats.gumbel_l),
        ("cauchit", stats.cauchy),
    ],
)
def test_links_are_quantile_functions(link, law):
    p = np.linspace(0.01, 0.99, 9)
    np.testing.assert_allclose(LINKS[link].to_target(p), law.ppf(p), atol=1e-12)
    np.testing.assert_allclose(LINKS[link].to_probability(law.ppf(p)), p)


@pytest.mark.parametrize(
    ("clip", "clipped"),
    [("rows", [1 / 8, 7 / 8]), ("group", [1 / 4, 11 / 12]), (0.01, [0.01, 0.99])],
)
def test_clipping(clip, clipped):
    known = check_shares([0] * 2 + [1] * 6, [0] * 2 + [1] * 6, 8)
    np.testing.assert_allclose(special.expit(calibrated_targets(known, "logit", clip)), clipped)
