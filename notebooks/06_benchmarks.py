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
# # 6. Six real data sets
#
# **Question.** On real data, do the density features recover values better than plain band
# indicators? And does any of the paper's models beat simply guessing the band mean?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
repeats: int = 60  # Random splits of each small data set
large_repeats: int = 12  # Random splits of a data set of over 10,000 rows
shares: list = [0.05, 0.1, 0.2]  # Shares of exact rows
datasets: str = "auto_mpg,boston,student,automobile,california,bike"  # Data sets to run
data: str = ""  # Your own file, to run in place of those data sets
target: str = ""  # Its column of exact values
edges: str = ""  # Edges for that column with commas between, inf for an open end
features: str = ""  # Its only columns to use as features, with commas between
exclude: str = ""  # Its columns that are no features, with commas between
regressor: str = ""  # A scikit-learn regressor's import path, with any settings in brackets
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import numpy as np
import pandas as pd

from uncoarsen.bands.splits import stratified_split
from uncoarsen.core.notices import collected_notices
from uncoarsen.core.seeds import derive_seed
from uncoarsen.figures import band_results as plots
from uncoarsen.figures import band_tables as tables
from uncoarsen.figures.text import listing, literal
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.studies.bands_paper import comparisons
from uncoarsen.studies.bands_paper.benchmarks import benchmark_study
from uncoarsen.studies.bands_paper.claims.benchmarks import benchmark_claims, benchmark_statements
from uncoarsen.studies.bands_paper.claims.judging import self_check
from uncoarsen.studies.bands_paper.own_data import read_own
from uncoarsen.studies.bands_paper.protocol import choose_protocol
from uncoarsen.studies.bands_paper.scores import read_shares

chapter = Chapter(
    "06_benchmarks",
    seed=seed,
    repeats=repeats,
    large_repeats=large_repeats,
    shares=shares,
    datasets=datasets,
    data=data,
    target=target,
    edges=edges,
    features=features,
    exclude=exclude,
    regressor=regressor,
    scheduler=scheduler,
)
shares = read_shares(shares)

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - confirm that you hold the same data as a paper before you compare results;
# - compare models on the same splits, and against a baseline that uses no features;
# - recognise when a regression has too few rows for its columns.
#
# **Before you start:** [chapter 2](02_latent_densities.ipynb) and
# [chapter 3](03_toy_example.ipynb). **Time:** about 50 minutes.

# %% [markdown]
# ## The data (§5, §5.1)
#
# The paper takes six public data sets, and bands one column of each, the *target*:
#
# - **Auto MPG:** cars' fuel economy ([Quinlan](../book/references.md#quinlan1993));
# - **Boston:** home values by neighbourhood ([Harrison and Rubinfeld](../book/references.md#harrison1978));
# - **Student:** pupils' final grades ([Cortez](../book/references.md#cortez2008));
# - **Automobile:** cars' insurance ratings ([Schlimmer](../book/references.md#schlimmer1985));
# - **California:** house values by district ([Pace and Barry](../book/references.md#pace1997));
# - **Bike:** bikes rented each hour ([Fanaee-T](../book/references.md#fanaee2013)).
#
# Read the [data cards](../book/data.md) before you use them elsewhere. Boston in particular has a
# column built on a racist assumption, which we keep only to match the paper.
#
# You can also run this chapter [on a file of your own](../book/manual/reruns.md), or with another
# regressor. The paper's numbers and our verdicts then drop out, while the prose still describes the
# paper's experiment.
#
# First we check that we hold the same data. The paper calls its targets "normalized". We take
# that to mean scaled to run from 0 to 1, and its Table 5 lets us test the guess.

# %%
own = read_own(data, target, edges, features, exclude)  # None unless you give a file
run = choose_protocol(datasets, own, regressor)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
if own:
    chapter.say(literal(" ".join([f"Your features are {listing(own.features)}.", *own.notices])))
columns = {
    "min": ("Minimum", ",g"),
    "mean": ("Mean", ",.6g" if own else ",.2f"),
    "max": ("Maximum", ",g"),
}
chapter.table(
    **tables.described(run.described, **columns, bands=("Bands", ""), edges=("Edges", "")),
    name="table4",
    paper=None if own else "Table 4",
    caption="The targets in their own units, and their edges. Any printed values are in brackets.",
)
chapter.choice(
    "5.1",
    "The normalisation is not stated.",
    "We scale the target and each numeric feature to run from 0 to 1, which reproduces Table 5.",
)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
columns = {"target": ("Target", ""), "unit": ("Unit", ""), "rows": ("Rows", ",")}
columns |= {"features": ("Columns", ","), "ratio": ("Rows a column", ",.1f")}
columns |= {"scaled_mean": ("Mean", ".4f"), "scaled_iqr": ("IQR", ".4f")}
chapter.table(
    **tables.described(run.described, **columns),
    name="table5",
    paper=None if own else "Table 5",
    caption="Sizes, and the scaled targets' mean and interquartile range (IQR). The columns "
    "include the target, and one for each category of a text feature.",
)

# %% [markdown]
# On the paper's data, the scaled means and IQRs match to four decimals. That would hardly happen
# with other rows or another scaling. The numbers of columns differ for Automobile and Bike, so
# there our features are not quite the paper's.
#
# ## One split, by hand (§5.2)
#
# We start with chapter 1's cars. Scale their fuel economy, band it, and hide all but a fifth of
# the values. Real features also need preparing: text becomes indicators, and gaps are filled.

# %%
from uncoarsen.datasets.bundled import load

cars = load("auto_mpg")
low, span = cars.y.min(), np.ptp(cars.y)
y = ((cars.y - low) / span).to_numpy()
scaled_edges = (np.array([8, 16, 24, 32.5, 48]) - low) / span

codes = np.digitize(y, scaled_edges[1:-1])
exact = stratified_split(codes, 0.2, seed)

columns = pd.get_dummies(cars.X, dtype=float)
columns = columns.fillna(columns.median())

# %% [markdown]
# Model 3 is least squares on the features and the band indicators. Beside it we put the band mean
# of [chapter 1](01_discretization.ipynb), which the paper does not try. That is the same regression
# with the features left out.

# %%
indicators = np.eye(4)[codes]

by_hand = {}
for name, D in {"model 3": np.c_[indicators, columns], "band mean": indicators}.items():
    by_hand[name] = D[~exact] @ np.linalg.lstsq(D[exact], y[exact])[0]
    print(f"{name}: MSE {np.mean((y[~exact] - by_hand[name]) ** 2):.4f}")

# %%
from uncoarsen import Bands, LatentDensityRegressor

X = cars.X.assign(band=codes)
model = LatentDensityRegressor(Bands(scaled_edges), model=3).fit(X, np.where(exact, y, np.nan))
chapter.agree(by_hand["model 3"], model.predict(X[~exact]), "Our estimates and the library's")

# %% [markdown]
# ## The experiment (§5.2)
#
# Another split could tell another story, so we need many. Here is one whole trial, on the first
# data set of this run. The library scales, bands and prepares it as we just did.

# %%
name, table = next(iter(run.tables.items()))
exact = stratified_split(table.codes, shares[0], derive_seed(seed, name, shares[0], 0))
state = derive_seed(seed, name, shares[0], 0, "draws")  # For a regressor that draws at random

trial = []
for number in (1, 2, 3, 4):
    model = LatentDensityRegressor(table.bands, number, regressor=run.regressor, random_state=state)
    with collected_notices():
        model.fit(table.X, table.observed(exact))
    trial.append(np.mean((table.y[~exact] - model.predict(table.X[~exact])) ** 2))

# %% [markdown]
# The study repeats this for each data set, share of exact rows and reading. Every model meets the
# same splits. We report medians, because a regression on so few rows now and then goes wildly wrong.

# %%
results = run.study(seed, repeats, large_repeats, shares)

as_written = results[results["reading"].isin(["any", "as_written"])]
errors = as_written.pivot(index=["dataset", "share", "repeat"], columns="model", values="mse_out")
first = errors.loc[name, shares[0], 0].filter(like="model")
chapter.agree(trial, first, "Our trial and the study's first", rtol=1e-4)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
summary = run.summary(results)
main = summary.query("reading not in ['literal', 'oracle']")
splits = f"{repeats} splits ({large_repeats} of a data set of over 10,000 rows)"
chapter.figure(
    plots.error_panels(main[main["share"] == shares[0]], run.titles),
    f"errors_{100 * shares[0]:g}".replace(".", "_"),
    caption=f"Errors over {splits}. Only models left of the dashed line beat the band mean. Long "
    "bars run off their panels.",
    alt="One dot plot for each data set, of mean squared error for ten models.",
)
chapter.choice(
    "5.1",
    "The features, and the handling of text and missing values, are not stated.",
    "We drop the car's name, the two earlier grades and the date. Each category gets a column, and "
    "a missing number becomes its column's median.",
)

# %% [markdown]
# Start with California and Bike. They are so large that the split hardly matters, so the bars are
# short and the test is sharp. There our models 1 and 3 land on the printed crosses. Models 2 and 4
# as written do not, so whatever differs between us and the paper lies in the densities.
#
# On the small data sets the bars are long, and one printed split could fall almost anywhere along
# them, or beyond: Boston's cross for model 2 is off its panel.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
for part, sample in (("out", "Out-of-sample"), ("in", "In-sample")):
    chapter.table(
        **tables.printed_beside_ours(main, [f"mse_{part}", f"r2_{part}"], run.titles),
        name=f"table6_{part}",
        paper=None if run.departure else "Table 6",
        fold=True,
        caption=f"{sample} scores: the median of {splits}, with the 5th and 95th centile. The "
        "lowest MSE of each setting is bold.",
    )

# %% [markdown]
# ## What the densities add
#
# As in [chapter 3](03_toy_example.ipynb), we compare two models split by split. In the paper's
# table, model 2 is far better than model 1 on the large data sets. Which reading comes near that?

# %% jupyter={"source_hidden": true} tags=["hide-input"]
gains = comparisons.density_gains(results, ["dataset", "share"], None if run.departure else 6)
chapter.figure(
    plots.gain_panels(gains, run.titles),
    "density_effects",
    caption="The densities help where a mark lies left of the line, and harm where it lies right. "
    "Each mark is a median over the splits, with its 95% interval. A change of more than tenfold "
    "is drawn as tenfold.",
    alt="Two dot plots of the change in error from adding the densities, with one row for each "
    "data set and share, and one mark for each reading.",
)
chapter.save(gains, "gains")

# %% [markdown]
# On the left, the crosses keep company with the two readings that know the band. On the right,
# model 3 knows the band already, and no reading has much to add.
#
# The table follows that clue. It adds the two variants of [chapter 2](02_latent_densities.ipynb):
# the literal counts, and the oracle that takes the densities at the hidden values.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.table(
    **tables.versions_of_model_2(summary[summary["share"] == shares[-1]], run.titles),
    name="readings",
    caption="Median out-of-sample MSE of five versions of model 2, with "
    f"{tables.share_text(shares[-1])} exact rows.",
)

# %% [markdown]
# Three versions carry a row's band into $P$: the band-aware, the sampled and the oracle. On the
# large data sets those three come near the printed error, and the other two do not. That suggests
# that the printed model 2 knew the band. The table cannot tell us how.
#
# ## The missing baseline
#
# A model with features should beat a guess that ignores them. But each feature brings a coefficient
# to estimate, and each estimate brings noise. So we plot model 3's error, relative to the band
# mean's, against the number of exact rows that it has for each column.

# %%
relative = (errors["model 3"] / errors["band mean"]).groupby(["dataset", "share"]).median()
versus = run.described.merge(relative.rename("relative_mse").reset_index())
versus["rows_a_column"] = versus.eval("share * rows / (features + bands)")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.against_band_mean(versus),
    "band_mean",
    caption="Each data set has one point for each share of exact rows. Above the dashed line, the "
    "band mean beats model 3. Left of the dotted line, there are more columns than rows.",
    alt="Model 3's error relative to the band mean's, for each data set and share.",
)
chapter.save(versus[["dataset", "share", "title", "rows_a_column", "relative_mse"]], "band_mean")

# %% [markdown]
# Features pay only when there are several exact rows for each column. Exercise 6.1 works out how
# many.
#
# With more columns than rows, least squares can pass through every exact value. Its in-sample $R^2$
# is then 100%, and means nothing.
#
# The error is often worst when there are about as many rows as columns, because the fit then has
# just enough freedom to chase all of the noise ([Hastie and others](../book/references.md#hastie2019)).
# That is why more exact rows can make the Automobile data *worse*, in the paper's table too.
# Its trouble starts left of the dotted line, because many of its indicators are empty or redundant
# in a small sample.
#
# ## Is the banding reversed? (§6)
#
# The paper concludes that its method can reverse banding. The band mean's MSE is what the bands
# hide, so the test is how much of it the method removes.
#
# It is tempting to take whichever of the four models does best on the banded rows. But an outsider
# cannot see those errors, and the lowest of four noisy scores is partly luck
# ([Cawley and Talbot](../book/references.md#cawley2010)). So we name one model in advance: model 4,
# which has all of the paper's columns.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
reversal = comparisons.gain_intervals(results, "model 4", "band mean", ["dataset", "share"])
chapter.figure(
    plots.gain_panels(reversal, run.titles),
    "reversal",
    caption="Left of the line, model 4 wins back part of what the bands hide. Right of it, the "
    "full method does worse than the band alone. Medians, with 95% intervals. A change of more "
    "than tenfold is drawn as tenfold.",
    alt="A dot plot of the change in error from the band mean to model 4, with one row for each "
    "data set and share, and one mark for each reading.",
)
chapter.save(reversal, "reversal")
gap = "The conclusion does not say which model reverses banding, or by how much."
chapter.choice("6", gap, "We name model 4 in advance, and ask it to beat the band mean.")

# %% [markdown]
# As written, model 4 has two handicaps. On the small data sets it has too many columns for its
# rows. On the large ones it has rows enough, but it leans on densities that knew the true value in
# training, as in [chapter 2](02_latent_densities.ipynb). The other two readings are free of that
# leak, and on the large data sets they do win something back.
#
# So why does the paper's $R^2$ of over 90% look like a reversal? Because it is measured against
# knowing nothing. As [chapter 1](01_discretization.ipynb) showed, the band alone gives most of
# that.
#
# ## The paper's claims (§5.2, §6)
#
# The abstract reports an average gain over "the baseline". Following §5.2, we take model 1 as the
# baseline of model 2, and model 3 as that of model 4, and judge each pair on its own.
#
# The abstract does not define its average, which may include the simulations. We use the real data
# sets, and take the median so that one wild setting cannot decide it. The book's
# [rules](../book/verdicts.md) judge the method as written.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
if not own:
    chapter.claims(benchmark_claims(results, run.described, run.departure))
    chapter.save(self_check(benchmark_statements, 6), "self_check")
chapter.choice(
    "Abstract",
    "The average behind the headline gains is not defined.",
    "We take the median paired gain over the real data sets at 5% and 10%, and read the rise in R² "
    "as points.",
)
cut = gains.query("pair == 'model 4 against model 3' and reading == 'as_written'")["gain"].median()
chapter.answer(
    f"{literal(run.departure)} Adding the densities to the indicators, as the paper writes them, "
    f"typically makes the error {tables.change(cut)}. The band mean beats the regression with "
    f"indicators in {(relative > 1).sum()} of the {len(relative)} cases that we ran. Least squares "
    "pays only when it has several exact rows for each feature."
)

# %% [markdown]
# These verdicts are about the paper's *method*. Its *warning*, that an outsider can see inside the
# bands, may be true even where that method fails. All four models are fitted to the exact rows
# alone. The other 80% to 95% of the rows, whose features and bands we know, teach them nothing.
# [Chapter 11](11_recovering_values.ipynb) puts those rows to work, and judges the warning.
#
# The paper closes with ideas for future work: better edges, and mixtures in place of one normal.
# [Chapter 13](13_designing_a_release.ipynb) takes up the choice of edges.
#
# ## Take-aways
#
# - Most of a high $R^2$ here comes from the band itself. Always show the baseline that uses nothing
#   else.
# - Count rows against columns before you believe a regression.
# - Models that a paper describes fully can be matched closely. Where the description leaves room,
#   run each reading and say which is which.
#
# ## Further reading
#
# - [Hastie and others](../book/references.md#hastie2019) work out what least squares does with more
#   columns than rows, and why its error can rise and then fall again.
# - [Cawley and Talbot](../book/references.md#cawley2010) show that the bias from choosing a model on
#   its own test scores can be as large as the differences between the models.
# - [Bouthillier and others](../book/references.md#bouthillier2021) measure how much of a benchmark's
#   result is the luck of the split, and recommend how to compare methods in spite of it.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 6.1 (on paper)
#
# Within each band the value has variance $\sigma^2$, so the band mean has an MSE of roughly $\sigma^2$.
# Fitting $d$ features to $n$ exact rows has a price: it multiplies the variance that they leave
# unexplained by roughly $n/(n - d)$.
#
# Let the features explain a fraction $\rho$ of the variance within bands. How large must $\rho$ be for
# model 3 to win? Evaluate it for $d = 13$ features, with Boston's 25 exact rows and California's 1,032.

# %% tags=["self-check"]
chapter.self_check("6.1", None)  # your two fractions, such as (0.3, 0.2), in place of None

# %% [markdown] tags=["solution"]
# Model 3 leaves $(1 - \rho)\sigma^2$ unexplained, so its MSE is about $(1 - \rho)\,\sigma^2\, n/(n - d)$.
# That is below $\sigma^2$ when $\rho > d/n$.
#
# On Boston the features must explain over half of the variance within bands just to break even. On
# California a little over 1% is enough. This is why our plot against the band mean counts rows for
# each column.

# %% [markdown] tags=["exercise"]
# ### Exercise 6.2 (in code)
#
# The paper's models can give an estimate outside the row's own band. Write
# `clip_to_band(estimates, codes, edges)`, which takes three NumPy arrays and moves each such
# estimate to the nearest point of its band. Can this ever make a row's error larger?


# %% tags=["starter"]
def clip_to_band(estimates, codes, edges):
    return None  # your code here


# %% [markdown] tags=["solution"]
# Band $k$ runs from `edges[k]` to `edges[k + 1]`. The true value lies in the band, so moving an
# outside estimate to the nearer edge always moves it towards the truth. The error never grows.

# %% tags=["solution"]
import numpy as np


def clip_to_band(estimates, codes, edges):
    return np.clip(estimates, edges[codes], edges[codes + 1])


# %% tags=["check"]
chapter.check("6.2", clip_to_band)

# %% [markdown] tags=["exercise"]
# ### Exercise 6.3 (change a parameter)
#
# Rerun with `datasets` set to `automobile` and `shares` set to `0.05,0.25,0.8`. Predict first: does
# model 3's error fall steadily as the exact rows grow?

# %% jupyter={"source_hidden": true} tags=["solution", "hide-input"]
sweep = benchmark_study(seed, 10, 1, [0.05, 0.25, 0.8], ["automobile"])
path = sweep.query("model == 'model 3'").groupby("share")["mse_out"].median()
chapter.say(
    f"Model 3's median MSE is {path[0.05]:.3f} with 5% exact rows, {path[0.25]:.3f} with 25% and "
    f"{path[0.8]:.3f} with 80%."
)

# %% [markdown] tags=["solution"]
# With 10 rows, many fits pass through every value, and the one with the smallest coefficients is
# fairly tame. With about 50 rows, close to the number of independent columns, hardly any choice is
# left and the fit can swing wildly. Only with many more rows than columns does least squares
# average the noise away.
