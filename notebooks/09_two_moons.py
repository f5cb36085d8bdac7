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
# # 9. Two moons
#
# **Question.** On the paper's synthetic data, does regressing on shares beat inverse calibration,
# above all when groups are few?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
repeats: int = 4  # Fresh draws of the data for each setting
extra_repeats: int = 24  # Further draws for the noisiest comparison, against hard labels
group_counts: list = [5, 10, 20, 30, 50, 100, 150]  # Numbers of groups
grid: str = "small"  # Settings that tuning tries: small or wide
noise: float = 0.15  # Standard deviation of the noise around the arcs
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import numpy as np

from uncoarsen.core.checks import as_numbers
from uncoarsen.figures import group_curves, group_maps, group_tables
from uncoarsen.figures.theme import BLUE, new_figure
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.studies.groups_paper import results as summaries
from uncoarsen.studies.groups_paper.accuracy import accuracy_study
from uncoarsen.studies.groups_paper.claims import moons_claims
from uncoarsen.studies.groups_paper.data import FEW, group_problem
from uncoarsen.studies.groups_paper.lead import with_more_repeats

chapter = Chapter(
    "09_two_moons",
    seed=seed,
    repeats=repeats,
    extra_repeats=extra_repeats,
    group_counts=group_counts,
    grid=grid,
    noise=noise,
    scheduler=scheduler,
)
group_counts = sorted(set(as_numbers(group_counts, "group_counts")))
fewest, middle, most = (group_counts[i] for i in (0, len(group_counts) // 2, -1))

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - run a whole experiment on shares: split, hide, tune, fit and score;
# - read an accuracy between a floor and a ceiling;
# - compare two methods by their paired difference;
# - explain why the logit changes so little, and what rounding to labels costs.
#
# **Before you start:** [chapter 8](08_transductive_classifier.ipynb), and confidence intervals for
# a mean. **Time:** about 50 minutes.

# %% [markdown]
# ## The protocol (§4, §4.1)
#
# Our copy of the [paper](../book/references.md#groupspaper) has its text but not its tables or
# figures. We rebuild Tables 1-7 from the text. **The printed numbers were not available for
# comparison**, so we test what the text says about them.
#
# The paper uses five data sets. This chapter takes the first, and
# [chapter 10](10_uci_groups.ipynb) the others.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
described = summaries.dataset_table()
chapter.table(
    described,
    "datasets",
    view=described.iloc[:, :5].round().convert_dtypes().rename(columns=str.capitalize),
    caption="""The five data sets. The paper counts ten attributes for Breast Cancer; one is an
    identifier, which we leave out.""",
    paper="Table 1",
)

# %% [markdown]
# We go through the experiment once by hand. First, draw the data. `derive_seed` gives each random
# step its own seed, made from the book's seed and the step's name. The 0 stands for the first
# *repeat*.

# %%
from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.moons import two_moons

X, labels = two_moons(noise=noise, random_state=derive_seed(seed, "moons", 0))

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    group_maps.labelled_rows(X.assign(label=labels)),
    "moons",
    caption=f"""The two moons: 600 points with noise {noise:g}. No straight line separates the classes.
    Each repeat draws new points.""",
    alt="Two interlocking arcs of points: negative circles and positive triangles.",
    paper="Figure 5",
)

# %% [markdown]
# Keep a third of the rows for testing. Deal the others into random groups, and replace their labels
# by shares.

# %%
from sklearn.model_selection import train_test_split

from uncoarsen.groups.grouping import random_groups

X_train, X_test, secret, test_labels = train_test_split(
    X, labels, test_size=1 / 3, random_state=derive_seed(seed, "group split", "moons", 0)
)
setting = ("moons", 0, "random", middle)
groups = random_groups(len(X_train), middle, derive_seed(seed, "groups", *setting))
shares = secret.groupby(groups).transform("mean")  # all that the classifiers may see

# %% [markdown]
# Three methods compete: the transductive classifier, and both readings of inverse calibration from
# [chapter 7](07_group_probabilities.ipynb). To keep the race fair, they get the same kind of model,
# the same settings to try and the same held-out groups. Each is scored at the paper's threshold
# of 0.5.

# %%
from uncoarsen import InverseCalibrationClassifier, TransductiveClassifier
from uncoarsen.groups.tuning import TunedGroupClassifier

methods = {
    "transductive": TransductiveClassifier("rbf"),
    "logit targets": InverseCalibrationClassifier("rbf"),
    "hard labels": InverseCalibrationClassifier("rbf", targets="labels"),
}
by_hand = {}
for name, method in methods.items():
    tuned = TunedGroupClassifier(method, grid, random_state=derive_seed(seed, "folds", *setting))
    tuned.fit(X_train, shares, groups=groups)
    by_hand[name] = 100 * np.mean(tuned.predict(X_test) == test_labels)
    print(f"{name}: {by_hand[name]:.1f}% right, with {tuned.best_params_}")

# %% [markdown]
# That is one draw, which any method can win. The study repeats exactly this for both strategies,
# all three regressors, every number of groups and both random and k-means groups. It adds chapter
# 7's group-mean kernel. With hard labels, SVR gives way to a support vector classifier, as in the
# paper.

# %%
study = accuracy_study(
    ["moons"], seed, repeats, group_counts, grid=grid, noise=noise, hard_labels=True
)
results = summaries.in_points(study)  # accuracies as percentages

case = results.query("grouping == 'random' and strategy == 'concrete'")
same = case.query("repeat == 0 and n_groups == @middle and regressor == 'rbf'")
chapter.agree(list(by_hand.values()), same["accuracy"], "Our accuracies and the study's")

# %% [markdown]
# A *grid* lists the settings that tuning tries. The paper's grids are in its missing Table 2, so
# these are ours. The `small` grid leaves time for the many repeats that a comparison needs. The
# `wide` one starts from twelve or more settings, and steps outward while a neighbour is better.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
grids = summaries.grid_table(results)
chapter.table(
    grids,
    "grids",
    view=group_tables.grid_layout(grids, wide=grid == "wide"),
    caption=f"The {grid} grid. Every method searches the same settings.",
    fold=True,
    paper="Table 2",
)

# %% [markdown]
# ## What the classifier learns (§4.2, §4.2a)
#
# Before the numbers, look at what the transductive classifier makes of a few releases.

# %%
problems = {
    f"{count} {kind} groups": group_problem("moons", count, kind, seed, noise=noise)
    for count in sorted({fewest, middle, most})
    for kind in ("random", "k-means")
}
models = {
    name: TransductiveClassifier().fit(p.X_train, p.shares, groups=p.groups)
    for name, p in problems.items()
}

# %% jupyter={"source_hidden": true} tags=["hide-input"]
test_rows = X_test.assign(label=test_labels)
titled = {f"{name}: {m.score(X_test, test_labels):.0%}": m for name, m in models.items()}
chapter.figure(
    group_maps.boundary_maps(titled, test_rows),
    "boundaries",
    caption="""Smaller groups, further down, say more about where the boundary lies. Shading is the
    predicted label, points are test rows with their true labels, and each title gives the accuracy
    on this one draw.""",
    alt="Panels of the moons, each split by a boundary into a negative and a positive region.",
)

# %% [markdown]
# With few random groups, every share is close to one half. What little they differ by is mostly
# luck, and the boundary follows that luck. A k-means group lies mostly within one arc, so even a few
# of them give a rough map of the labels.
#
# ## Accuracy
#
# An accuracy means little alone, so we draw two yardsticks.
#
# - The floor is the [majority rate](../book/glossary.md#majority-rate), the score of a classifier
#   that has learned nothing.
# - The [supervised ceiling](../book/glossary.md#supervised-ceiling) is an untuned support vector
#   machine that sees the secret labels, which makes it an [oracle](../book/glossary.md#oracle). It
#   is a guide and not a strict limit, so a tuned model can pass it.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
curves = summaries.accuracy_curves(results)
chapter.save(curves, "curves")
chapter.save(results, "runs")
chapter.figure(
    group_curves.accuracy_panels(curves, "strategy", "grouping"),
    "accuracy",
    caption="""Mean accuracy over the repeats and the three regressors. The transductive line and the
    logit targets' line often hide each other. The group-mean kernel has no strategy, and appears in
    both rows.""",
    alt="Four panels of accuracy against the number of groups, between a floor and a ceiling.",
)
table = summaries.accuracy_table(results, "moons")
chapter.table(
    table,
    "moons",
    **group_tables.accuracy_layout(table),
    caption="Test accuracy (%), as mean ± SD over the repeats. A row's best is in bold.",
    fold=True,
    paper="Table 3",
)

# %% [markdown]
# The release matters more than which of the three methods we use. More groups lift every line, and
# k-means groups lift them sooner.
#
# On random groups, abstraction starts well and then stalls. The mean of many scattered points lies
# near the middle of the picture, so the regressor is trained on a tight cluster of means, and never
# sees the arcs. It can find the direction in which the share rises, which gives a roughly straight
# boundary and no more.
#
# The group-mean kernel avoids that by averaging the *scores* of a group's members, and not their
# places. Nor does it give all members one target, as the concrete strategy does. So it learns most
# from random groups, although it is the original form of the very method that the paper sets out to
# beat.
#
# ## Is there a difference?
#
# Bold type picks a winner even between equals. And the table's standard deviations mostly measure
# the luck of the draw, which the methods have in common: a bad set of groups is bad for all of them.
#
# So we take the [paired difference](../book/glossary.md#paired-difference). Subtract a baseline's
# accuracy from the transductive method's *on the same groups*, and that luck cancels. We call
# the result the transductive *gain*.
#
# The three regressors of one repeat have the same luck too, so we average them first. The $R$ repeats
# are then independent. If their gains have mean $\bar d$ and standard deviation $s_d$, the 95%
# interval is $\bar d \pm t \, s_d / \sqrt{R}$, where $t$ is the 97.5% point of Student's
# distribution. Here is the concrete strategy with the fewest random groups.

# %%
few = case[case["n_groups"] == fewest].replace({"inverse calibration": "logit targets"})
by_repeat = few.pivot_table(index="repeat", columns="method", values="accuracy", aggfunc="mean")
by_repeat = by_repeat[["hard labels", "transductive", "logit targets"]]

figure, axes = new_figure(height=3, width=5)
axes.plot(by_repeat.T, marker="o", color=BLUE, alpha=0.6)
axes.set(ylabel="Test accuracy (%)", title=f"{fewest} random groups")
axes.grid(axis="y")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    figure,
    "pairs",
    caption="""Each line is one repeat: three methods on the same groups. The height of a line is the
    luck of that draw, and only its slope compares the methods.""",
    alt="Lines that join the three methods' accuracies within each repeat.",
)

# %% [markdown]
# Pairing removes only the luck that two methods have in common. Hard labels have luck of their own,
# since one row can tip a whole group to the other label. With few groups that comparison needs many
# more repeats, so we add `extra_repeats` for it alone. Under the concrete strategy they stop at 20
# groups, and the interval widens after that. Here is the gain on random groups.

# %%
longer = summaries.in_points(with_more_repeats(study, extra_repeats))
gains = summaries.mean_gains(longer, ["grouping", "strategy", "n_groups"])

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.save(gains, "gains")
chapter.figure(
    group_curves.difference_panels(
        gains.query("grouping == 'random'"), "reading", "Transductive gain (points)"
    ),
    "difference",
    caption="""The transductive gain over each reading of the baseline, on random groups, with 95%
    intervals shaded. The paper reports an advantage with few groups, which would lift a line above
    zero at the left of the concrete panel. The extra repeats make the gain over hard labels surer
    here than in the figure of accuracies.""",
    alt="Paired differences with shaded intervals against the number of groups, for each strategy.",
)
limit = max(FEW, fewest)
sparse = longer.query("grouping == 'random' and strategy == 'concrete' and n_groups <= @limit")
lead = (
    summaries.mean_gains(sparse, []).set_index("reading").apply(group_tables.with_interval, axis=1)
)
level = results.query("grouping == 'random' and strategy != 'abstraction'")
level = level.groupby(["method", "n_groups"])["accuracy"].mean()
own, kernel = level["transductive"], level["group-mean kernel"]
chapter.answer(
    f"""That depends on how we read inverse calibration. With {limit} random groups or fewer, regressing
    each row on its group's share gains {lead["hard labels"]} points of accuracy over rounding the
    shares to labels, and {lead["logit targets"]} over regressing on their logits. Brackets give
    95% intervals.

    Regressing on shares gets {own[fewest]:.0f}% of new labels right from {fewest} groups, and
    {own[most]:.0f}% from {most}. Inverse calibration in its original form gets {kernel[fewest]:.0f}%
    and {kernel[most]:.0f}%."""
)

# %% [markdown]
# ### Why the logit matters so little
#
# The shares of large random groups all lie near the prevalence, and over a short stretch any smooth
# curve is nearly straight. Near one half, $\operatorname{logit} s \approx 4 (s - 0.5)$.
#
# A straight-line change of the targets changes nothing: standardising them undoes it, and the
# threshold moves along with them. So shares and logit targets pose almost the same problem. They can
# part only when shares reach the logit's curved ends.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
ends = (f"{count} random groups" for count in (fewest, most))
chapter.figure(
    group_curves.logit_panels({name: problems[name].shares for name in ends}),
    "logit",
    caption="""Where the dots follow the straight line, shares and logit targets differ only in scale.
    Each dot is a group, and equal shares overlap. Groups of one class pile up at the far ends, where
    the clipping sets their targets.""",
    alt="The logit curve with its tangent, with dots at the groups' shares.",
)

# %% [markdown]
# ### What rounding costs
#
# Hard labels do change the problem. They forget *how far* a share lies from one half. How much does
# that lose?
#
# Measure what a target says about a row's label by their squared correlation. In a large random group
# of the moons, the standardised share is close to a standard normal variable $Z$, and the hard label
# is its sign. One member's label moves $Z$ only slightly, and so reaches the sign only through the
# sign's correlation with $Z$. That correlation is
#
# $$
# E[Z \operatorname{sign} Z] = E|Z| \approx 0.8.
# $$
#
# So rounding should keep about $0.8^2 = 0.64$ of the squared correlation. We can simulate that.

# %%
rng = np.random.default_rng(seed)
size, trials = 21, 1_000_000  # an odd size, so that no group is tied
label = rng.binomial(1, 0.5, trials)
share = (label + rng.binomial(size - 1, 0.5, trials)) / size

kept = np.corrcoef(label, share > 0.5)[0, 1] ** 2 / np.corrcoef(label, share)[0, 1] ** 2
print(f"Rounding keeps {kept:.2f} of the squared correlation.")

# %% [markdown]
# Rounding is thus like losing about a third of the rows. That can matter when groups are few and
# the signal is faint, which is where the paper reports its advantage. With many small groups there
# is signal to spare, but a group of two or four is often tied, and a tied group gets no label.
#
# ## The paper's claims
#
# We judge by the book's [rules](../book/verdicts.md), on random groups and against hard labels. The
# paper does not say how large its gains are, so any gain counts, once its whole interval is above
# zero. "Few" groups means up to 20, and "many" means 100 or more.
#
# Two methods *agree* if neither makes a quarter more errors than the other, again over the whole
# interval. A wide interval that merely includes "no difference" is no evidence of agreement
# ([Lakens](../book/references.md#lakens2017)). Near the ceiling this is a stern test: 96% against
# 94% looks close, and is half as many errors again.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.claims(moons_claims(longer))
chapter.choice(
    "4.1",
    "Our copy lacks Table 2, which lists the settings tried.",
    "The small grid tries 2 to 4 settings a model, the same for every method. The parameter grid "
    "chooses a wide one of 12 or more.",
)
chapter.choice(
    "4.1",
    "The text both cross-validates and records the best accuracy, and does not say what "
    "cross-validation is scored against.",
    "Five folds hold out whole groups, and compare the fraction called positive with the published "
    "share. Scaling and centres use the features of all training rows. Chapter 10 shows what tuning "
    "on labels would add.",
)
chapter.choice(
    "4.1",
    "It is not stated which classifiers the baseline trains, beyond a support vector machine.",
    "Each regressor meets its own counterpart: a support vector classifier for SVR, and the RBF "
    "network and L2-TSK fitted to labels of -1 and 1.",
)
chapter.choice(
    "4.1",
    "It is not stated what changes between the ten repeats.",
    "Each has a new random split, not stratified, and new groups. The moons are drawn anew.",
)
chapter.choice(
    "4.2a", "The noise of the moons is not stated.", f"Normal, with standard deviation {noise:g}."
)

# %% [markdown]
# ## Take-aways
#
# - Show a floor and a ceiling beside any accuracy.
# - Compare methods on the same splits, and put the interval on their difference.
# - Large random groups have shares on the straight part of the logit, so shares and logit targets
#   are then nearly one method.
# - Rounding shares to labels loses information. A method's gain depends on which baseline it meets.
# - How the groups were formed is part of the experiment, and belongs in its report.
#
# ## Further reading
#
# - [Lakens (2017)](../book/references.md#lakens2017) explains how to show that an effect is too
#   small to matter, which a non-significant test cannot do.
# - [Bouthillier and colleagues (2021)](../book/references.md#bouthillier2021) measure how much
#   sampling, starting values and tuning move a benchmark, and recommend varying as many of them as
#   you can.
# - [Yu and colleagues (2013)](../book/references.md#yu2013) neither round nor average. They treat
#   each row's label as an unknown, and choose the labels together with the boundary. They report the
#   largest gains for large groups.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 9.1 (on paper)
#
# Write $s = 0.5 + d$ and show that $\operatorname{logit} s \approx 4d + \tfrac{16}{3} d^3$. Five
# random groups of the moons have 80 rows each. For a share two standard deviations from 0.5, how
# large is the cubic term relative to the linear one?

# %% tags=["self-check"]
chapter.self_check("9.1", None)  # your ratio in place of None

# %% [markdown] tags=["solution"]
# We have $\operatorname{logit} s = \log(1 + 2d) - \log(1 - 2d)$. In the series for the logarithm the
# even powers cancel, which leaves $2 \{2d + (2d)^3 / 3 + \dots\}$.
#
# The ratio of the two terms is $4 d^2 / 3$. A share's variance is about $0.25 / 80$, so at two
# standard deviations $d^2 = 1 / 80$ and the ratio is $1 / 60$. Even an unusual group's target is
# within 2% of the straight line.

# %% [markdown] tags=["exercise"]
# ### Exercise 9.2 (in code)
#
# Write `paired_interval(first, second)`. It takes two arrays of accuracies from the same repeats,
# and returns the lower and upper ends of the 95% $t$ interval for the mean of `first` less `second`.


# %% tags=["starter"]
def paired_interval(first, second):
    return None  # your code here


# %% [markdown] tags=["solution"]
# Subtract first. What is left is one sample, and its mean has the usual interval.

# %% tags=["solution"]
import numpy as np
from scipy import stats


def paired_interval(first, second):
    gaps = np.subtract(first, second)
    half = stats.t.ppf(0.975, len(gaps) - 1) * stats.sem(gaps)
    return gaps.mean() - half, gaps.mean() + half


# %% tags=["check"]
chapter.check("9.2", paired_interval)

# %% [markdown] tags=["exercise"]
# ### Exercise 9.3 (change a parameter)
#
# The paper does not state its noise. Rerun the chapter with `noise` set to 0.4. What happens to the
# ceiling? Could the unknown noise give shares an advantage over logit targets, with 5 random
# groups?

# %% [markdown] tags=["solution"]
# The arcs now overlap, so the ceiling falls. But a random group's share depends on the labels alone,
# and the noise does not touch them. The shares stay on the straight part of the logit, so no level
# of noise should separate the two methods. Here is that one case.

# %% tags=["solution"]
rerun = accuracy_study(["moons"], seed, 3, [5], ["random"], "small", noise=0.4)
noisier = summaries.paired(summaries.in_points(rerun))
print(f"Ceiling: {noisier['ceiling'].mean():.0f}%")
print(f"Gain over logit targets: {noisier['difference'].mean():z.1f} points")
