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
# # 12. Learning from counts
#
# **Question.** Part II treats a group's share as if it were a label. If we model what was really
# published, a count, how many labels can we recover? And when should we distrust the
# result?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
repeats: int = 2  # Random splits of each of Part II's data sets for the count likelihood
comparison_repeats: int = 2  # How many of those splits its rivals also run on
fresh_repeats: int = 4  # Random splits of each fresh data set, or of your own file
survey_repeats: int = 3  # Random samples of known labels
side_repeats: int = 8  # Repeats of the simulation with clusters and without
group_counts: str = "5,20,150"  # Numbers of groups
grouping: str = "random"  # How rows are grouped: random, k-means or label-dependent
grid: str = "small"  # Settings that the rivals' tuning tries: small or wide
data: str = ""  # Path of a file of your own; empty for the eight fresh data sets
target: str = ""  # The column of that file that holds the labels
positive: str = ""  # The label that counts as positive; empty to have it chosen
exclude: str = ""  # Columns of that file that are no features, separated by commas
max_rows: int = 1500  # A longer file is sampled down to this many rows
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import numpy as np
import pandas as pd

from uncoarsen.core.checks import as_numbers
from uncoarsen.core.notices import collected_notices
from uncoarsen.figures import counts as plots
from uncoarsen.figures.text import literal, percent
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.studies.groups_paper.own import plan_study

chapter = Chapter(
    "12_learning_from_counts",
    seed=seed,
    repeats=repeats,
    comparison_repeats=comparison_repeats,
    fresh_repeats=fresh_repeats,
    survey_repeats=survey_repeats,
    side_repeats=side_repeats,
    group_counts=group_counts,
    grouping=grouping,
    grid=grid,
    data=data,
    target=target,
    positive=positive,
    exclude=exclude,
    max_rows=max_rows,
    scheduler=scheduler,
)
asked = sorted(set(as_numbers(group_counts, "group_counts")))
plan = plan_study(data, target, asked, seed, positive=positive, exclude=exclude, max_rows=max_rows)
few, many = plan.group_counts[0], plan.group_counts[-1]
for notice in plan.notices:
    chapter.say(literal(notice))

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - derive the likelihood of a group's count and its gradient, and fit a model with them;
# - test a method against strong rivals, and on data that its design never saw;
# - check whether a model's probabilities can be believed;
# - explain how real groups can teach a model the opposite of the truth, and what repairs that.
#
# **Before you start:** [chapter 7](07_group_probabilities.ipynb),
# [chapter 8](08_transductive_classifier.ipynb), and the [primer](../book/primer.md) on logistic
# regression, priors and posteriors. **Time:** about 70 minutes.

# %% [markdown]
# ## One group, one count
#
# Take a [group](../book/glossary.md#group) of four people. From their features, some model gives
# person $i$ the probability $p_i$ of having the secret label $z_i = 1$. Then we are told
# that exactly one of the four is positive.
#
# That count tests the model, because the model says how likely each count was. It also tells us
# about the members, because it rules out most ways of labelling them. With four people we can list
# all sixteen ways, and keep those that agree with the count.

# %%
from itertools import product

labellings = np.array(list(product([0, 1], repeat=4)))


def by_listing(p, count):
    """Return the probability of the count, and each member's probability given it."""
    agreeing = labellings[labellings.sum(axis=1) == count]
    chances = np.where(agreeing, p, 1 - p).prod(axis=1)
    return chances.sum(), chances @ agreeing / chances.sum()


p = np.array([0.1, 0.3, 0.6, 0.8])
chance, q = by_listing(p, count=1)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.one_group(p, q, [by_listing(p, count)[0] for count in range(5)], 1),
    "one_group",
    caption=f"""The model expected {p.sum():.1f} positives, and there was only one. So every
    member's probability falls, until the four add up to 1.""",
    alt="""Two bar charts. The left shows the probability of each count from 0 to 4, with the
    published count marked. The right shows four members' probabilities before and after it.""",
)

# %% [markdown]
# Now in symbols. If members are independent given their features, a labelling $z$ of group $g$ has
# the probability
#
# $$
# w(z) = \prod_{i \in g} p_i^{z_i} (1 - p_i)^{1 - z_i}.
# $$
#
# The probability of the count $c_g$ collects all labellings that agree with it:
#
# $$
# P(c_g) = \sum_{z \text{ agrees}} w(z).
# $$
#
# This is the *Poisson-binomial* distribution: a binomial whose coins all have different biases.
# By Bayes' rule, a member's probability after the count is the part of that sum in which they are
# positive:
#
# $$
# q_i = \frac{1}{P(c_g)} \sum_{z \text{ agrees}} w(z)\, z_i .
# $$
#
# So there are two probabilities that a person is positive. We have only $p_i$ for a stranger, but
# $q_i$ for a member of a published group.
#
# Listing labellings is hopeless for a group of 50. The library adds one member at a time instead,
# keeping only the distribution of the running count. You will do the same in exercise 12.2.

# %%
from uncoarsen.groups.count.likelihood import member_probabilities

library = member_probabilities(p, codes=np.zeros(4, dtype=int), counts=np.array([1]))
chapter.agree(q, library, "The listing and the library")

# %% [markdown]
# ## From counts to a model
#
# Now let the probabilities come from a logistic model, $\operatorname{logit} p_i = \beta x_i$.
# Multiplying $P(c_g)$ over the groups gives the
# [count likelihood](../book/glossary.md#count-likelihood) of $\beta$. A good slope makes the
# published counts unsurprising. [Rosenman and Viswanathan](../book/references.md#rosenman2018) fit
# such a model to the precincts of Pennsylvania.
#
# We simulate 120 people with $\beta = 2$, and publish their labels as the counts of 3 groups, or
# of 30. The likelihood sees the counts and never a label.

# %%
from scipy.special import expit
from scipy.stats import poisson_binom

rng = np.random.default_rng(seed)
x = rng.normal(size=120)
labels = rng.random(120) < expit(2 * x)

curves = pd.DataFrame(index=np.linspace(-6, 6, 49))  # the slopes to try
for n in (3, 30):
    members = x.reshape(n, -1)  # one line a group
    counts = labels.reshape(n, -1).sum(axis=1)
    curves[f"{n} groups"] = [
        poisson_binom.logpmf(counts, expit(slope * members)).sum() for slope in curves.index
    ]

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.likelihood_curves(curves, 2),
    "likelihood",
    caption="""The flatter the curve, the less the counts say about the slope. Slopes that come
    within about 2 of the peak explain the counts nearly as well as the best one.""",
    alt="Log-likelihood against the slope, for 3 and 30 groups, with the true slope marked.",
)

# %% [markdown]
# Changing the sign of $\beta$ swaps the two classes, and gives the model's *mirror image*. When all
# [shares](../book/glossary.md#share) are near one half, a model and its mirror image expect almost
# the same counts. Only the small differences between groups can tell them apart, and a few groups
# may not be enough.
#
# ### The gradient
#
# With several features, $\operatorname{logit} p_i = x_i^\top\beta$, and we cannot try every
# $\beta$. We climb instead, which needs the gradient. It takes three steps.
#
# **First,** one labelling is an ordinary logistic regression. The derivative of $\log p_i$ is
# $(1 - p_i)\,x_i$, and that of $\log(1 - p_i)$ is $-p_i\,x_i$. So
#
# $$
# \nabla \log w(z) = \sum_{i \in g} (z_i - p_i)\, x_i .
# $$
#
# **Second,** differentiate the sum over labellings, using $\nabla w = w \, \nabla \log w$:
#
# $$
# \nabla \log P(c_g) = \sum_{z \text{ agrees}} \frac{w(z)}{P(c_g)} \sum_{i \in g} (z_i - p_i)\, x_i .
# $$
#
# **Third,** the weights $w(z) / P(c_g)$ sum to one, and they average $z_i$ to $q_i$. That leaves
#
# $$
# \nabla \log P(c_g) = \sum_{i \in g} (q_i - p_i)\, x_i .
# $$
#
# This is the gradient of logistic regression, with $q_i$ in place of the label. Each member gets a
# stand-in label of their own, which improves as the model does. In Part II all members of a group
# get the same one, the share.
#
# ### The fit
#
# That is all we need. Here are 150 groups of four, with an intercept and two features.

# %%
from scipy.optimize import minimize

X = np.column_stack([np.ones(600), rng.normal(size=(600, 2))])
labels = rng.random(600) < expit(X @ [0.5, 2.0, -1.0])
groups = np.arange(600) // 4
counts = np.bincount(groups, labels).astype(int)  # all that is published


def loss_and_gradient(beta):
    loss, gradient = 0.0, np.zeros(3)
    for g, count in enumerate(counts):
        members = X[groups == g]
        p = expit(members @ beta)
        chance, q = by_listing(p, count)
        loss -= np.log(chance)
        gradient -= (q - p) @ members
    return loss, gradient


beta = minimize(loss_and_gradient, np.zeros(3), jac=True).x
print("true: 0.5, 2.0, -1.0   from the counts:", beta.round(2))

# %% [markdown]
# The library climbs the same surface by another route. It also adds priors, which move the top a
# little, so we compare the surface itself: its height and its slope at the true coefficients.

# %%
from uncoarsen.groups.count.posterior import CountLikelihood

likelihood = CountLikelihood(lambda rows: X[rows], groups, counts)
height, slope, _ = likelihood(np.array([[0.5, 2.0, -1.0]]), group_effect=np.zeros(1))
ours = -np.append(*loss_and_gradient([0.5, 2.0, -1.0]))
chapter.agree(ours, np.append(height, slope), "Our log-likelihood and gradient and the library's")

# %% [markdown]
# A large group needs no exact sum. Its count is nearly normal, with mean $\sum_i p_i$ and variance
# $\sum_i p_i (1 - p_i)$, and the library uses that above 16 members. Its gradient is exercise 12.4.
#
# ## Letting the shares choose the boundary
#
# Real boundaries bend, and a handful of counts cannot pin down a flexible curve. Nor can we
# cross-validate well on so few numbers. `CountLikelihoodClassifier` therefore fits several dozen
# logistic models, each with its own features and its own prior on the coefficients.
#
# | Family | Its guess about the classes |
# |---|---|
# | constant | The features say nothing. |
# | linear | A straight boundary divides them, perhaps across the direction in which the rows vary most, or on one feature. |
# | clusters | The boundary runs through the gaps between clusters of rows. |
# | kernel | The boundary is some smooth curve. |
# | terms | The boundary is straight but for a few steps and products of features. |
#
# Each model is scored by its *evidence*: the count likelihood, averaged over the model's prior.
# A flexible model spreads its prior over many boundaries, most of which fit badly, so it wins only
# if the counts need it. The prediction is the average over all models, each weighted by its
# evidence times its prior probability.
#
# These are not priors in the strict sense, because **the counts help to choose them**. They centre
# the intercept, say which cluster is more likely the positive one, and pick the single features
# and terms that are tried. Features and terms pay for having been picked, with a smaller prior
# probability. Even so the counts are used twice, so we check the probabilities below.
#
# Here are the two moons, published as ten shares.

# %%
from uncoarsen import CountLikelihoodClassifier
from uncoarsen.studies.groups_paper.data import group_problem

moons = group_problem("moons", n_groups=10, seed=seed)
straight = CountLikelihoodClassifier(boundary="linear", random_state=seed)
curved = CountLikelihoodClassifier(random_state=seed)
for model in (straight, curved):
    with collected_notices():  # we look at the doubts ourselves, below
        model.fit(moons.X_train, moons.shares, groups=moons.groups)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
right = [percent(model.score(moons.X_test, moons.test_labels)) for model in (straight, curved)]
models = {"Straight models only": straight, "All models": curved}
chapter.figure(
    plots.boundaries(moons.X_train, moons.train_labels, models),
    "moons",
    caption=f"""What ten shares teach. Straight models get {right[0]} of new rows right, and the
    average of all models gets {right[1]}. Neither sees the colours of the points.""",
    alt="Two maps of probability under the two moons, from straight models and from all.",
)

# %% [markdown]
# The average includes mirror images too. When they hold more than a tenth of the weight, `fit`
# gives a notice that the classes may be the wrong way round.
#
# ## How many labels does it recover?
#
# We designed those families with Part II's five data sets in view, so a good score on them would
# prove little. For a fair test, a rule fixed in advance picks eight fresh ones from R's packages.
# The [data cards](../book/data.md) describe them. A blind rule finds odd tasks: in *Stock market*
# and *Respiratory trial*, one feature gives the label away. We keep all eight, since dropping some
# would be choosing again.
#
# To test a file of your own in their place, set `data` and `target`.
#
# The experiment is Part II's. Two thirds of the rows are published as shares, and the other third
# is the test. Here is one whole trial.

# %%
from uncoarsen.core.seeds import derive_seed
from uncoarsen.studies.counts.accuracy import count_study, fresh_datasets

datasets = plan.datasets if data else fresh_datasets()
problem = group_problem(datasets[0], many, grouping, seed)  # splits the rows and hides the labels

model = CountLikelihoodClassifier(random_state=derive_seed(seed, "count", datasets[0], 0))
with collected_notices():
    model.fit(problem.X_train, problem.shares, groups=problem.groups)
accuracy = model.score(problem.X_test, problem.test_labels)

fits = count_study(seed, fresh_repeats, plan.group_counts, grouping, datasets)
in_study = fits.query("n_groups == @many")["accuracy"].iloc[0]
chapter.agree(accuracy, in_study, "Our accuracy and the study's")

# %% [markdown]
# The rivals run on the same splits.
#
# - The **transductive classifier** and the **group-mean kernel** of Part II get their best chance.
#   Held-out shares choose their settings, and their threshold matches the
#   [prevalence](../book/glossary.md#prevalence).
# - **Two-means** is the sceptic's rival. It cuts the rows into two clusters, and calls positive the
#   one whose size is nearer the prevalence. It ignores the groups altogether.
# - The [majority rate](../book/glossary.md#majority-rate) and the
#   [supervised ceiling](../book/glossary.md#supervised-ceiling) frame the results. The ceiling is a
#   support vector machine that sees every label, so another model can pass it.

# %%
from uncoarsen.studies.counts.rivals import comparison_study, leads

fresh = comparison_study(datasets, seed, fresh_repeats, plan.group_counts, grouping, grid)
means = fresh.pivot_table("accuracy", "n_groups", "method", sort=False)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.accuracy_lines(means),
    "fresh",
    caption="""Test accuracy as the same rows are published in more, and so smaller, groups. Each
    point is a mean over the data sets and their splits.""",
    alt="Test accuracy against the number of groups, for four methods between two yardsticks.",
)

# %% [markdown]
# Is a gap between two lines real? We take
# [paired differences](../book/glossary.md#paired-difference), one for each data set. The data sets
# differ far more than the splits do, so they set the width of the interval.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
ahead = leads(fresh)
chapter.table(
    ahead,
    "leads",
    view=plots.leads_view(ahead),
    caption="""The count likelihood's lead over each rival in points of accuracy, with its 95%
    interval. An interval that includes 0 leaves the lead in doubt.""",
)
view, best = plots.methods_view(fresh)
chapter.table(
    fresh,
    "fresh_methods",
    view=view,
    bold=best,
    caption="Every method on every data set: test accuracy in percent, the best without labels in bold.",
    fold=True,
)

# %% [markdown]
# ### When a few groups lose
#
# A mean hides losses, and the largest come with the fewest groups.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
first = fits.query("n_groups == @few")
behind = first[first["accuracy"] < first["majority"]]
chapter.say(
    f"With {few} groups, {len(behind)} of the {len(first)} fits did worse than always guessing the "
    f"commoner label. Of those, {behind['warned'].sum()} gave the notice about the mirror image."
)

# %% [markdown]
# Five shares are five numbers, too few to locate a boundary among many features. With so few, most
# of the work is done by the unlabelled rows. They show the clusters, and the shares say which
# cluster is which.
#
# That can fail in two ways. The classes may not follow the clusters, and then the boundary is
# nearly arbitrary. Or the shares may name the clusters the wrong way round, which turns a good
# boundary into a terrible one: 80% right becomes 20%. One such split can cost a data set many
# points.
#
# A simulation isolates the first cause. It has 400 rows and eight features, and the same best
# boundary twice: once between two clusters, and once through a single round cloud.

# %%
from uncoarsen.studies.counts.structure import structure_study

structure = structure_study(seed, side_repeats)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.table(
    structure,
    "structure",
    view=plots.means_view(structure, "shape"),
    caption="""Test accuracy in percent, ± one standard error. Without clusters to lean on, the
    counts must find the boundary themselves, and that takes many groups.""",
)

# %% [markdown]
# In Part II's four real data sets, the classes do follow the clusters. That is why a few groups go so
# far there, and why two-means, which never looks at a group, does so well.

# %%
from uncoarsen.studies.groups_paper.data import DATASETS, TITLES

familiar = comparison_study(DATASETS, seed, min(repeats, comparison_repeats), asked, grouping, grid)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
view, best = plots.methods_view(familiar.replace({"dataset": TITLES}))
chapter.table(
    familiar,
    "methods",
    view=view,
    bold=best,
    caption="The same comparison on Part II's data, which shaped the count likelihood and flatter it.",
    fold=True,
)

# %% [markdown]
# ## Can we believe the probabilities?
#
# Probabilities are [calibrated](../book/glossary.md#calibration) if, of all rows given 0.8, about
# 80% are positive, and likewise for every other value. A *reliability plot* checks this. It sorts
# the test rows into bins by predicted probability, and plots each bin's true share of positives.

# %%
from uncoarsen.studies.counts.accuracy import reliability

bins = reliability(fits)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.reliability_plot(bins),
    "reliability",
    caption="""Calibrated probabilities lie on the diagonal. A curve flatter than the diagonal
    belongs to a model that is too sure. Larger dots hold more of the test rows.""",
    alt="For each number of groups, the share of positives against the predicted probability.",
)
chapter.save(bins, "reliability")

# %% [markdown]
# With many groups the dots keep near the diagonal. With few, the curve tends to be flatter, so
# treat a confident probability from a handful of shares with some doubt.
#
# Calibration alone is cheap: giving everyone the prevalence is calibrated, and useless. The
# [Brier score](../book/glossary.md#brier-score), the mean of $(p_i - z_i)^2$, rewards probabilities
# that are both calibrated and decisive. It is 0 for a perfect forecast and 0.25 for always saying
# one half. We shall need it next.
#
# ## Where the fallacy wins: renters by state
#
# So far we formed the groups ourselves. Real groups form themselves, and that changes everything.
#
# Take 10,000 American borrowers. We know each one's income and loan, and publish only the share of
# renters in each state. Do richer people rent more often, or less? Compare the states, and then,
# since we have the hidden answers, the people.

# %%
from uncoarsen.datasets.bundled import load

loans = load("loans").frame
summary = {
    "income": ("annual_income", "median"),
    "share": ("rents", "mean"),
    "size": ("rents", "size"),
}
states = loans.groupby("state").agg(**summary)
tenths = loans.groupby(pd.qcut(loans["annual_income"], 10)).agg(**summary)  # an oracle's view

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.renters(states, tenths),
    "renters",
    caption="""Richer states have more renters, but richer people rent less. Larger dots hold more
    borrowers, and each line is fitted to its dots.""",
    alt="""Two plots of the share who rent against income. Across states the line rises. Across
    tenths of people it falls.""",
)

# %% [markdown]
# The likely reason is that homes are dear where incomes are high. A model that sees only the
# left panel learns that the rich rent. This is the
# [ecological fallacy](../book/glossary.md#ecological-fallacy): taking a pattern among groups for a
# pattern among their members.
#
# A likelihood is no protection. Suppose that living in a state shifts everyone's logit, for reasons
# that no feature records. Part of the shift goes with the state's mean features $\bar x_g$, and the
# rest, $u_g$, does not:
#
# $$
# \operatorname{logit} p_i = \beta x_i + \gamma \bar x_g + u_g .
# $$
#
# Average this over the state, and its mean logit is $(\beta + \gamma)\, \bar x_g + u_g$. The count
# of a large group depends on little else. So the counts reveal the *sum* $\beta + \gamma$, and
# however many states there are, they hardly say how it divides
# ([Wakefield](../book/references.md#wakefield2004)). For renters, $\gamma$ is large enough to
# reverse the sign. More often it has the sign of $\beta$, and merely makes the model too sure.
#
# ### What can be done
#
# **[Hedge](../book/glossary.md#hedge).** One release cannot tell how much its groups mislead, but
# many can tell how much such groups *tend* to. So the classifier keeps only a fraction, `trust_`,
# of each person's departure from their group's logit. With a trust of 0, every member gets the
# group's share. The fraction was learned from schools, villages and states whose labels are known.
# Random groups are trusted fully.
#
# **Ask a few people.** Known labels show $\beta$ directly, by comparing people whose states are
# alike. With them, the classifier fits $\gamma$ as well:
#
# ```python
# model.fit(X, shares, groups=states, known=rents)  # NaN but for a random sample
# ```
#
# We try both on the renters, and on a kinder case: 45,000 voters of 2016, with each state's share
# for Trump. Neither was among the data that taught the hedge. Everyone is a member of a published
# group, so we guess from $q_i$. A guess made with probability 0.9 should be right nine times in
# ten, so the mean of $\max(q_i, 1 - q_i)$ is the accuracy that a model *implies*.

# %%
from uncoarsen.studies.counts.states import states_study

beliefs = states_study(seed, survey_repeats)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.table(
    beliefs,
    "belief",
    view=plots.beliefs_view(beliefs),
    caption="""Accuracy achieved and implied, in percent, and the Brier score. Known labels are a
    random sample, and are not scored. The logistic regression learns from them alone, and is then
    given each state's count.""",
)
renting = beliefs.query("task == 'Renters'").groupby("method")["accuracy"].mean().map(percent)
ours, majority = means["count likelihood"].map(percent), percent(means["majority rate"].mean())
rival = means[["transductive", "group-mean kernel", "two-means"]].max(axis=1).map(percent)
where = "On your file" if data else "On eight data sets that played no part in its design"
chapter.answer(
    f"""{where}, a model of the counts labels {ours[few]} of new rows correctly from {few}
    {grouping} groups, and {ours[many]} from {many}. Its best rival gets {rival[few]} and
    {rival[many]}, and always guessing the commoner label {majority}.

    Distrust it when groups are few, and above all when they are real places. Told each US state's
    share of renters, it labels {renting["counts, hedged"]} of the people correctly. Giving everyone
    their state's commoner answer gets {renting["the state's share alone"]}."""
)

# %% [markdown]
# Read the renters' rows from the top. Without the hedge, the model is sure of itself and worse than
# having no model. The hedge shrinks both the boast and the damage, but it cannot turn a wrong sign
# round. Known labels can.
#
# For the voters, places and people point the same way, and the counts recover most votes. That
# sounds like a breach of the secret ballot. But the features include each voter's party, which
# gives most votes away without any share. To judge a release, always ask what could be guessed
# without it. [Chapter 13](13_designing_a_release.ipynb) builds on that question.
#
# Notice, too, how much a plain logistic regression gets from the same few labels. Beside real
# groups, a small survey is worth more than any cleverness with the shares.
#
# ## Beyond two classes
#
# With several parties, a group publishes one count for each. Give each member one probability a
# class, and the three steps of the gradient go through unchanged. Earlier data can serve as a
# prior, as the [groups paper](../book/references.md#groupspaper) suggests in closing: last year's
# model becomes one more family, and competes on evidence like the rest. The
# [manual](../book/manual/group-estimators.md) shows both.
#
# All this needs one row a person. If you have only each group's totals, turn to
# [chapter 18](18_split_tickets.ipynb).

# %% [markdown]
# ## Take-aways
#
# - A share is a count, and a count has a likelihood. It turns $p_i$, a probability for a stranger,
#   into $q_i$, a probability for a member. Its gradient is that of logistic regression, with $q_i$
#   as the label.
# - With few groups the clusters draw the boundary and the shares only name its sides. Where classes
#   do not follow clusters, a few shares teach little.
# - Judge a method on data that its design never saw, and beside the simplest rival that could
#   explain its success.
# - Counts show what features and neighbourhoods do together, and the sum can have the wrong sign.
#   A hedge limits the damage, a few known labels repair it, and more groups do neither.
# - High accuracy does not show that a release leaked. Compare it with what the features gave away
#   already.
#
# ## Further reading
#
# - [Rosenman and Viswanathan (2018)](../book/references.md#rosenman2018) fit the Poisson-binomial
#   likelihood, through its normal approximation, to over four million voters.
# - [Wakefield (2004)](../book/references.md#wakefield2004) sets out what the margins of a table can
#   and cannot identify, and how much a survey of individuals adds.
# - [Glynn and Wakefield (2010)](../book/references.md#glynn2010) review hierarchical models that
#   take in a little individual data, and recommend a sensitivity analysis when there is none.
# - [Quadrianto and others (2009)](../book/references.md#quadrianto2009) and
#   [Yu and others (2013)](../book/references.md#yu2013) meet the same problem in machine learning,
#   as *learning from label proportions*. The second also treats the secret labels as unknowns, but
#   in a support vector machine.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 12.1 (on paper)
#
# Three members have $p = (0.9, 0.5, 0.2)$, and exactly one of them is positive.
#
# 1. Find the probability of that count, and each $q_i$.
# 2. Add the same number $t$ to all three logits. Show that no $q_i$ changes.
# 3. A hidden trait shifts all logits of a group by the same amount. If we knew the true slopes,
#    would it spoil our guesses about the group's members? Why, then, is the trait a problem?

# %% tags=["self-check"]
chapter.self_check("12.1", None)  # (the count's probability, the first member's q) in place of None

# %% [markdown] tags=["solution"]
# 1. The three ways to have one positive have probabilities $0.9 \cdot 0.5 \cdot 0.8 = 0.36$,
#    $0.1 \cdot 0.5 \cdot 0.8 = 0.04$ and $0.1 \cdot 0.5 \cdot 0.2 = 0.01$. They sum to $0.41$, so
#    $q = (36, 4, 1) / 41$.
# 2. Write $r_i = p_i / (1 - p_i)$ for the odds. A labelling has probability
#    $\prod_i (1 - p_i) \prod_i r_i^{z_i}$, and the first product is the same for all labellings.
#    The shift multiplies each $r_i$ by $e^t$, and so the second product by $e^{tc}$ for every
#    labelling with the count $c$. Both factors cancel in Bayes' rule.
# 3. No: by part 2, the count removes any shift that the whole group shares. The trouble is in
#    *learning* the slopes. They are learned from how counts differ between groups, and that is
#    just what the trait distorts.

# %% [markdown] tags=["exercise"]
# ### Exercise 12.2 (in code)
#
# Write `given_count(p, count)`, which takes an array of members' probabilities and returns the
# array of their $q_i$. Do not list the labellings, so that it works for 100 members. It helps that
# `np.convolve(a, b)` gives the distribution of the sum of two independent counts whose
# distributions are `a` and `b`.


# %% tags=["starter"]
def given_count(p, count):
    return None  # your code here


# %% [markdown] tags=["solution"]
# One member's count has the distribution $(1 - p_i, p_i)$. Convolving these gives the distribution
# for any set of members, and Bayes' rule needs it for the whole group and for "the others".

# %% tags=["solution"]
import numpy as np


def given_count(p, count):
    def distribution(members):
        so_far = np.ones(1)
        for chance in members:
            so_far = np.convolve(so_far, [1 - chance, chance])
        return so_far

    if count == 0:
        return np.zeros(len(p))
    others = [distribution(np.delete(p, i))[count - 1] for i in range(len(p))]
    return p * np.array(others) / distribution(p)[count]


# %% tags=["check"]
chapter.check("12.2", given_count)

# %% [markdown] tags=["exercise"]
# ### Exercise 12.3 (change a parameter)
#
# Set `grouping` to `"label-dependent"`, so that positives tend to land in the same groups, and
# rerun the chapter. Predict first: with five groups, what happens to the accuracy and to the
# notices about the mirror image? Do such groups meet the model's assumption?

# %% [markdown] tags=["solution"]
# Here are five groups of each kind, on Part II's data.

# %% jupyter={"source_hidden": true} tags=["solution", "hide-input"]
for how in ("random", "label-dependent"):
    rerun = count_study(seed, repeats, [5], how)
    chapter.say(
        f"With {how} groups, accuracy is {percent(rerun['accuracy'].mean())}, and "
        f"{rerun['warned'].sum()} of {len(rerun)} fits give the notice."
    )

# %% [markdown] tags=["solution"]
# The shares now lie far apart, so a model and its mirror image expect very different counts. That
# removes the main risk of having few groups. Part II's data seldom run that risk, so look for the
# change on the fresh data sets.
#
# The assumption fails, though. Of two people with the same features, the one in the group with the
# higher share is more often positive, because the label itself chose the group. Here the unseen
# difference points the *same* way as the features. So the boundary stays about right, but the model
# is pushed towards too steep a slope, and towards too much confidence.

# %% [markdown] tags=["exercise"]
# ### Exercise 12.4 (in code)
#
# For a large group, treat the count $c$ as normal, with mean $\mu = \sum_i p_i$ and variance
# $v = \sum_i p_i (1 - p_i)$. Apart from a constant, its log-likelihood is
#
# $$
# -\tfrac12 \log v - \frac{(c - \mu)^2}{2v}.
# $$
#
# Derive its gradient with respect to $\beta$, and write it as `normal_gradient(beta, X, count)`.
# `X` holds the features of one group, with one row a member.


# %% tags=["starter"]
def normal_gradient(beta, X, count):
    return None  # your code here


# %% [markdown] tags=["solution"]
# Both $\mu$ and $v$ move with $\beta$. With $v_i = p_i (1 - p_i)$, we have
# $\nabla \mu = \sum_i v_i x_i$ and $\nabla v = \sum_i v_i (1 - 2 p_i)\, x_i$. Write $r = c - \mu$.
# The chain rule gives
#
# $$
# \frac{r}{v} \, \nabla \mu + \frac{r^2 / v - 1}{2v} \, \nabla v .
# $$
#
# The first term moves the expected count towards the published one. The second widens the
# distribution if the count is more than one standard deviation away, and narrows it otherwise.

# %% tags=["solution"]
from scipy.special import expit


def normal_gradient(beta, X, count):
    p = expit(X @ beta)
    each = p * (1 - p)
    r, v = count - p.sum(), each.sum()
    return r / v * (each @ X) + (r**2 / v - 1) / (2 * v) * ((each * (1 - 2 * p)) @ X)


# %% tags=["check"]
chapter.check("12.4", normal_gradient)

# %% [markdown] tags=["exercise"]
# ### Exercise 12.5 (in code)
#
# A colleague wants to know how well a release predicts *strangers*, people who are not in it. They
# mark a third of the rows as `new`, and score the probabilities below against those rows' labels.
# With small groups, the result beats the supervised ceiling.
#
# ```python
# def guess_strangers(X, labels, groups, new):
#     shares = group_shares(labels, groups)
#     model = CountLikelihoodClassifier(random_state=0).fit(X, shares, groups=groups)
#     return model.member_proba_[new]
# ```
#
# Find the fault, and write a sound `guess_strangers`. All four arguments are NumPy arrays, and `new`
# is Boolean.


# %% tags=["starter"]
def guess_strangers(X, labels, groups, new):
    return None  # your code here


# %% [markdown] tags=["solution"]
# The new rows are no strangers. Their labels are in the counts, and `member_proba_` reads them back
# out: a member of a group with a count of 0 is known for certain. Using `predict_proba` removes
# most of that leak, but their labels would still have trained the model. Leave them out of the
# shares as well.
#
# To find any leak, change the test labels and see whether a prediction moves.

# %% tags=["solution"]
from uncoarsen import CountLikelihoodClassifier
from uncoarsen.groups.grouping import group_shares


def guess_strangers(X, labels, groups, new):
    shares = group_shares(labels[~new], groups[~new])
    model = CountLikelihoodClassifier(random_state=0).fit(X[~new], shares, groups=groups[~new])
    return model.predict_proba(X[new])[:, 1]


# %% tags=["check"]
chapter.check("12.5", guess_strangers)
