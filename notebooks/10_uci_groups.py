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
# # 10. Shares of real data
#
# **Question.** On credit, medical and voting records, is the transductive classifier better than
# inverse calibration? And do the shares keep those records private?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
repeats: int = 1  # Random splits for each setting
extra_repeats: int = 3  # Further splits for random groups, which are the noisiest
group_counts: list = [5, 10, 20, 30, 50, 100, 150]  # Numbers of groups
grid: str = "small"  # Settings that tuning tries: small or wide
data: str = ""  # Path of a file of your own; empty for the paper's four data sets
target: str = ""  # The column of that file that holds the labels
positive: str = ""  # The label that counts as positive; empty to have it chosen
exclude: str = ""  # Columns of that file that are no features, separated by commas
max_rows: int = 1500  # A longer file is sampled down to this many rows
regressor: str = ""  # Import path of a regressor, with any settings; empty for the paper's three
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import numpy as np
import pandas as pd

from uncoarsen.core.checks import as_numbers
from uncoarsen.figures import group_curves, group_tables
from uncoarsen.figures.text import literal, percent
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.studies.groups_paper import results as summaries
from uncoarsen.studies.groups_paper.accuracy import accuracy_study
from uncoarsen.studies.groups_paper.checks import CALIBRATION_CHECKS, RULES, checks_study
from uncoarsen.studies.groups_paper.claims import uci_claims
from uncoarsen.studies.groups_paper.data import TITLES, group_problem
from uncoarsen.studies.groups_paper.own import plan_study

chapter = Chapter(
    "10_uci_groups",
    seed=seed,
    repeats=repeats,
    extra_repeats=extra_repeats,
    group_counts=group_counts,
    grid=grid,
    data=data,
    target=target,
    positive=positive,
    exclude=exclude,
    max_rows=max_rows,
    regressor=regressor,
    scheduler=scheduler,
)
group_counts = sorted(set(as_numbers(group_counts, "group_counts")))

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - predict when hard labels must fail;
# - weigh a method's gain against the other choices in an experiment;
# - measure what a release of real records gives away;
# - test a claim of sensitivity by varying the thing in question;
# - measure what tuning on secret labels would add;
# - run the whole protocol on a file of your own.
#
# **Before you start:** [chapter 9](09_two_moons.ipynb), and the binomial distribution.
# **Time:** about 55 minutes.

# %% [markdown]
# ## Four real data sets (§4.2b)
#
# The [paper](../book/references.md#groupspaper) takes four [data sets](../book/data.md) from the
# UCI Machine Learning Repository, each with a label that someone might wish to keep private.
#
# - **[Australian](../book/references.md#quinlan1987):** the decision on a credit-card application.
# - **[Breast Cancer](../book/references.md#wolberg1990):** whether a tissue sample is malignant.
# - **Heart:** whether a patient has heart disease.
# - **Votes:** the party of a member of the 1984 US House of Representatives, from 16 of their
#   votes. The paper calls these election data.
#
# The protocol is that of chapter 9. As there, the paper's printed tables were not available for
# comparison. To [use a file of your own](../book/manual/reruns.md) in their place, set the parameters
# `data` and `target`.

# %%
datasets, group_counts, notices = plan_study(
    data, target, group_counts, seed, positive=positive, exclude=exclude, max_rows=max_rows
)
fewest, middle, most = (group_counts[i] for i in (0, len(group_counts) // 2, -1))

# %% jupyter={"source_hidden": true} tags=["hide-input"]
for notice in notices:
    chapter.say(literal(notice))
if regressor:
    chapter.say(f"This run uses {literal(regressor)}, untuned, in place of the paper's regressors.")

# %% [markdown]
# ### One cell of the tables
#
# Take the first data set, and the abstraction strategy this time. `group_problem` does the splitting
# and grouping that chapter 9 did by hand. Each method is tuned on the shares, and the test labels
# are used only to score it.

# %%
from uncoarsen import InverseCalibrationClassifier, TransductiveClassifier
from uncoarsen.core.estimators import from_import_path
from uncoarsen.core.seeds import derive_seed
from uncoarsen.groups.tuning import TunedGroupClassifier

problem = group_problem(datasets[0], middle, "random", seed)
folds = derive_seed(seed, "folds", datasets[0], 0, "random", middle)
inner = from_import_path(regressor) if regressor else "rbf"
methods = {
    "transductive": TransductiveClassifier(inner, "abstraction"),
    "logit targets": InverseCalibrationClassifier(inner, "abstraction"),
    "hard labels": InverseCalibrationClassifier(inner, "abstraction", targets="labels"),
}
by_hand = {}
for name, method in methods.items():
    model = method if regressor else TunedGroupClassifier(method, grid, random_state=folds)
    model.fit(problem.X_train, problem.shares, groups=problem.groups)
    by_hand[name] = 100 * np.mean(model.predict(problem.X_test) == problem.test_labels)
    print(f"{name}: {by_hand[name]:.1f}% right, from {middle} random groups")

# %% [markdown]
# The study repeats this for every data set, kind and number of groups, strategy and regressor. Random
# groups give the noisiest results, so they get `extra_repeats` more splits.

# %%
design = {"grid": grid, "extra_repeats": extra_repeats}
study = accuracy_study(
    datasets, seed, repeats, group_counts, hard_labels=True, regressor=regressor, **design
)
results = summaries.in_points(study)  # accuracies as percentages
random = results[results["grouping"] == "random"]

same = results[results["dataset"] == str(datasets[0])].query(
    "repeat == 0 and grouping == 'random' and n_groups == @middle and strategy == 'abstraction'"
)
same = same if regressor else same.query("regressor == 'rbf'")
chapter.agree(list(by_hand.values()), same["accuracy"], "Our accuracies and the study's")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
curves = summaries.accuracy_curves(results)
chapter.save(curves, "curves")
chapter.save(results, "runs")
chapter.figure(
    group_curves.accuracy_panels(curves.query("grouping == 'random'"), "dataset", "strategy"),
    "datasets",
    caption="""Mean accuracy on random groups, over the repeats and regressors. The transductive line
    and the logit targets' line often hide each other. A line on the majority rate does no better
    than giving every row the same label. The tables below add k-means groups.""",
    alt="Accuracy against the number of groups, for each data set and strategy.",
)
printed = {"australian": 4, "breast_cancer": 5, "heart": 6, "votes": 7}
for name in results["dataset"].unique():
    table = summaries.accuracy_table(results, name)
    chapter.table(
        table,
        name,
        **group_tables.accuracy_layout(table),
        caption=f"{TITLES[name]}: test accuracy (%), as mean ± SD. A row's best is in bold.",
        fold=True,
        paper=None if data or regressor else f"Table {printed[name]}",
    )

# %% [markdown]
# On the paper's data, abstraction is the better strategy. It stalled on the moons, because it
# averages curves away. On these four sets a nearly straight boundary will do, and group means are
# enough to find it. The concrete strategy now has a handicap of its own, which we come to shortly.
#
# ## The paired difference
#
# As in chapter 9, we subtract each baseline's accuracy from the transductive method's on the same
# groups, and average within each repeat.
#
# One thing has changed. The moons were drawn afresh each time, but here every repeat splits the same
# rows. So the intervals describe *these* rows. For the populations behind them, they would be too
# narrow ([Nadeau and Bengio](../book/references.md#nadeau2003)).

# %% jupyter={"source_hidden": true} tags=["hide-input"]
gains = summaries.mean_gains(results, ["grouping", "strategy", "n_groups"])
chapter.save(gains, "gains")
chapter.figure(
    group_curves.difference_panels(
        gains.query("grouping == 'random'"), "reading", "Transductive gain (points)"
    ),
    "difference",
    caption="""The transductive gain over each reading of the baseline, on random groups, with 95%
    intervals shaded.""",
    alt="Paired differences with shaded intervals against the number of groups, for each strategy.",
)
overall = summaries.mean_gains(results, ["grouping"], kernel=True)
chapter.table(
    overall,
    "overall",
    view=group_tables.gains_layout(overall, "grouping"),
    caption="""The transductive gain in points, averaged over all settings, with its 95% interval where
    there are repeats to give one. Below zero, the rival is the better.""",
)

# %% [markdown]
# The table includes the group-mean kernel, which is inverse calibration as its inventor wrote it. The
# paper does not seem to have run that form, so no verdict rests on it. But a reader who is choosing a
# method should know how it does. Unlike the concrete strategy, it never asks one member to match a
# whole group's share, so its scores are not shrunk, and the threshold 0.5 suits them.
#
# ### When hard labels must fail
#
# The moons had equal classes, so about half of their groups were labelled positive. Real data rarely
# oblige. If the prevalence $\pi$ is well below one half, a large random group almost never has a
# positive majority.
#
# A random group of $m$ rows has about a Binomial$(m, \pi)$ count of positives. Let $u$ be the chance
# that this count is above $m / 2$, and $v$ the chance that it is below. Treating the $G$ groups as
# independent, no group is labelled positive with probability $(1 - u)^G$, and none negative with
# probability $(1 - v)^G$. In either case the classifier sees a single class, and must give every
# row that label.

# %%
from scipy import stats

rows = []
for dataset in datasets:
    shares = group_problem(dataset, fewest, "random", seed).shares
    for G in group_counts[:3]:
        m, prevalence = round(len(shares) / G), shares.mean()
        u = stats.binom.sf(m // 2, m, prevalence)
        v = stats.binom.cdf((m - 1) // 2, m, prevalence)
        ties = (1 - u - v) ** G  # all tied: counted in both cases, so take it off once
        rows.append([str(dataset), prevalence, G, (1 - u) ** G + (1 - v) ** G - ties])
chances = pd.DataFrame(rows, columns=["dataset", "prevalence", "n_groups", "one_class"])

# %% jupyter={"source_hidden": true} tags=["hide-input"]
view = chances.replace({"dataset": TITLES}).assign(prevalence=chances["prevalence"].map(percent))
view = view.pivot(index=["dataset", "prevalence"], columns="n_groups", values="one_class")
chapter.table(
    chances,
    "one_class",
    view=view.map(percent).rename(columns="{}\ngroups".format).rename_axis(["Data", "Prevalence"]),
    caption="""The approximate chance that no two random groups get opposite hard labels. It grows as
    the groups get larger, and as the prevalence moves away from one half.""",
)

# %% [markdown]
# Shares of 0.30 and 0.40 still differ, though both round to "no". So the abstraction strategy can
# learn from shares where hard labels have nothing left.
#
# The concrete strategy can learn from them too, but cannot show it. As
# [chapter 8](08_transductive_classifier.ipynb) found, its outputs huddle around the prevalence,
# where the threshold 0.5 may never reach them.
#
# ## What the fixed threshold costs
#
# To measure that, the study scored each fitted model a second time, with its threshold matched to
# the prevalence. Nothing else changed: the settings remain those that were tuned for 0.5.
#
# Matching need not win. If one class is rare and the features say little about it, the most accurate
# rule is never to predict that class, and 0.5 does just that.

# %%
own = random[random["method"] == "transductive"]
own = own.assign(gain=own["accuracy_at_prevalence"] - own["accuracy"])
costs = summaries.over_repeats(own, ["strategy", "dataset", "n_groups"], "gain")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.save(costs, "threshold")
chapter.figure(
    group_curves.difference_panels(
        costs.replace({"dataset": TITLES}), "dataset", "Gain from matching (points)"
    ),
    "threshold",
    caption="""Everything above zero is accuracy that the threshold 0.5 throws away, on random groups.
    The shading gives 95% intervals.""",
    alt="The gain from moving the threshold against the number of groups, for each strategy.",
)
chapter.say(
    f"""Under the concrete strategy, matching the threshold changes the mean accuracy by
    {own.query("strategy == 'concrete'")["gain"].mean():+.1f} points.""".replace("-", "−")
)

# %% [markdown]
# Set that beside the gains over the two baselines. A choice that the paper settles in half a sentence
# can matter more than the one that it is about.
#
# Under the concrete strategy the cost is highest where the prevalence is furthest from one half, as
# chapter 8's formula predicts. It falls away at both ends: small groups shrink the outputs little,
# and very large ones teach too little for much to be lost.
#
# ## Are the records private?
#
# The paper offers shares as protection for just such records as these. So the study also played
# [chapter 7](07_group_probabilities.ipynb)'s outsider: it scored each group's own members with the
# group-mean kernel, and called the right number of them positive.

# %%
outsider = random[random["method"] == "group-mean kernel"]
guessed = outsider.groupby("n_groups")[["members", "blind"]].mean()

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    group_curves.guess_panels(outsider.replace({"dataset": TITLES}), "dataset"),
    "members",
    caption="""The height above the dotted line is what a release of random groups gives away about the
    people in it. The outsider sees the features and the shares, and not one label.""",
    alt="Members' labels guessed against the number of groups, above a flat line for blind guessing.",
)
lead = overall.query("grouping == 'random'").set_index("reading")
gain = lead.apply(group_tables.with_interval, axis=1)
level = random.groupby(["method", "strategy"])["accuracy"].mean()
chapter.answer(
    f"""On random groups, the paper's method gains {gain["hard labels"]} points of accuracy over
    rounding the shares to labels, and {gain["logit targets"]} over regressing on their logits.
    Brackets give 95% intervals. It gets {level["transductive", "concrete"]:.0f}% of new labels right
    when trained on rows, and {level["transductive", "abstraction"]:.0f}% on group means. Inverse
    calibration in its original form gets {level["group-mean kernel", "groups"]:.0f}%.

    As for privacy: from the shares of only {fewest} groups, an outsider guessed
    {guessed["members"][fewest]:.0f}% of the members' labels, against
    {guessed["blind"][fewest]:.0f}% without them."""
)

# %% [markdown]
# How can a handful of numbers give away hundreds of labels? They do not carry the labels. Where the
# features fall into two clumps, as benign and malignant samples do, the clumps are there for anyone
# to see. The shares need only say which clump is which. A release is safest where the features say
# least about the label, and that is also where a classifier is of least use.
#
# ## Does the calibration function matter?
#
# The paper's case against inverse calibration is that it is sensitive to the function chosen. Any
# distribution function turns scores into probabilities, so its inverse, the quantile function, turns
# shares into scores. The logit comes from the logistic distribution. Here are three others.

# %%
inverses = {
    "logit": stats.logistic.ppf,
    "probit": stats.norm.ppf,
    "complementary log-log": stats.gumbel_l.ppf,
    "Cauchy": stats.cauchy.ppf,
}
examples = [0.01, 0.4, 0.6, 0.99]
scores = pd.DataFrame({name: inverse(examples) for name, inverse in inverses.items()}, examples)
print(scores.T.round(2))

# %% [markdown]
# Each row is a function, and each column a share. The table suggests what to expect.
#
# - **Hard labels** use only the signs. All the symmetric functions give the same signs, and so the
#   same classifier. The complementary log-log crosses zero at a share of $1 - 1/e \approx 0.63$, so
#   it labels some groups with a positive majority as negative.
# - **Logit targets** use the sizes as well, so every function gives other targets. These differ most
#   at extreme shares, which only small groups have.
#
# We try each function under both readings. We also loosen the clipping, which has so far kept shares
# $1/n$ away from 0 and 1. Each variant is tuned afresh with the RBF network, under both strategies.

# %%
checks = checks_study(datasets, seed, repeats, [fewest, most], ["random"], **design)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.save(checks, "checks")
varied = checks.assign(reading=checks["check"].map(CALIBRATION_CHECKS)).query("variant != 'logit'")
changes = summaries.over_repeats(varied, ["reading", "variant", "n_groups"], "gain")
chapter.figure(
    group_curves.variant_panels(changes, "Accuracy less the logit's (points)", "reading"),
    "calibration",
    caption="""What replacing the logit does on random groups, with 95% intervals. A mark on the vertical
    line means that the choice made no difference.""",
    alt="Dots with intervals for four variants of the calibration function, beside a line at zero.",
)

# %% [markdown]
# The symmetric functions change little. The one that matters is the lopsided complementary log-log,
# and only when groups are small. It turns narrow majorities negative, and sends a share of 0 much
# further from the middle than a share of 1. Both faults push rows towards "no".
#
# ## What tuning on secret labels would add
#
# The paper mentions cross-validation, and also recording the best accuracy. It does not say what
# the cross-validation was scored against. That matters, because choosing a setting by its test score
# and then reporting that score is biased upwards
# ([Cawley and Talbot](../book/references.md#cawley2010)).
#
# Here is the temptation, on the trial that we ran by hand. We tune on the shares, and then peek at
# how every setting would have scored.

# %%
tuned = TunedGroupClassifier(
    TransductiveClassifier("rbf", "abstraction"), "wide", random_state=folds
)
tuned.fit(problem.X_train, problem.shares, groups=problem.groups)
honest = tuned.score(problem.X_test, problem.test_labels)

peeked = []
for setting in tuned.cv_results_[["gamma", "penalty"]].to_dict("records"):
    model = TransductiveClassifier("rbf", "abstraction", regressor_params=setting)
    model.fit(problem.X_train, problem.shares, groups=problem.groups)
    peeked.append(model.score(problem.X_test, problem.test_labels))
print(f"Chosen on shares: {honest:.1%}. Best of {len(peeked)} on test labels: {max(peeked):.1%}.")

# %% [markdown]
# The checks repeated this too, and let four rules choose among the same settings.
#
# 1. **Share called positive.** Compare it with each held-out group's published share. This is our rule.
# 2. **Mean probability.** Compare the members' mean output with the share instead.
# 3. **Held-out labels.** Score the held-out groups' members on their secret labels: an
#    [oracle](../book/glossary.md#oracle).
# 4. **Best test accuracy.** Pick the setting after seeing the test labels: another oracle.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
rules = checks[checks["variant"].isin(RULES[1:])]
changes = summaries.over_repeats(rules, ["strategy", "variant", "n_groups"], "gain")
chapter.figure(
    group_curves.variant_panels(changes, "Accuracy less our rule's (points)", "strategy"),
    "tuning",
    caption="""What other tuning rules would report on random groups, with 95% intervals. The last one's
    mean cannot fall below zero, since it takes the maximum of the very scores that it reports.""",
    alt="Dots with intervals for three tuning rules, relative to our own.",
)
peek = rules.loc[rules["variant"] == RULES[-1], "gain"].mean()
chapter.say(
    f"On average, peeking at the test labels adds {peek:.1f} points that no user could have."
)

# %% [markdown]
# The mean probability can be a poor guide when groups are few. A flat model, which gives every row
# the prevalence, matches the share of any large random group quite well. So that rule is drawn to
# settings that learn nothing.
#
# ## The paper's conclusions (§5)
#
# The paper concludes that its method removes a sensitive choice and classifies better, above all
# from few groups. We judge that as in chapter 9, by the book's [rules](../book/verdicts.md).
# A run on your own file or regressor is not the paper's experiment, and gives no verdicts.
#
# The last claim takes the gap between the best and the worst function. To avoid the very bias that
# we have just met, we name those two from the other repeats, and measure their gap on the one left
# out.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.claims(uci_claims(results, checks))
chapter.choice(
    "4.2b",
    "The 1984 election data are not identified further.",
    "The Congressional Voting Records, with Republican as the positive class. A missing vote is "
    "neither yes nor no.",
)
chapter.choice(
    "4.2b",
    "Breast Cancer is said to have ten attributes, and its missing values are not mentioned.",
    "The identifier is left out. All 699 rows are kept, and a missing value is filled with the "
    "training median.",
)
chapter.choice(
    "4.2b",
    "The coding of categories in Australian and Heart is not stated.",
    "Their numeric codes are used as numbers, as the files give them.",
)
chapter.choice(
    "4.2b",
    "The text does not say how many groups are few, or many.",
    "Few means up to 20, and many means 100 or more.",
)

# %% [markdown]
# The paper ends with an open problem: learning well from few groups, perhaps with the help of
# earlier data. [Chapter 12](12_learning_from_counts.ipynb) takes that up.
#
# ## Take-aways
#
# - With unequal classes, large random groups all get the same hard label. Shares keep the
#   differences that rounding erases.
# - Before crediting a method with a gain, compare that gain with what the threshold, the strategy
#   and the tuning rule can do.
# - Where the features all but settle the label, even a few shares give most labels away.
# - A claim of sensitivity is a claim about a range of choices. Say which range.
# - A method for secret labels must be tuned without them.
#
# ## Further reading
#
# - [Cawley and Talbot (2010)](../book/references.md#cawley2010) show that over-fitting while tuning
#   can be as large as the differences between the methods being compared.
# - [Nadeau and Bengio (2003)](../book/references.md#nadeau2003) explain why repeated splits of one
#   data set understate the uncertainty, and offer corrected tests.
# - [Demšar (2006)](../book/references.md#demsar2006) is the place to go for a claim about data sets
#   in general. It recommends rank tests, with each data set as one observation.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 10.1 (on paper)
#
# Twenty settings all have a true accuracy of 80%. Each is scored on Heart's 90 test rows, and the
# best score is reported. The largest of 20 independent standard normal values averages about 1.87.
# What score do you expect to see, if the settings err independently? Why is the real effect of
# peeking usually smaller than this, and when could it be larger?

# %% tags=["self-check"]
chapter.self_check("10.1", None)  # your expected score, as a fraction, in place of None

# %% [markdown] tags=["solution"]
# One score has a standard error of $\sqrt{0.8 \times 0.2 / 90} \approx 0.042$. The best of twenty
# is about $0.80 + 1.87 \times 0.042 \approx 0.88$: eight points from luck alone.
#
# Real settings mostly err on the same rows, so their scores move together and the maximum gains
# less. But their true accuracies also differ. If a few shares cannot tell the good settings from
# the bad, the test labels can, and the gain from peeking may then be larger.

# %% [markdown] tags=["exercise"]
# ### Exercise 10.2 (in code)
#
# Write `share_error(predicted, shares, groups)`, the error that our tuning minimises
# ([chapter 8](08_transductive_classifier.ipynb)). Each argument is an array with one entry a row:
# the predicted label, the published share of the row's group, and the group. Groups may differ in
# size.


# %% tags=["starter"]
def share_error(predicted, shares, groups):
    return None  # your code here


# %% [markdown] tags=["solution"]
# Give each row its group's predicted share. A plain mean over rows then weights each group by its
# size.

# %% tags=["solution"]
import pandas as pd


def share_error(predicted, shares, groups):
    called = pd.Series(predicted).groupby(groups).transform("mean")
    return ((called - shares) ** 2).mean()


# %% tags=["check"]
chapter.check("10.2", share_error)

# %% [markdown] tags=["exercise"]
# ### Exercise 10.3 (change a parameter)
#
# Rerun the chapter with `group_counts` set to `[180]`. Heart has 180 training rows. What does its
# release now disclose? Predict the gain over logit targets and the cost of the fixed threshold on
# Heart before you look.

# %% [markdown] tags=["solution"]
# Every group has one member, so the shares are the labels and nothing is hidden. Each method has
# just two distinct targets, which standardise to the same values, so their fits agree. They can
# differ only where tuning breaks a tie between settings differently. There is no shrinkage either,
# so the threshold 0.5 should cost little.

# %% tags=["solution"]
rerun = accuracy_study(["heart"], seed, 3, [180], ["random"], "small")
rerun = summaries.in_points(rerun)
print(f"Gain over logit targets: {summaries.paired(rerun)['difference'].mean():z.1f} points")
print(f"Gain from matching the threshold: {rerun['threshold_cost'].mean():z.1f} points")

# %% [markdown] tags=["exercise"]
# ### Exercise 10.4 (in code)
#
# An analyst simulates a release, tunes with the function below, and reports that the classifier
# "was learned from the shares alone". `fit(setting, X, shares)` returns a function that gives each
# row a label of 0 or 1. The other arguments are the settings to try, and arrays with one entry a row.
#
# ```python
# def choose_setting(fit, settings, X, groups, shares, labels):
#     errors = np.zeros(len(settings))
#     for k, setting in enumerate(settings):
#         for group in np.unique(groups):
#             held = groups == group
#             called = fit(setting, X[~held], shares[~held])(X[held])
#             errors[k] += np.sum((called - labels[held]) ** 2)
#     return settings[np.argmin(errors)]
# ```
#
# Find the fault, and write a `choose_setting` with the same arguments that makes the report true.


# %% tags=["starter"]
def choose_setting(fit, settings, X, groups, shares, labels):
    return None  # your code here


# %% [markdown] tags=["solution"]
# The folds are sound, and no fit sees a label. But the *errors* do, so the choice of setting is
# learned from labels that a real user would not have. Compare the share called positive with the
# published share instead. Comparing single calls with the share would be another mistake: that
# rewards giving a whole group its majority label.

# %% tags=["solution"]
import numpy as np


def choose_setting(fit, settings, X, groups, shares, labels):
    errors = np.zeros(len(settings))
    for k, setting in enumerate(settings):
        for group in np.unique(groups):
            held = groups == group
            called = fit(setting, X[~held], shares[~held])(X[held])
            errors[k] += np.sum((called.mean() - shares[held]) ** 2)
    return settings[np.argmin(errors)]


# %% tags=["check"]
chapter.check("10.4", choose_setting)
