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
# # 16. Scorecard
#
# **Question.** One paper warns that bands can be undone, and the other promises that shares keep
# labels private. Each brings a method of its own, and the second sets it against an older one. Is
# each right, does its own method deliver, and could we get its numbers?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw, here and in chapters 1 to 11
profile: str = "quick"  # The profile whose claims are collected

# %% tags=["setup"]
from uncoarsen.core.runner import run_cells
from uncoarsen.figures.overview import plot_overview, rules_layout
from uncoarsen.publishing import scorecard
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.publishing.scorecard import evidence_link, in_a_word
from uncoarsen.publishing.verdicts import folded, reading_name
from uncoarsen.studies.overview import salary_example, vote_example
from uncoarsen.studies.rule_check import REPEATS, SETTINGS, rule_study

chapter = Chapter("16_scorecard", seed=seed, profile=profile)

# %% [markdown]
# ## The finding in one picture
#
# Both papers rest on one fact: the columns that are published say a good deal about the one that is
# blurred. The *bands paper* sees a danger in that. The *groups paper* sees an opportunity, and takes
# the privacy for granted. Here is that fact at work on two simulated releases, with the methods of
# chapters [11](11_recovering_values.ipynb) and [12](12_learning_from_counts.ipynb).

# %% jupyter={"source_hidden": true} tags=["hide-input"]
salaries = run_cells(salary_example, [{"seed": seed, "n_bands": 4, "exact_share": 0.05}])
votes = run_cells(vote_example, [{"seed": seed, "n_groups": 30}])
middle = (salaries["lower"] + salaries["upper"]) / 2
before, after = ((g / salaries["truth"] - 1).abs().median() for g in (middle, salaries["estimate"]))
lazy, keen = (((votes[g] > 0.5) == votes["truth"]).mean() for g in ("share", "probability"))
chapter.figure(
    plot_overview(salaries, votes),
    "overview",
    caption=f"""Each dot is a simulated person. *Top:* salaries in four bands. The middle of the band
    typically misses by {before:.0%}. With the other columns, and the exact salaries of one person in
    twenty, the miss is {after:.0%}. *Bottom:* votes published as the shares of groups. Guessing the
    group's majority gets {lazy:.0%} of them right. With the other columns, and without seeing a
    single vote, we get {keen:.0%}.""",
    alt="Four scatter plots. Above, guessed against true salary: flat steps for the published "
    "bands, and a cloud along the diagonal for the guesses. Below, two crescents of people, "
    "coloured by their group's share on the left and by their guessed vote on the right.",
)

# %% [markdown]
# In these simulations the other columns say a great deal. Real columns often say less, so the
# answers at the top of this page rest on real data.
#
# A paper can be right about the world and wrong about its own method, or the other way round. That
# is why we ask three questions and not one. Whether bands can be undone is settled by *any* method
# that undoes them. Whether the paper's method does so is a separate matter.
#
# ## Every claim, under every reading
#
# We put each checkable claim in our own words, and the code gives the verdict by
# [a few fixed rules](../book/verdicts.md).
#
# | Mark | Verdict | Meaning |
# |---|---|---|
# | ✓ yes | Reproduced | The claim holds as widely as the paper says. |
# | ◐ partly | Partly reproduced | It holds in some settings, but in fewer than the paper says. |
# | ✗ no | Not reproduced | It fails in our runs. |
# | ? open | Inconclusive | Its interval lies on both sides of the bar. |
#
# We had neither paper's code, and each text can be turned into code in more than one way. The bold
# column is the [reading](../book/glossary.md#reading) that we think closest to the text. An empty
# cell means that its column does not bear on the claim. Each verdict links to its evidence.
#
# ### The bands paper
#
# The paper adds [density features](../book/glossary.md#density-features) to a regression, which
# turns [model 1](../book/glossary.md#model-1) into model 2, and model 3 into model 4. As written,
# those features are computed without looking at a banded row's band. The
# [band-aware](../book/glossary.md#band-aware) and [sampled](../book/glossary.md#sampled) readings
# let them look.
#
# The last column puts the paper's *printed* numbers through the same rules. If a claim fails there,
# no mistake of ours is to blame.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
findings = scorecard.gather(seed, profile)
claims = findings.claims
printed = findings.stacked("self_check").set_index("claim")["verdict"].rename("printed_verdict")
chapter.save(claims, "claims")
chapter.save(
    claims[claims["main"]].join(printed, how="inner", on="statement")[
        ["claim", "printed_verdict", "verdict"]
    ],
    "own_tables",
)
chapter.say(scorecard.grid_markdown(claims[claims["paper"] == "bands"], printed))

# %% [markdown]
# ### The groups paper
#
# This paper does not say how its groups were formed, nor quite what its baseline does. Our closest
# reading is [random groups](../book/glossary.md#random-groups), against a baseline that rounds each
# share to a [hard label](../book/glossary.md#hard-labels). The others are
# [k-means groups](../book/glossary.md#k-means-groups) and
# [logit targets](../book/glossary.md#logit-targets). Our copy has no tables to check.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.say(scorecard.grid_markdown(claims[claims["paper"] == "groups"], printed))
tally = findings.tally()
view = tally.drop(columns="main").assign(reading=tally["reading"].map(reading_name))
chapter.table(
    tally,
    "tally",
    view=view.loc[:, view.astype(bool).any()].rename(columns=str.capitalize),
    caption="""The verdicts counted under each reading. Claims differ in weight, so this is no league
    table.""",
    fold=True,
)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
warning, own = findings.claim("better than its band tells"), findings.claim("model 4 undoes")
cut, aware = (findings.claim("without band indicators lowers", r) for r in (None, "band_aware"))
numbers = claims[claims["main"] & claims["statement"].str.contains("Table")]["verdict"]
bands = f"""
    *The bands paper warns that values published as bands can be recovered.*

    - **Is the warning true? {in_a_word([warning["verdict"]])}.** On real data, an outsider with a few
      exact values typically {evidence_link(warning, f"removes {warning['size']:.0%}")} of the squared
      error that the band leaves. That is a sharper guess, and not the exact value.
    - **Does its own method deliver, as described? {in_a_word([own["verdict"], cut["verdict"]])}.**
      The paper says that its new features bring a regression's squared error down to 90% of what it
      was. Built from its text, they {evidence_link(cut, f"take it to {1 - cut['size']:.0%}")}. If we
      let them look at each person's band, they take it to {1 - aware["size"]:.0%}. But any
      regression can be told the band.
    - **Could we get its numbers? {in_a_word(numbers)}.** Of {len(numbers)} checks against its printed
      tables, {(numbers == "reproduced").sum()} match in full.
"""

# %% jupyter={"source_hidden": true} tags=["hide-input"]
private, better = findings.claim("credit, medical and voting"), findings.claim("more effective")
works = findings.claim("gives a working classifier")
runs = findings.table(10, "runs").query("grouping == 'random'")
level, members, blind = runs.groupby("method")["accuracy"].mean(), runs["members"], runs["blind"]
groups = f"""
    *The groups paper promises that shares keep labels private, and can still train a classifier.*

    - **Is the promise of privacy true? {in_a_word([private["verdict"]])}.** On its four real data
      sets, an outsider who sees the shares and the other columns
      {evidence_link(private, f"guesses {members.mean():.0f}%")} of the members' labels on average,
      against {blind.mean():.0f}% without the shares.
    - **Does its own method deliver a classifier? {in_a_word([works["verdict"], better["verdict"]])}.**
      On average over its variants, it {evidence_link(better, f"gets {level['transductive']:.0f}%")}
      of new labels right, against {level["hard labels"]:.0f}% for the older method as we read the
      paper. But the older method as its inventor wrote it gets {level["group-mean kernel"]:.0f}%.
    - **Could we get its numbers? We cannot tell.** Our copy of the paper has no tables.
"""
chapter.answer(f"\n    Here are three answers for each paper.\n{bands}{groups}")

# %% [markdown]
# ## Can the rules be trusted?
#
# A fair rule passes a true claim, fails a false one, and declines to decide when the study is too
# noisy. Here the rules judge simulated studies, in which we know how much of the claimed effect is
# real.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
simulated = rule_study(seed)
how_often = simulated.groupby(["truth", "verdict"])["share"].max()
chapter.say(
    f"""At worst, a claim that was only half true was called reproduced in
    {how_often["half of it", "reproduced"]:.1%} of the studies, and a wholly true one was called not
    reproduced in {how_often["all of it", "not reproduced"]:.1%}."""
)
chapter.table(
    simulated,
    "rules",
    view=rules_layout(simulated),
    caption=f"""How often each verdict comes out, in {simulated["studies"].iloc[0]} simulated studies of
    {SETTINGS} settings and {REPEATS} repeats. The noise is one repeat's standard deviation, as a
    multiple of the claimed effect.""",
    fold=True,
)

# %% [markdown]
# ## Choices where a paper is silent
#
# To run a method we had to settle everything that its description leaves open. If you would have
# chosen otherwise, these are the places to [rerun](../book/manual/reruns.md). The sections, tables
# and figures named here are the papers'.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.save(findings.choices, "choices")
for paper, part in findings.choices.groupby("paper"):
    chapter.say(folded(f"Our choices for the {paper} paper", scorecard.choices_markdown(part)))

# %% [markdown]
# ## From the papers to the book
#
# With a paper open beside you, find any of its sections, figures and tables here.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
places = scorecard.paper_map(runs=findings.runs)
chapter.save(places, "map")
for paper, part in places.groupby("paper"):
    chapter.say(folded(f"The {paper} paper, part by part", scorecard.map_markdown(part)))

# %% [markdown]
# ## Take-aways
#
# - Judge a paper claim by claim. That coarse data leak, and that one method is the best way to
#   show it, are separate claims.
# - Judge privacy by what an outsider can guess, and not by what is printed.
# - Put the simplest baseline and the best rival in every table.
# - Compare methods on the same splits, and give the interval of their difference.
# - Before you publish [bands](14_audit_bands.ipynb) or [shares](15_audit_groups.ipynb), audit them.
