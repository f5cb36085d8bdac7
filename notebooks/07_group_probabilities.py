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
# # 7. Labels seen as shares
#
# **Question.** An election publishes each district's share of the vote, and never one person's
# ballot. Can shares like these keep labels private, and still train a classifier?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
repeats: int = 6  # Fresh draws of the data for each setting
n_groups: int = 40  # Groups in the worked example
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import numpy as np
import pandas as pd

from uncoarsen.figures import group_curves, group_diagrams, group_maps
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.studies.groups_paper.claims import introduction_claims
from uncoarsen.studies.groups_paper.data import GROUP_COUNTS, group_problem, majority_rate
from uncoarsen.studies.groups_paper.examples import disclosure_study, platt_study

chapter = Chapter(
    "07_group_probabilities", seed=seed, repeats=repeats, n_groups=n_groups, scheduler=scheduler
)

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - state the problem of learning from group shares;
# - turn a score into a probability with a sigmoid, and a share into a score with the logit;
# - build three classifiers from shares, each in a few lines;
# - measure privacy by what an outsider can guess.
#
# **Before you start:** logistic regression, and the [primer](../book/primer.md). Part I is not
# needed. **Time:** about 45 minutes.

# %% [markdown]
# ## Why publish shares? (§1)
#
# Some yes-or-no facts are too private to publish: a vote, a diagnosis, a refused loan. Yet others
# could learn a great deal from them, such as which patients to screen.
#
# The [groups paper](../book/references.md#groupspaper) offers a way to have both. Put people into
# [groups](../book/glossary.md#group), and publish only each group's
# [share](../book/glossary.md#share) of yeses. No person's answer appears, and a classifier can still
# be trained. The fewer the groups, the paper argues, the better the privacy. So it seeks a method
# that learns well from few groups.
#
# This is the opposite stance to Part I, whose paper warns that coarse data can be undone. The groups
# paper presents coarse data as a *protection*. But a classifier that can label new people can also
# label the people in the groups, so the two halves of the offer pull against each other.
#
# Here we set out the problem, build the older method that the paper competes with, and then turn
# that method on the groups' own members.
# [Chapter 8](08_transductive_classifier.ipynb) builds the paper's own method, and chapters
# [9](09_two_moons.ipynb) and [10](10_uci_groups.ipynb) compare the two.
#
# ## The problem (§2, §2.1)
#
# Row $i$ has public features $x_i$ and a secret label $z_i$, which is 1 for a *positive* row and 0
# otherwise. Group $g$ has $m_g$ rows, of which $c_g$ are positive. What is published, the
# [release](../book/glossary.md#release), holds each row's features, its group, and the share
# $s_g = c_g / m_g$.
#
# The paper calls a share a *group probability*. Elsewhere the problem is known as *learning from
# label proportions* ([Quadrianto and colleagues](../book/references.md#quadrianto2009)). Here are
# nine voters in three towns.

# %%
voters = pd.DataFrame(
    {
        "town": ["Ash"] * 3 + ["Elm"] * 4 + ["Oak"] * 2,
        "age": [23, 31, 64, 28, 55, 61, 70, 58, 67],
        "secret vote": [0, 0, 1, 0, 1, 1, 1, 1, 1],
    }
)
voters["share"] = voters.groupby("town")["secret vote"].transform("mean")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.table(
    voters,
    "voters",
    view=voters.assign(share=voters["share"].map("{:.2f}".format)),
    caption="Nine invented voters. The release has every column but the secret vote.",
)

# %% [markdown]
# The shares tell us two things. Older towns have higher shares, so age probably goes with a yes.
# That is the pattern that a classifier should learn. But Oak's share is 1, so both of its votes are
# [disclosed outright](../book/glossary.md#disclosed-outright). There the protection has failed.
#
# ### How the groups are formed matters
#
# The paper says only that its rows were partitioned, and there are several natural ways to do that.
#
# - **Random** groups are dealt like cards. We take these as closest to the paper's words.
# - **k-means** groups are clusters of rows with similar features, like neighbourhoods.
# - **Label-dependent** groups are partly sorted by the label itself, like clubs that attract
#   like-minded people.
#
# We try each on the *two moons*: points in the plane that form two interlocking arcs, one positive
# and one negative. `group_problem` keeps a third of the points for testing, groups the others, and
# replaces their labels by shares.

# %%
kinds = ["random", "k-means", "label-dependent"]
problems = {kind: group_problem("moons", n_groups, kind, seed) for kind in kinds}

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    group_maps.share_maps({f"{kind} groups": problem for kind, problem in problems.items()}),
    "groupings",
    caption=f"""The same rows in {n_groups} groups, formed in three ways. Colour is the published
    share, and rings mark the members of one group. The more the colours follow the two arcs, the
    more the release reveals.""",
    alt="Three scatter plots of two interlocking arcs, with each point coloured by its share.",
)

# %% [markdown]
# A random group draws its members from both arcs, so its share stays near one half. A k-means group
# usually lies within one arc, so its share is often 0 or 1, which is as good as printing the labels.
# Random groups are the hard case for a learner, and the best case for privacy. We go on with those.
#
# ## Inverse calibration (§2.2)
#
# ### From a score to a probability
#
# Many classifiers give a *score* $f(x)$: any real number, higher for rows that look more positive.
# A *support vector machine*, for one, draws a boundary between the classes and scores a row by how
# far it lies on the positive side.
#
# To [calibrate](../book/glossary.md#calibration) a score is to turn it into a probability.
# [Platt](../book/references.md#platt1999) passes it through an S-shaped curve, the *sigmoid*:
#
# $$
# P(z = 1 \mid x) \approx \frac{1}{1 + \exp\{-A f(x) + B\}}.
# $$
#
# This is a logistic regression of the labels on the score, with slope $A$ and intercept $-B$. We fit
# it by maximum likelihood, which the paper calls minimum cross-entropy. That needs labels, so for
# this illustration alone we let ourselves see them, on noisier moons whose classes overlap.

# %%
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from uncoarsen.groups.paper.calibration import PlattSigmoid

noisy = group_problem("moons", n_groups, seed=seed, noise=0.3)
machine = SVC().fit(noisy.X_train, noisy.train_labels)
scores = machine.decision_function(noisy.X_test)  # on rows that it has not seen
fit = LogisticRegression(C=1e12, tol=1e-10)  # a huge C switches off the penalty
fit.fit(scores.reshape(-1, 1), noisy.test_labels)
A, B = fit.coef_.item(), -fit.intercept_.item()

sigmoid = PlattSigmoid(smooth=False).fit(scores, noisy.test_labels)
chapter.agree([A, B], [sigmoid.A_, sigmoid.B_], "Our fit and `PlattSigmoid`", atol=1e-4)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
platt = platt_study(seed, repeats)
chapter.save(platt, "platt")
chapter.figure(
    group_curves.sigmoid_panels(pd.DataFrame({"score": scores, "label": noisy.test_labels}), A, B),
    "sigmoid",
    caption="""Left: the fitted sigmoid follows the circles, which give the fraction of positives in
    each fifth of the rows. Ticks are single rows. Right: swapping the dashed curve's axes gives the
    logit, which leads back from a share to a score.""",
    alt="Two S-shaped curves from score to probability, and the logit from share to score.",
)

# %% [markdown]
# The circles suggest a test. Sort *new* rows into five equal bins by their probability, and compare
# each bin's mean probability with its fraction of positives. The mean gap is the *calibration
# error*. We give it in percentage points, or *points* for short.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.say(
    f"""Over fresh draws of the data, it averages {platt["fitted"].mean():.1f} points for the fitted
    sigmoid, and {platt["simplified"].mean():.1f} for the plain one with $A = 1$ and $B = 0$."""
)

# %% [markdown]
# ### From a share to a score
#
# With shares we have the opposite problem: we know something like a probability, and want a score.
# So run the sigmoid backwards. There are no labels to fit $A$ and $B$ to, and the paper sets $A = 1$
# and $B = 0$. Solving $s_g = 1 / (1 + e^{-t_g})$ for the score gives the *logit*,
#
# $$
# t_g = \operatorname{logit} s_g = \log \frac{s_g}{1 - s_g}.
# $$
#
# This is [inverse calibration](../book/glossary.md#inverse-calibration). A share of 0 or 1 has an
# infinite logit, so we first *clip* the shares to lie between $1/n$ and $1 - 1/n$, for $n$ rows.

# %%
from scipy.special import expit, logit

moons = problems["random"]
X, n = moons.X_train, len(moons.X_train)
targets = logit(np.clip(moons.shares, 1 / n, 1 - 1 / n))  # one for each row

# %% [markdown]
# What is then done with these scores? The paper does not quite say. Its description allows two
# [readings](../book/glossary.md#reading), so it has two possible *baselines* to beat, and we will
# run both.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    group_diagrams.inverse_calibration_diagram(),
    "inverse_calibration",
    caption="""Inverse calibration turns each share into a score. The upper path keeps only the
    score's sign, and the lower path its size as well.""",
    alt="Boxes joined by arrows: release, invert, then either classify or regress.",
    paper="Figure 1",
)

# %% [markdown]
# ### First reading: hard labels
#
# The paper says that inverse calibration gives *labels*, on which a conventional support vector
# machine is trained. It does not say how a score becomes a label.
# The natural choice is the sign of the score: $+1$ if the share is above one
# half, and $-1$ if it is below. A group at exactly one half has no sign, and we leave it out.
#
# Every row thus takes its group's majority label. We take this reading as the closer to the text.

# %%
from sklearn.dummy import DummyClassifier
from sklearn.preprocessing import StandardScaler

from uncoarsen import InverseCalibrationClassifier

keep = targets != 0
signs = np.sign(targets[keep])
scaler = StandardScaler().fit(X)
svm = SVC(tol=1e-8) if len(set(signs)) == 2 else DummyClassifier()  # one class: no boundary
svm.fit(scaler.transform(X)[keep], signs)
by_hand = svm.predict(scaler.transform(moons.X_test)) > 0

hard = InverseCalibrationClassifier(SVC(tol=1e-8), targets="labels")
hard.fit(X, moons.shares, groups=moons.groups)
chapter.agree(by_hand, hard.predict(moons.X_test), "Our labels and the library's")

# %% [markdown]
# ### Second reading: logit targets
#
# Rounding throws something away: shares of 0.51 and 0.99 get the same label. So we could keep the
# scores whole, and learn them with a *regressor*, that is, any method that predicts a number. The
# sigmoid turns its prediction back into a probability, and a row is called positive from 0.5 up.

# %%
from sklearn.linear_model import LinearRegression

line = LinearRegression().fit(X, targets)
by_hand = expit(line.predict(moons.X_test))  # expit is the sigmoid

soft = InverseCalibrationClassifier(LinearRegression())
soft.fit(X, moons.shares, groups=moons.groups)
library = soft.predict_proba(moons.X_test)[:, 1]
chapter.agree(by_hand, library, "Our probabilities and the library's")

# %% [markdown]
# ### The original method
#
# Both readings pretend that the members of a group are alike. The original method, due to
# [Rüping](../book/references.md#rueping2010), asks only that the group's *mean* score match $t_g$.
# That leaves its positive and negative members free to differ.
#
# The score is built from a *kernel* $k(x, x') = \exp(-\lVert x - x' \rVert^2)$, which is near 1 for
# rows that are alike and near 0 for the rest. Write $\bar k_h(x)$ for the mean kernel between $x$
# and the members of group $h$, and give each group a weight $\alpha_h$:
#
# $$
# f(x) = b + \sum_h \alpha_h \, \bar k_h(x).
# $$
#
# The mean of $f$ over group $g$ is then $b + \sum_h \alpha_h K_{gh}$, where $K_{gh}$ is the mean
# kernel between the members of the two groups. Matching it to $t_g$ is a regression with one row a
# group, which *support vector regression* (SVR) solves. We call this the
# [group-mean kernel](../book/glossary.md#group-mean-kernel).

# %%
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR

from uncoarsen.groups.paper.mean_kernel import GroupMeanKernelClassifier

# The library scales the features to a total variance of 1, and there are two of them.
train, test = (scaler.transform(rows) / np.sqrt(2) for rows in (X, moons.X_test))
members = pd.get_dummies(moons.groups).to_numpy(float)  # one column a group
average = members / members.sum(axis=0)  # multiplying by this takes each group's mean
K = average.T @ rbf_kernel(train, gamma=1) @ average
svr = SVR(kernel="precomputed", C=30, epsilon=0).fit(K, average.T @ targets)
by_hand = expit(svr.predict(rbf_kernel(test, train, gamma=1) @ average))

kernel = GroupMeanKernelClassifier(epsilon=0).fit(X, moons.shares, groups=moons.groups)
library = kernel.predict_proba(moons.X_test)[:, 1]
chapter.agree(by_hand, library, "Our probabilities and the library's", atol=0.02)

# %% [markdown]
# Rüping also forgives a small error in each share, which is the library's `epsilon`. We set it to
# zero above, to keep the code short.
#
# Do any of the three work? Only now do we look at the test rows' labels. The score to beat is the
# [majority rate](../book/glossary.md#majority-rate): that of always guessing the label that is
# commoner in training. It can dip below 50% here. The moons have equal classes, so the one that is
# commoner in training is the rarer in testing.

# %%
for name, model in {"hard labels": hard, "logit targets": soft, "kernel": kernel}.items():
    print(f"{name}: {np.mean(model.predict(moons.X_test) == moons.test_labels):.0%} right")
print(f"majority rate: {majority_rate(moons):.0%}")

# %% [markdown]
# None of the three saw a label. This is one draw, and no fair race, since our regression on logit
# targets could draw only a straight boundary. [Chapter 9](09_two_moons.ipynb) gives every method
# curves, and repeats the comparison.
#
# ## Are the labels private?
#
# In Oak the share gave the votes away outright. That is rare in a large random group, so it is
# tempting to call such groups safe. But an outsider does not need certainty. An employer or an
# insurer will act on a good guess.
#
# So let us be the outsider. We have a classifier, trained on nothing but the release, and it can
# score the groups' own members. The share also tells us *how many* in each group are positive. We
# pick that many, from the highest score down.

# %%
members = pd.DataFrame({"score": kernel.predict_score(X), "share": moons.shares})
by_group = members.groupby(moons.groups)
positives = by_group["share"].transform("sum").round()  # the group's count, on each of its rows
guess = by_group["score"].rank(method="first", ascending=False) <= positives

right = np.mean(guess == moons.train_labels)
chapter.agree(
    right, moons.members_guessed(members["score"]), "Our fraction right and the library's"
)

# %% [markdown]
# A study repeats this on fresh draws, for each number of groups that the paper tries. It also scores
# a lazier outsider, who ignores the features and gives every member the group's commoner label.

# %%
disclosure = disclosure_study(seed, repeats, ["random", "k-means"], GROUP_COUNTS)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.save(disclosure, "disclosure")
chapter.figure(
    group_curves.guess_panels(disclosure, "grouping"),
    "disclosure",
    caption="""In random groups, far more labels can be guessed than are disclosed outright. The height
    above the dotted line is what the release gives away. Lines are means over the repeats.""",
    alt="Labels guessed and labels disclosed against the number of groups, for two kinds of group.",
)
chapter.answer(
    f"""Shares can train a classifier, but it can then be turned on the people in the groups. From
    the shares of {n_groups} random groups of simulated people, ours got
    {moons.accuracy(kernel.predict(moons.X_test)):.0%} of new people's labels right, and {right:.0%}
    of the members' own. Always guessing the members' commoner label gets {moons.blind:.0%}."""
)

# %% [markdown]
# Why do the features help so much? One random group says almost nothing about one member. But all
# the groups together show *which kind of person* is positive, and on the moons a point's place all
# but settles its label. The leak runs through the pattern, which is the very thing that the paper
# wants a classifier to learn.
#
# Fewer groups do protect better, because they teach the pattern less well.
# [Chapter 10](10_uci_groups.ipynb) repeats this test on real records, and
# [chapter 13](13_designing_a_release.ipynb) shows how to choose groups for a release of your own.
#
# ## The paper's claims
#
# Each claim is judged by the book's [rules](../book/verdicts.md). A release *protects* the labels if
# an outsider is wrong about as often with it as without it.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.claims(introduction_claims(disclosure, platt))
chapter.choice(
    "2.1",
    "How groups are formed is not stated.",
    "Random groups of equal size are the main reading. The experiments also use k-means groups.",
)
chapter.choice(
    "2.1",
    "Privacy is not defined.",
    "We measure how many members' labels an outsider guesses, with the release and without it.",
)
chapter.choice(
    "2.2",
    "The logit of a share of 0 or 1 is infinite.",
    "Shares are clipped to [1/n, 1 - 1/n] for n training rows. Chapter 10 also clips them less.",
)
chapter.choice(
    "2.2",
    "It is not stated how the inverted shares become the labelled data of the baseline.",
    "The main reading takes their signs as hard labels, and leaves out groups at exactly one half. "
    "The other regresses on the logits. Rüping's group-mean kernel runs beside both.",
)

# %% [markdown]
# ## Take-aways
#
# - The paper offers shares as a way to keep labels private while a classifier is trained.
# - Judge privacy by what can be guessed. A label can be easy to guess in a group that discloses
#   nothing outright.
# - How much a share reveals depends on how the groups were formed, as well as on their size.
# - A sigmoid turns scores into probabilities. Inverse calibration runs it backwards, and then keeps
#   either each score's sign or the whole score.
# - Inverse calibration needs a curve to be chosen. The paper's own method needs none.
#
# ## Further reading
#
# - [Rüping (2010)](../book/references.md#rueping2010) introduces inverse calibration, with private
#   data mining as one of its uses.
# - [Platt (1999)](../book/references.md#platt1999) fits a sigmoid to a support vector machine's
#   scores, and finds its probabilities about as good as those of a model trained to give them.
# - [Quadrianto and colleagues (2009)](../book/references.md#quadrianto2009) show that labels can be
#   learned consistently from proportions, with uses from politics to spam filtering.
# - [Busa-Fekete and colleagues (2024)](../book/references.md#busafekete2024) measure how much a
#   release helps an outsider to guess a label. Across their experiments, differential privacy gives
#   as good a trade between privacy and usefulness as schemes like shares, or a better one.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 7.1 (on paper)
#
# Each person is positive with probability $\pi$, independently, and groups of $m$ are formed at
# random. Find the probability that a person's label is disclosed outright. How large must $m$ be
# to bring it below 1% when $\pi = 0.5$, and when $\pi = 0.05$? In the second case, whose labels
# are the disclosed ones?

# %% tags=["self-check"]
chapter.self_check("7.1", None)  # your two group sizes, as (first, second), in place of None

# %% [markdown] tags=["solution"]
# A label is disclosed when all $m$ members agree, which has probability $\pi^m + (1 - \pi)^m$.
#
# For $\pi = 0.5$ this is $2^{1 - m}$, which first falls below 0.01 at $m = 8$. For $\pi = 0.05$ the
# first term is negligible, and $0.95^m < 0.01$ needs $m > \log 0.01 / \log 0.95 \approx 89.8$, so
# $m = 90$. Nearly all of those disclosed are negatives. If the label is a rare disease, being
# revealed as healthy may do little harm. So a count of disclosures should say which class is
# disclosed.

# %% [markdown] tags=["exercise"]
# ### Exercise 7.2 (in code)
#
# An outsider often knows a few labels already, such as their own and their friends'. Write
# `deduced_share(labels, groups, known)`, which returns the fraction of the *other* rows whose label the
# outsider can then deduce for certain. `labels` is an array of 0 and 1, `groups` holds each row's
# group, and `known` is True for the rows that the outsider knows. Groups may differ in size.


# %% tags=["starter"]
def deduced_share(labels, groups, known):
    return None  # your code here


# %% [markdown] tags=["solution"]
# The outsider subtracts the known labels from each group's count. That gives the share among the
# remaining members, who are all disclosed if it is 0 or 1. So a mixed group is no guarantee: in Ash,
# the one who voted yes knows both other votes.

# %% tags=["solution"]
import pandas as pd


def deduced_share(labels, groups, known):
    shares = pd.Series(labels[~known]).groupby(groups[~known]).transform("mean")
    return shares.isin([0, 1]).mean()


# %% tags=["check"]
chapter.check("7.2", deduced_share)

# %% [markdown] tags=["exercise"]
# ### Exercise 7.3 (change a parameter)
#
# Rerun the chapter with `n_groups` set to 5, and then to 200. Before you do, predict how the top
# panel of the first figure will change. Then explain what you see from the standard deviation of
# a random group's share.

# %% [markdown] tags=["solution"]
# A random group's share has a standard deviation of about $\sqrt{\pi (1 - \pi) / m}$, where $\pi$
# is the fraction of all rows that are positive. Large groups all have shares near $\pi$, so the panel
# is nearly one colour. Groups of two have shares of 0, 0.5 or 1, and the arcs show through.

# %% tags=["solution"]
for count in (5, 200):
    spread = group_problem("moons", count, "random", seed).shares.std()
    formula = np.sqrt(0.5 * 0.5 / (400 / count))
    print(f"{count} groups: SD {spread:.3f}, formula {formula:.3f}")

# %% [markdown] tags=["exercise"]
# ### Exercise 7.4 (in code)
#
# Implement Rüping's inverse calibration for a straight-line score, $f(x) = b + x^\top \beta$. Choose
# $b$ and $\beta$ by least squares, so that each group's *mean* score comes close to the logit of its
# clipped share. Each group counts once.
#
# Write `inverse_calibration(X, shares, groups, X_new)`, where `X` and `X_new` are arrays of features,
# and `shares` and `groups` have one entry for each row of `X`. Return the probability of each row of
# `X_new`. Do not use the library's classifier.


# %% tags=["starter"]
def inverse_calibration(X, shares, groups, X_new):
    return None  # your code here


# %% [markdown] tags=["solution"]
# For a straight line, the mean of the scores is the score of the mean row. So clip, invert, regress
# on the groups' mean rows, and calibrate. [Chapter 8](08_transductive_classifier.ipynb) calls
# training on mean rows the *abstraction strategy*.

# %% tags=["solution"]
import numpy as np
import pandas as pd
from scipy.special import expit, logit


def inverse_calibration(X, shares, groups, X_new):
    n = len(X)
    targets = pd.Series(logit(np.clip(shares, 1 / n, 1 - 1 / n))).groupby(groups).mean()
    means = pd.DataFrame(X).groupby(groups).mean()
    design = np.column_stack([np.ones(len(means)), means])
    beta = np.linalg.lstsq(design, targets, rcond=None)[0]
    return expit(beta[0] + X_new @ beta[1:])


# %% tags=["check"]
chapter.check("7.4", inverse_calibration)
