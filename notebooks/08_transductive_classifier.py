# ---
# jupyter:
#   jupytext:
#     formats: py:percent,ipynb
#     notebook_metadata_filter: -jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 8. The transductive classifier
#
# **Question.** What happens if we skip the logit and regress on the shares themselves? And is the
# output then the probability that a row is positive?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
repeats: int = 8  # Fresh draws of the data for each regressor
n_groups: int = 50  # Groups in the worked examples
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import numpy as np
import pandas as pd
import seaborn as sns

from uncoarsen.figures import group_curves, group_diagrams, group_tables
from uncoarsen.figures.theme import COLOURS, new_figure
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.studies.groups_paper.claims import method_claims
from uncoarsen.studies.groups_paper.data import group_problem, majority_rate
from uncoarsen.studies.groups_paper.examples import regressors_study

chapter = Chapter(
    "08_transductive_classifier", seed=seed, repeats=repeats, n_groups=n_groups, scheduler=scheduler
)

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - turn shares into training pairs in two ways;
# - build three nonlinear regressors from bumps and straight lines;
# - work out what a regression on shares estimates, and choose a threshold to suit;
# - tune a model without seeing any label.
#
# **Before you start:** [chapter 7](07_group_probabilities.ipynb), ridge regression and conditional
# expectation. **Time:** about 55 minutes.

# %% [markdown]
# ## The idea (§3, §3.1)
#
# Inverse calibration turns each share into a score or a label before it learns anything. The
# [paper](../book/references.md#groupspaper) drops that step, and regresses on the share itself. No
# calibration function has to be chosen, so none can be chosen badly.
#
# The paper calls this *probability transductive group probability classification*, or PT-GPC. We
# say [the transductive classifier](../book/glossary.md#transductive-classifier). The word means
# here that the shares pass straight through to the regressor. The fitted model predicts new rows
# like any other.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    group_diagrams.transductive_diagram(),
    "framework",
    caption=r"""The method has three stages and no calibration function. The regressor's output $f(x)$
    is compared directly with a threshold $\theta$.""",
    alt="Four boxes joined by arrows: release, build pairs, regress, decide.",
    paper="Figure 2",
)

# %% [markdown]
# ## Stage 1: from groups to training pairs (§3.2)
#
# A regressor needs pairs of an input and a target. The
# [concrete strategy](../book/glossary.md#concrete-strategy) makes one pair for every row: the row's
# features $x_i$, and its group's share $s_g$.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    group_diagrams.strategy_diagram("concrete"),
    "concrete",
    caption="""The concrete strategy keeps every row. Members of a group get the same target, although
    their labels differ.""",
    alt="Twelve points in three groups. On the right, each is tagged with its group's share.",
    paper="Figure 3",
)

# %% [markdown]
# The [abstraction strategy](../book/glossary.md#abstraction-strategy) makes one pair for every
# group: its mean features $\bar x_g$, and its share.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    group_diagrams.strategy_diagram("abstraction"),
    "abstraction",
    caption="""The abstraction strategy replaces each group by its mean. Few pairs remain, and they lie
    closer together than the rows that the model must later classify.""",
    alt="The same twelve points. On the right, each group's points are joined to their mean.",
    paper="Figure 4",
)

# %% [markdown]
# ## Stage 2: three regressors (§3.2)
#
# Any regressor will do. The paper uses three, and each builds a curve from simple blocks. We try
# them on an ordinary regression problem: a noisy wave with one feature.
#
# **A radial basis function (RBF) network** places a few bell-shaped *bumps* on the centres of
# k-means clusters. At a distance $d$ from its centre, a bump is $\exp(-\gamma d^2)$, so a larger
# $\gamma$ makes it narrower. Each bump is one column of a design matrix, and ridge regression finds
# their heights.

# %%
from sklearn.linear_model import Ridge

from uncoarsen.groups.paper.rbf import RBFNetworkRegressor

x = np.linspace(-3, 3, 60).reshape(-1, 1)
y = np.sin(1.5 * x[:, 0]) + np.random.default_rng(seed).normal(0, 0.2, 60)
network = RBFNetworkRegressor(n_centres=6, gamma=1, penalty=0.1, scale=False).fit(x, y)

bumps = np.exp(-((x - network.centres_.T) ** 2))  # one column for each centre
ridge = Ridge(alpha=0.1).fit(bumps, y)
chapter.agree(ridge.predict(bumps), network.predict(x), "Our ridge regression and the network")

# %% [markdown]
# **[Support vector regression](../book/references.md#smola2004) (SVR)** offers a bump to every
# training row. Errors inside a thin *tube* around the fit cost nothing, so only the rows on or
# outside the tube keep their bumps. Larger errors cost $C$ a unit, and a larger $C$ follows the data
# more closely.

# %%
from sklearn.svm import SVR

svr = SVR(gamma=1, C=1, epsilon=0.3).fit(x, y)  # epsilon is the tube's half-width
kept = svr.dual_coef_ * np.exp(-((x - svr.support_vectors_.T) ** 2))
chapter.agree(kept.sum(axis=1) + svr.intercept_, svr.predict(x), "Our sum of bumps and SVR")

# %% [markdown]
# **The L2-TSK fuzzy system** of [Deng and colleagues](../book/references.md#deng2011) blends a few
# *rules*. Rule $r$ is a straight line that applies near its own centre. Its weight $w_r(x)$ is a bump
# around that centre, rescaled so that the weights sum to 1 at every $x$:
#
# $$
# f(x) = \sum_r w_r(x) \, (a_r + b_r x).
# $$
#
# The centres and widths come from *fuzzy c-means*, a form of k-means in which a row belongs partly
# to each cluster. Once they are fixed, $f$ is linear in the $a_r$ and $b_r$. So this is ridge
# regression again, on the columns $w_r(x)$ and $w_r(x) \, x$. The library adds a tube, which we
# switch off here.

# %%
from uncoarsen.groups.paper.fuzzy import TSKRegressor

fuzzy = TSKRegressor(n_rules=4, penalty=0.01, epsilon=0, scale=False).fit(x, y)

weights = np.exp(-((x - fuzzy.centres_.T) ** 2) / (2 * fuzzy.variances_.T))
weights /= weights.sum(axis=1, keepdims=True)
design = np.hstack([weights, weights * x])
lines = Ridge(alpha=0.01, fit_intercept=False).fit(design, y - y.mean())
blend = y.mean() + lines.predict(design)
chapter.agree(blend, fuzzy.predict(x), "Our blend and the fuzzy system", atol=1e-8)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
fits = {
    "RBF network": (network.predict(x), ridge.coef_ * bumps),
    "SVR": (svr.predict(x), kept),
    "L2-TSK": (blend, weights),
}
chapter.figure(
    group_curves.regressor_panels(x, y, fits),
    "blocks",
    caption="""Similar fits from different parts. The RBF network and SVR add up the bumps shown beneath
    them. The fuzzy system uses the weights beneath it to hand over from one straight line to the
    next.""",
    alt="Three fits to a noisy wave, each above the bell-shaped curves that build it.",
)

# %% [markdown]
# ## Stage 3, and the whole algorithm (§3.3)
#
# The last stage calls a row positive if $f(x) \ge \theta$, and the paper takes $\theta = 0.5$. Here
# is the whole method under both strategies, on random groups of the two moons. To keep it short,
# the regressor is a straight line. The library takes any scikit-learn regressor, or `"svr"`, `"rbf"`
# or `"tsk"`.

# %%
from sklearn.linear_model import LinearRegression

from uncoarsen import TransductiveClassifier

moons = group_problem("moons", n_groups, "random", seed)
rows = moons.X_train.assign(share=moons.shares)
pairs = {"concrete": rows, "abstraction": rows.groupby(moons.groups).mean()}  # stage 1

for strategy, table in pairs.items():
    line = LinearRegression().fit(table[["x1", "x2"]], table["share"])  # stage 2
    called = line.predict(moons.X_test) >= 0.5  # stage 3

    model = TransductiveClassifier(LinearRegression(), strategy)
    model.fit(moons.X_train, moons.shares, groups=moons.groups)
    chapter.agree(called, model.predict(moons.X_test), f"Our {strategy} labels and the library's")

# %% [markdown]
# Does it work? We score the RBF network on the test rows. A study then repeats that on fresh draws,
# with the paper's three regressors and three others. It also reports chapter 7's calibration error,
# which is small for true probabilities.

# %%
model = TransductiveClassifier("rbf").fit(moons.X_train, moons.shares, groups=moons.groups)
accuracy = 100 * np.mean(model.predict(moons.X_test) == moons.test_labels)

scores = regressors_study(seed, repeats, n_groups)
same = scores.query("repeat == 0 and grouping == 'random' and regressor == 'RBF network'")
chapter.agree(accuracy, same["accuracy"], "Our accuracy and the study's")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.table(
    scores,
    "regressors",
    view=group_tables.regressors_layout(scores),
    caption=f"""A model can classify well and still be badly calibrated. Test accuracy (mean ± SD over
    the repeats) and calibration error of six untuned regressors, on {n_groups} groups of the moons
    under the concrete strategy.""",
)
typical = scores.query("grouping == 'random'").groupby("regressor")["accuracy"].mean()
chapter.answer(
    f"""We still get a classifier. From the shares of {n_groups} random groups of simulated people,
    the paper's three regressors got {typical[["SVR", "L2-TSK", "RBF network"]].mean():.0f}% of new
    labels right. But the output is not a probability. A random group's share mostly reflects the
    *other* members, so every output is pulled towards the overall fraction of positives."""
)

# %% [markdown]
# To read the calibration errors, imagine a model that ranks the rows perfectly, but says "about one
# half" of every one. Four of its five bins are off by a half, so its error is 40 points. The larger
# the random groups, the more the regressors behave like that model.
#
# ## What the regression estimates
#
# The paper reads $f(x)$ as the probability that a row is positive. A short calculation shows why
# that fails for random groups.
# Write $p(x)$ for the true probability, and $\pi$ for the
# [prevalence](../book/glossary.md#prevalence), the fraction of all rows that are positive.
#
# Least squares estimates the mean target at $x$, and a row's target is its group's share $s$. In a
# random group of $m$ rows, the row itself is positive with probability $p(x)$. Each of the other
# $m - 1$ is a stranger, positive with probability $\pi$. So
#
# $$
# E[s \mid x] = \frac{p(x) + (m - 1)\,\pi}{m} = \pi + \frac{p(x) - \pi}{m}.
# $$
#
# The concrete strategy thus learns $p(x)$ *shrunk towards the prevalence by a factor of $m$*. It
# still ranks rows in the right order. But all its outputs huddle around $\pi$, and if $\pi$ is far
# from 0.5, they may all fall on one side of the threshold.
#
# The remedy uses only public facts. The shares tell us $\pi$, so put the threshold where that same
# fraction of the training rows is called positive. We call this the *matched* threshold, and try it on chapter 10's Breast Cancer data, where
# about a third of the rows are positive.

# %%
cancer = group_problem("breast_cancer", n_groups, "random", seed)
matched = TransductiveClassifier("rbf", threshold="prevalence")
matched.fit(cancer.X_train, cancer.shares, groups=cancer.groups)

fitted = matched.predict_score(cancer.X_train)  # f(x) for the training rows
values = np.unique(fitted)
cuts = (values[:-1] + values[1:]) / 2  # every threshold worth trying
cut = min(cuts, key=lambda c: abs(np.mean(fitted >= c) - cancer.shares.mean()))
chapter.agree(cut, matched.threshold_, "Our threshold and the library's", atol=0.01)

# %%
outputs = matched.predict_score(cancer.X_test)
truth = np.where(cancer.test_labels == 1, "positive", "negative")

figure, axes = new_figure(height=2.8, width=5)
style = {"hue_order": ["negative", "positive"], "palette": COLOURS, "binrange": (0, 1), "bins": 50}
sns.histplot(x=outputs.clip(0, 1), hue=truth, ax=axes, **style)
axes.axvline(0.5, color="black")
axes.axvline(cut, color="black", linestyle=":")
axes.set(xlim=(0, 1), xlabel="Output $f(x)$", ylabel="Test rows")
axes.grid(axis="y")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    figure,
    "outputs",
    caption=f"""Outputs for new rows of Breast Cancer, after training on {n_groups} random groups. True
    probabilities would pile up near 0 and 1. These are drawn towards the prevalence, so the
    threshold must be too. The solid line is 0.5, and the dotted line the matched threshold.""",
    alt="Histograms of outputs for negative and positive rows, with lines at two thresholds.",
)
chapter.say(
    f"""The threshold 0.5 gets {cancer.accuracy(outputs >= 0.5):.0%} of these rows right, where the
    majority rate is {majority_rate(cancer):.0%}. The same fit with the matched threshold gets
    {cancer.accuracy(outputs >= cut):.0%}."""
)

# %% [markdown]
# There are two ways to avoid the shrinkage. In k-means groups, a row's companions are no strangers:
# they have much the same $p(x)$ as its own.
#
# The abstraction strategy averages the features as well as the labels. If $p(x)$ is linear, a
# group's expected share is exactly $p(\bar x_g)$, with no shrinkage. The price is that averaging
# over a scattered group wipes out any curves in $p(x)$.
#
# ### A trap in SVR
#
# By default, SVR's tube ignores errors below 0.1. The shares of large random groups may all fit
# inside it, and then a flat line is a perfect fit. So the library *standardises* the targets to mean
# 0 and standard deviation 1, and undoes that on the outputs. Here are 5 groups, with and without.

# %%
few = group_problem("moons", 5, "random", seed)
for standardise in (True, False):
    model = TransductiveClassifier("svr", standardise_targets=standardise)
    model.fit(few.X_train, few.shares, groups=few.groups)
    f = model.predict_score(few.X_test)
    print(f"{standardise=}: outputs from {f.min():.3f} to {f.max():.3f}")

# %% [markdown]
# Even a narrow range of outputs can rank the rows. If the range closes to a point, every row gets
# the same label, whatever the threshold.
#
# ## Tuning without labels
#
# Each regressor has settings to choose. Ordinary cross-validation would compare predictions with
# held-out labels, but those are the secret. So we hold out *whole groups*. We classify their
# members, and compare the fraction called positive, $\hat s_g$, with the published share. The best
# setting has the lowest squared error, with each group weighted by its size:
#
# $$
# \frac{1}{n} \sum_g m_g \, (\hat s_g - s_g)^2.
# $$
#
# Holding out single rows would not do, since a row's target would still be in the training set,
# attached to the rest of its group.
#
# Here we tune a very simple regressor, the mean target of the $k$ nearest rows, and hold out a
# fifth of the groups at a time. `TunedGroupClassifier` does the same in the next two chapters.

# %%
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import scale

from uncoarsen.groups.tuning import TunedGroupClassifier

X, shares, groups = scale(moons.X_train), moons.shares, moons.groups
fold = np.random.default_rng(seed).permutation(n_groups) % 5  # one for each group
folds = PredefinedSplit(fold[pd.factorize(groups)[0]])
errors = {}
for k in (5, 25, 125):
    f = cross_val_predict(KNeighborsRegressor(k), X, shares, cv=folds)
    called = pd.Series(f >= 0.5).groupby(groups).transform("mean")
    errors[k] = np.mean((called - shares) ** 2)
    print(f"{k} neighbours: error {errors[k]:.4f}")

model = TransductiveClassifier(KNeighborsRegressor(), standardise_targets=False)
tuned = TunedGroupClassifier(model, {"n_neighbors": list(errors)}, random_state=seed)
tuned.fit(moons.X_train, shares, groups=groups)
chapter.agree(list(errors.values()), tuned.cv_results_["error"], "Our errors and the library's")

# %% [markdown]
# ## The paper's claims
#
# We judge by the book's [rules](../book/verdicts.md). The evidence is the table of six regressors,
# so these verdicts concern the concrete strategy on random groups of the moons.
#
# The paper also calls its method a kind of *semi-supervised* learning, which predicts no result and
# gets no verdict. That term usually means that some rows have labels and the others have none. Here
# no row has one, and every row has a hint.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.claims(method_claims(scores))
chapter.choice(
    "3.2",
    "The scaling of features and targets is not stated.",
    "Numeric features are standardised, text becomes indicator columns, and a missing number becomes "
    "the training median. All features are then scaled to a total variance of 1. Targets are "
    "standardised, since SVR's tube would otherwise swallow the shares.",
)
chapter.choice(
    "3.2",
    "The three regressors are named but not specified.",
    "SVR has a Gaussian kernel and a tube of 0.1. The RBF network has 30 k-means centres and ridge "
    "weights. L2-TSK has fuzzy c-means rules and a squared loss outside a fixed tube of 0.1; its "
    "equations were not checked against the paper that introduced it.",
)
chapter.choice(
    "3.2",
    "A regressor's output can fall outside [0, 1], and groups can differ in size.",
    "Outputs are clipped when shown as probabilities. Under abstraction a group counts once.",
)

# %% [markdown]
# ## Take-aways
#
# - The transductive classifier is a regression on shares, followed by a threshold.
# - With random groups, the concrete strategy shrinks the probabilities towards the prevalence, and
#   the abstraction strategy flattens their curves.
# - A good ranking is not a good probability. When outputs are shrunk, move the threshold with them.
# - Tune on held-out groups, using only what was published.
#
# ## Further reading
#
# - [Smola and Schölkopf (2004)](../book/references.md#smola2004) explain support vector regression,
#   from the basic idea to the algorithms that solve it.
# - [Busa-Fekete and colleagues (2023)](../book/references.md#busafekete2023) also remove the bias
#   that random groups cause. They correct the loss, where we moved the threshold, and their
#   correction works for any loss.
# - [Patrini and colleagues (2014)](../book/references.md#patrini2014) show that many linear
#   classifiers need the labels only through one average. That helps to explain how far averages can
#   take us.
# - [Franco, Crovella and Comarela (2023)](../book/references.md#franco2023) study tuning without
#   labels. The best way depends on how the groups relate to the features and the labels.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 8.1 (on paper)
#
# The prevalence is 0.35, groups are random, and the regressor has learned $E[s \mid x]$ perfectly.
# What is the largest group size at which the threshold 0.5 can call any row positive? Which
# threshold on $f(x)$ would reproduce the ideal rule $p(x) \ge 0.5$?

# %% tags=["self-check"]
chapter.self_check("8.1", None)  # your largest group size in place of None

# %% [markdown] tags=["solution"]
# The output is highest when $p(x) = 1$, where it is $0.35 + 0.65 / m$. That reaches 0.5 only if
# $m \le 0.65 / 0.15 \approx 4.3$. With groups of five or more, a perfect regressor calls every row
# negative.
#
# Putting $p(x) = 0.5$ into the formula gives the ideal threshold, $\pi + (0.5 - \pi) / m$. It is
# 0.5 for groups of one, and tends to the prevalence as groups grow.

# %% [markdown] tags=["exercise"]
# ### Exercise 8.2 (in code)
#
# Write `unshrink(outputs, prevalence, size)`. It takes an array of outputs $f(x)$ learned from
# random groups of `size` rows, and returns estimates of $p(x)$. The outputs are noisy, so make sure
# that what you return could be probabilities.


# %% tags=["starter"]
def unshrink(outputs, prevalence, size):
    return None  # your code here


# %% [markdown] tags=["solution"]
# Solve the formula for $p(x)$, which gives $\pi + m \{f(x) - \pi\}$, and clip. The noise in $f(x)$
# is multiplied by $m$ too, so nothing is gained for free.

# %% tags=["solution"]
import numpy as np


def unshrink(outputs, prevalence, size):
    return np.clip(prevalence + size * (np.asarray(outputs) - prevalence), 0, 1)


# %% tags=["check"]
chapter.check("8.2", unshrink)

# %% [markdown] tags=["exercise"]
# ### Exercise 8.3 (change a parameter)
#
# Rerun the chapter with `n_groups` set to 200. What happens to the histograms, and to the gap
# between the two thresholds' accuracies on Breast Cancer? Explain it with Exercise 8.1.

# %% [markdown] tags=["solution"]
# Groups now have two or three members, so the shrinkage is mild and the histograms spread out.
# That is below the limit of about four from Exercise 8.1, so clear positives can cross 0.5 and the
# fixed threshold should lose little.

# %% tags=["solution"]
small = group_problem("breast_cancer", 200, "random", seed)
for threshold in (0.5, "prevalence"):
    rerun = TransductiveClassifier("rbf", threshold=threshold)
    rerun.fit(small.X_train, small.shares, groups=small.groups)
    accuracy = small.accuracy(rerun.predict(small.X_test))
    print(f"threshold {threshold}: {accuracy:.0%}")
