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
# # 5. A salary survey
#
# **Question.** A few people in a street survey state their salary, and the rest tick a band.
# Salaries are skewed, and a straight line fits them badly. Do the density features help now?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
repeats: int = 25  # Fresh draws of each data set
shares: list = [0.05, 0.1, 0.2]  # Shares of exact rows
edges: str = "equal_width"  # How the four bands are cut: equal_width, quantile or kmeans
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import numpy as np
import pandas as pd

from uncoarsen.bands.binning import choose_edges
from uncoarsen.bands.splits import stratified_split
from uncoarsen.core.notices import collected_notices
from uncoarsen.core.seeds import derive_seed
from uncoarsen.figures import band_pictures as pictures
from uncoarsen.figures import band_results as plots
from uncoarsen.figures import band_tables as tables
from uncoarsen.figures.theme import BLUE, GREY, new_figure
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.studies.bands_paper import comparisons
from uncoarsen.studies.bands_paper.claims.judging import self_check
from uncoarsen.studies.bands_paper.claims.salary import salary_claims, salary_statements
from uncoarsen.studies.bands_paper.salary import salary_study
from uncoarsen.studies.bands_paper.scores import read_shares

chapter = Chapter(
    "05_salary_simulation",
    seed=seed,
    repeats=repeats,
    shares=shares,
    edges=edges,
    scheduler=scheduler,
)
shares = read_shares(shares)

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - rebuild a simulation from an incomplete description, and check the rebuild;
# - separate two reasons why a feature can help: it adds information, or it adds curvature;
# - see what a long tail does to the top band.
#
# **Before you start:** [chapter 3](03_toy_example.ipynb), and logarithms.
# **Time:** about 35 minutes.

# %% [markdown]
# ## The survey (§4, §4.1)
#
# The paper simulates two populations. Each feature is uniform: age from 20 to 65, years of
# experience from 0 to 40, education from 1 to 5, weekly hours from 20 to 60, and a performance
# rating from 1 to 6. Each population has an equation, with these weights.
#
# | Equation | Age | Experience | Education | Hours | Rating | Noise $\sigma$ |
# |---|--:|--:|--:|--:|--:|--:|
# | 1 | 0.02 | 0.05 | 0.1 | 0.03 | | 0.1 |
# | 2 | 0.03 | 0.06 | | 0.04 | 0.1 | 0.2 |
#
# The paper writes the salary as the weighted sum of the features plus noise. It also calls the
# salary log-normal, which means that its logarithm is normal. We reconcile the two, roughly, by
# taking that sum to be the salary's *logarithm*.
#
# The paper does not give its edges, so we cut four bands ourselves, of equal width unless you set
# `edges`. Here is one survey under equation 1, from the people to the split.


# %%
def street_survey(repeat):
    rng = np.random.default_rng(derive_seed(seed, "salary", 1, repeat))
    ranges = {"age": (20, 65), "experience": (0, 40), "education": (1, 5), "hours": (20, 60)}
    features = pd.DataFrame({name: rng.uniform(*ends, 3000) for name, ends in ranges.items()})
    salary = np.exp(features @ [0.02, 0.05, 0.1, 0.03] + rng.normal(0, 0.1, 3000))

    bands = choose_edges(salary, 4, method=edges)
    split_seed = derive_seed(seed, "salary", 1, repeat, shares[0])
    return features, salary, bands, stratified_split(bands.assign(salary), shares[0], split_seed)


features, salary, bands, exact = street_survey(repeat=0)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    pictures.salary_survey(features.assign(salary=salary), bands.edges),
    "survey",
    paper="Figure 6",
    caption="Salary rises with the features and fans out as it rises, which leaves a long upper "
    "tail. Dotted lines are the edges.",
    alt="Four scatter plots of salary against age, experience, education and hours, beside a "
    "histogram of salary that is skewed to the right.",
)
top = bands.assign(salary) == len(bands) - 1
chapter.say(
    f"The top band holds {top.sum():,} of the 3,000 people, with {exact[top].sum():,} exact."
)
gap = "The salary's scale and its edges are not stated."
chapter.choice("4.1", gap, "We scale it to run from 0 to 1, and cut four bands of equal width.")

# %% [markdown]
# Equal widths leave the top band nearly empty, so its normal often needs the fallback of
# [chapter 2](02_latent_densities.ipynb). The library warns of that. We expect it here, and hold the
# warning back.
#
# ## The experiment (§4.2)
#
# One trial fits the four models to the people who stated their salary, and scores them on those who
# ticked a band.

# %%
from sklearn.metrics import r2_score

from uncoarsen import LatentDensityRegressor

X = features.assign(band=bands.assign(salary))

scores = []
for number in (1, 2, 3, 4):
    with collected_notices():
        model = LatentDensityRegressor(bands, model=number).fit(X, salary.where(exact))
    scores.append(r2_score(salary[~exact], model.predict(X[~exact])))
    print(f"model {number}: R² {scores[-1]:.1%}")

# %% [markdown]
# The paper's Table 3 has four data sets. We take 1 and 2 to be the two equations with 3,000 rows,
# and 3 and 4 to be the same with 5,000. The study repeats our trial on each. It also scales the
# salaries to run from 0 to 1, which brings the MSE to the size of the printed one and leaves $R^2$
# as it is.

# %%
results = salary_study(seed, repeats, shares, edges)

first = results.query("dataset == 1 and repeat == 0 and share == @shares[0]")
first = first[first["reading"].isin(["any", "as_written"]) & first["model"].str.startswith("model")]
chapter.agree(scores, first["r2_out"], "Our trial and the study's first", rtol=1e-4)

# %% [markdown]
# That was a good deal of guessing, so we check it first. Model 1 uses neither bands nor densities.
# If its $R^2$ matches the printed one, we have probably rebuilt the right population. Model 3 then
# tests our edges.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
summary = comparisons.beside_printed(results, 3, ["dataset", "share"])
plain = summary[summary["model"].isin(["model 1", "model 3"])]
rebuild = plain.groupby(["dataset", "model"])[["printed_r2_out", "r2_out"]].median()
view = rebuild.map(tables.tenths).set_axis(["printed", "ours"], axis=1).unstack()
chapter.table(
    rebuild.reset_index(),
    "rebuild",
    view=view.swaplevel(axis=1)[["model 1", "model 3"]].rename_axis("Data set"),
    caption="Out-of-sample R² of the two models without densities, as the median over the shares. "
    "The nearer the pairs, the better our rebuild.",
)
gap = "Salary is written as a linear sum, and also called log-normal."
chapter.choice("4.1", gap, "We exponentiate the sum with its noise, whose 0.1 and 0.2 are SDs.")

# %% [markdown]
# Data sets 1 and 3 follow equation 1, and model 1 matches closely there. Under equation 2 the match
# is looser, so some detail of that population may differ from ours. Now for all the models.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.error_panels(summary[summary["share"] == shares[0]]),
    "errors",
    caption=f"Errors over {repeats} draws of each data set. Further left is better.",
    alt="Four dot plots of mean squared error for ten models, with crosses for the printed values.",
)
gap = "The text speaks of six data sets; Table 3 has four."
chapter.choice("4.2", gap, "We take them to be equations 1 and 2 at 3,000 rows, then at 5,000.")
gap = "Education and rating are uniform, but may or may not be whole numbers."
chapter.choice("4.1", gap, "We draw every feature from a continuous uniform distribution.")

# %% [markdown]
# A bar that runs off its panel means that some draws went wildly wrong. A normal fitted to two or
# three values can be a narrow spike. Its column is then nearly zero in the exact rows and gets a
# huge coefficient, which any banded row that lands on the spike must pay.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
for part, sample in (("out", "Out-of-sample"), ("in", "In-sample")):
    chapter.table(
        **tables.printed_beside_ours(summary, [f"mse_{part}", f"r2_{part}"]),
        name=f"table3_{part}",
        paper="Table 3",
        fold=True,
        caption=f"{sample} scores: the median of {repeats} draws, with the 5th and 95th centile. "
        "The lowest MSE of each setting is bold.",
    )

# %% [markdown]
# For model 2 the paper reports an MSE 3 to 5 times smaller than model 1's, which is 67% to 80%
# lower. We pair the models draw by draw, to see which reading comes near those crosses.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
gains = comparisons.density_gains(results, ["dataset", "share"], 3)
chapter.figure(
    plots.gain_panels(gains),
    "density_effects",
    caption="The densities help where a mark lies left of the line, and harm where it lies right. "
    "Each mark is a median over the draws, with its 95% interval. A change of more than tenfold is "
    "drawn as tenfold.",
    alt="Two dot plots of the change in error from adding the densities, with one row for each "
    "data set and share, and one mark for each reading.",
)
chapter.save(gains, "gains")

# %% [markdown]
# The crosses lie among the readings that know the band. As written, model 2 gains far less than the
# paper prints. But it does gain, which it did not in the toy example.
#
# ## Information, or curvature?
#
# As written, model 2 never sees a banded row's band. So where can its gain come from?
#
# Look at what a straight line gets wrong. Its *residuals* are the true values less the estimates.

# %%
from sklearn.linear_model import LinearRegression

figure, panels = new_figure(1, 2, height=2.9)
for axes, value in zip(panels, (salary, np.log(salary)), strict=True):
    estimate = LinearRegression().fit(features, value).predict(features)
    axes.plot(estimate, value - estimate, ".", markersize=2, color=BLUE)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
for axes, name in zip(panels, ("salary", "log salary"), strict=True):
    axes.axhline(0, color=GREY, lw=0.8)
    axes.set(title=f"A line fitted to {name}", xlabel="Estimate", ylabel="Residual")
chapter.figure(
    figure,
    "residuals",
    caption="A straight line misses the salaries in a pattern: too low at both ends, and too high "
    "in between. On logarithms no pattern is left.",
    alt="Two scatter plots of residuals. The left bends like a U. The right is a level cloud.",
)

# %% [markdown]
# The true relation is curved, because the salary is the exponential of a sum. Each density column
# is a bump at some value of the line's guess, and a few bumps added to a line make a curve. So the
# densities can help without knowing anything that model 1 did not know. For the same reason the
# band-aware densities help even model 3, which knows the band but can only draw straight pieces.
#
# If curvature is what model 1 lacks, there is a plainer cure: regress the *logarithm* of the salary
# on the features, and exponentiate the estimate. We try that on the study's own draws and splits,
# without using any band.

# %%
on_logs = []
for repeat in range(repeats):
    features, salary, _, exact = street_survey(repeat)
    line = LinearRegression().fit(features[exact], np.log(salary[exact]))
    on_logs.append(r2_score(salary[~exact], np.exp(line.predict(features[~exact]))))

# %% jupyter={"source_hidden": true} tags=["hide-input"]
same = results.query("dataset == 1 and share == @shares[0] and model.str.startswith('model')")
logs = pd.DataFrame({"model": "regression on logarithms", "r2_out": on_logs})
both = pd.concat([same.assign(model=tables.variant_names(same)), logs])
race = comparisons.median_intervals(both, ["model"], "r2_out")
cells = tables.with_interval(race, "r2_out", tables.tenths).str.replace("\n", " ")
chapter.table(
    race,
    "logarithms",
    view=pd.DataFrame({"Model": race["model"], "R²": cells}),
    caption=f"Out-of-sample R² on data set 1 with {tables.share_text(shares[0])} exact rows: the "
    f"median of the same {repeats} draws, with its 95% interval.",
)

# %% [markdown]
# The last line never saw a band. It does so well because it has the true form, and so has only the
# noise left to miss. We knew that form, but logarithms are anyone's first step with salaries.
#
# This matters for privacy. Recovery that the features alone allow is not the fault of the bands.
# To judge a [release](../book/glossary.md#release), compare the best guess *with* it against the
# best guess *without* it. [Chapter 13](13_designing_a_release.ipynb) does so.
#
# ## The paper's claims
#
# The book's [rules](../book/verdicts.md) judge the method as written, on all four data sets.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.claims(salary_claims(results))
chapter.save(self_check(salary_statements, 3), "self_check")
cut = gains.query("pair == 'model 2 against model 1' and reading == 'as_written'")["gain"].median()
chapter.answer(
    f"As the paper writes them, they make a straight line's error {tables.change(cut)}. But what "
    "they offer the line is a way to bend, and no news about the band. A plain regression on the "
    f"logarithm of salary explains {race['r2_out'].iloc[-1]:.0%} of the variance with no bands at "
    f"all. The best of the paper's models explains {race['r2_out'].iloc[:-1].max():.0%}."
)

# %% [markdown]
# ## Take-aways
#
# - Check a rebuilt simulation on the simplest model before you compare the interesting ones.
# - A new feature can help by adding information or by adding curvature. Only the first gives away
#   anything new.
# - Equal-width bands on a skewed value leave the top band with very few exact rows.
#
# ## Further reading
#
# - [Box and Cox](../book/references.md#box1964) let the data choose the transformation that makes
#   a linear model fit. The logarithm is one of their family.
# - [Duan](../book/references.md#duan1983) shows how to get from an estimate of the logarithm to the
#   mean salary, without assuming normal errors. You build his *smearing estimate* in exercise 5.2.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 5.1 (on paper)
#
# We scaled salaries by $y' = (y - y_{\min}) / (y_{\max} - y_{\min})$. Suppose the scaling is redone
# with twice the range, because one very high earner is found, while the scored rows and their
# estimates stay the same. What happens to the MSE, and to $R^2$? Which is safer to compare between
# two people's simulations?

# %% tags=["self-check"]
chapter.self_check("5.1", None)  # the factors for the MSE and R², such as (2, 3), in place of None

# %% [markdown] tags=["solution"]
# Every error is halved, so the MSE falls to a quarter. The variance of the scored values falls to a
# quarter too, so $R^2$ is unchanged. The maximum of a long-tailed sample varies a great deal
# between draws, which makes $R^2$ the safer one.

# %% [markdown] tags=["exercise"]
# ### Exercise 5.2 (in code)
#
# Exponentiating an estimate of the logarithm gives the *median* salary, but the MSE is lowest at
# the *mean*. If $\log y = m + \varepsilon$, then $\operatorname{E}[y] = e^m \operatorname{E}[e^\varepsilon]$.
#
# Write `mean_salary(log_estimates, residuals)`, which takes two NumPy arrays and returns an estimate
# of the mean for each entry of `log_estimates`. Estimate the last factor from the exact rows'
# residuals, without assuming that they are normal.


# %% tags=["starter"]
def mean_salary(log_estimates, residuals):
    return None  # your code here


# %% [markdown] tags=["solution"]
# Replace the expectation with an average over the residuals. Exponentiate first and average second:
# the residuals themselves average to zero.

# %% tags=["solution"]
import numpy as np


def mean_salary(log_estimates, residuals):
    return np.exp(log_estimates) * np.mean(np.exp(residuals))


# %% tags=["check"]
chapter.check("5.2", mean_salary)

# %% [markdown] tags=["exercise"]
# ### Exercise 5.3 (change a parameter)
#
# Rerun with `edges` set to `quantile`. Every band now has plenty of exact rows. Does model 3 get
# better or worse? What does that suggest about the edges behind the printed table?

# %% jupyter={"source_hidden": true} tags=["solution", "hide-input"]
r2 = {}
for method in ("equal_width", "quantile"):
    rerun = salary_study(seed, 3, [0.05], method).query("dataset == 1 and model == 'model 3'")
    r2[method] = rerun["r2_out"].median()
chapter.say(
    f"On data set 1 with 5% exact rows, model 3's R² is {r2['equal_width']:.0%} with equal widths "
    f"and {r2['quantile']:.0%} with quantile edges. The paper prints 94%."
)

# %% [markdown] tags=["solution"]
# Most of the variance lies in the long tail. Quantile edges put the whole tail in one band and so
# hide it, while equal widths cut it up. The nearer of the two figures is the better guess at the
# paper's edges.
