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
# # 14. Audit your bands
#
# **Question.** You plan to publish a column as bands. How many of the true values could an outsider
# then guess, and which edges would be safer?

# %% tags=["parameters"]
file: str = ""  # Your file, in any format that the commands read; empty for the bundled wages
target: str = ""  # Column of true values; needed with a file
edges: str = ""  # Planned edges with commas between, inf for an open end; needed with a file
tolerance: float = 0.05  # A guess is right within this share of the truth
max_risk: float = 0.1  # Propose edges with a risk under this limit; 0 for no proposal
exact_rows: int = -1  # Exact values that the outsider knows; -1 for a quarter, at most 1000
features: str = ""  # The only columns that the outsider knows, with commas between
exclude: str = ""  # Columns that the outsider does not know, with commas between
show_rows: int = 0  # List this many of the most exposed rows, with their true values
report: str = ""  # Also write the report to this .html file
release: str = ""  # Also write the table to publish to this file
publish: str = ""  # The only other columns that this table holds, with commas between
allow: str = ""  # Columns or bands to publish against advice, with semicolons between
weight: str = ""  # Column of survey weights
decimal: str = ""  # Decimal mark of the file, if it is in doubt
sheet: str = ""  # Sheet of a workbook, if it is in doubt
missing: str = ""  # Further marks of a missing value, with commas between
keep: str = ""  # Numbers that are real although they look like codes, with commas between
example_rows: int = 2000  # Rows drawn from the bundled wages; a file is always used whole
repeats: int = 3  # Random draws of the outsider's sample
seed: int = 2026  # Seed of every random draw

# %% tags=["setup"]
import seaborn as sns

from uncoarsen.audit.commands import spelt
from uncoarsen.audit.outputs import report_paths
from uncoarsen.audit.wording import risk_view
from uncoarsen.core.checks import as_names, check_integer
from uncoarsen.figures import audit as plots
from uncoarsen.figures.text import literal
from uncoarsen.figures.theme import new_figure
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.tables.files.writing import check_output

chapter = Chapter(
    "14_audit_bands",
    file=file,
    target=target,
    edges=edges,
    tolerance=tolerance,
    max_risk=max_risk,
    exact_rows=exact_rows,
    features=features,
    exclude=exclude,
    show_rows=show_rows,
    report=report,
    release=release,
    publish=publish,
    allow=allow,
    weight=weight,
    decimal=decimal,
    sheet=sheet,
    missing=missing,
    keep=keep,
    example_rows=example_rows,
    repeats=repeats,
    seed=seed,
)
check_integer(example_rows, "example_rows")
if file and "" in (target, edges):
    raise ValueError("With a file, also give target and edges: -p target pay -p edges 0,500,inf")
if report:
    report_paths(report, file)
if release:
    check_output(release, [file])

# %% [markdown]
# This chapter is a tool. It applies the measurement of [chapter 13](13_designing_a_release.ipynb) to one
# file and one plan, and every result below is written from that file. To run it on yours:
#
# ```bash
# papermill notebooks/14_audit_bands.ipynb my_audit.ipynb \
#     -p file staff.csv -p target salary -p edges 0,30000,50000,80000,inf \
#     -p publish region,age -p release to_publish.csv
# ```
#
# The command [`uncoarsen audit bands`](../book/manual/audit-bands.md) runs the same audit, and writes one web
# page. Either way, your data stay on your machine and out of the book's cache.
#
# ## The file and the plan
#
# An audit needs the true values, since it marks the outsider's guesses against them. Every other column
# is taken to be known to the outsider, whether or not you publish it. If no outsider could know one,
# name it in `exclude`.
#
# With no file, we audit some workers from the [bundled wages](../book/data.md), in dollars a week.

# %%
from uncoarsen import read_table
from uncoarsen.datasets.bundled import load
from uncoarsen.tables.options import FileOptions

if file:
    marks = {"missing": as_names(missing), "keep": as_names(keep)}
    data = read_table(file, FileOptions(decimal=decimal or None, sheet=str(sheet) or None, **marks))
else:
    workers = load("cps_wages").frame.sample(frac=1, random_state=seed).head(example_rows)
    real = ["experience=-1", "experience=-2"]  # computed from age and schooling, so not codes
    data = read_table(workers, FileOptions(keep=real))
    target, edges = target or "wage", edges or "0,250,500,750,1000,1500,inf"

# %% [markdown]
# One call makes every measurement. The rest of the chapter reads its result.

# %%
from uncoarsen import audit_bands

audit = audit_bands(
    data,
    target,
    edges,
    tolerance=tolerance,
    weight=str(weight) or None,
    publish=str(publish),
    allow=[name.strip() for name in str(allow).split(";") if name],
    max_risk=max_risk or None,
    exact_rows=None if exact_rows == -1 else exact_rows,
    features=str(features),
    exclude=str(exclude),
    show_rows=show_rows,
    repeats=repeats,
    seed=seed,
)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.say("\n\n".join(map(literal, audit.finding)))

# %% [markdown]
# ## What the release adds
#
# The [risk](../book/glossary.md#risk) counts only the guesses that the release makes possible. You cannot
# know how many exact values an outsider has, so the audit tries several amounts, starting from none. The
# finding above is for the one who gains most.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
curve = audit.tables["curve"]
chapter.figure(
    plots.share_curves(curve, "Exact values"),
    "curve",
    caption="The risk is the gap between the curves with and without the release. Shading shows "
    "95% intervals. Rows that the outsider already knows are not scored.",
    alt="Three curves of the share of rows guessed right, against the exact values known.",
)
view = risk_view(curve, {"exact_rows": "Exact values known"})
chapter.table(curve, "curve_1", caption="The figure's numbers.", view=view, fold=True)

# %% [markdown]
# Known values can lift both curves, since they show what the other columns say and where values pile up.
# But the edges alone already tell the outsider where to aim, so a gap can be there from the start.
#
# ## Who is most exposed
#
# The risk is an average, and people do not share it equally. A guess is right within a *percentage* of the
# truth, so what matters is a band's width beside the size of its values. From 750 to 1,000 is far narrower
# in that sense than from 250 to 500.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
by_band = audit.tables["bands"]
chapter.figure(
    plots.band_exposure(by_band),
    "bands",
    caption="The line between a band's two marks is its risk, for an outsider who knows "
    f"{audit.settings['exact_rows']:,} exact values. Thick bars are 95% intervals.",
    alt="For each band, the share of its rows guessed right with and without the release.",
)
view = risk_view(by_band, {"band": "Band", "rows": "Rows"})
chapter.table(by_band, "bands_1", caption="The figure's numbers.", view=view, fold=True)

# %% [markdown]
# A band is *laid bare* if nearly all of it can be guessed, or if it holds only a few people. The audit
# writes no file with such a band, unless you name the band in `allow`.
#
# The same guesses can be split by what the outsider knows about a row.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
kinds = audit.tables["kinds"]
if len(kinds):
    caption = "The kinds of row most often guessed right. A row can be of several kinds."
    view = risk_view(kinds.head(8), {"kind": "Kind of row", "rows": "Rows"})
    chapter.table(kinds, "rows_1", caption=caption, view=view)
if show_rows:
    caption = "The rows of which the outsider is surest. Keep this as private as the data."
    chapter.table(audit.tables["rows"], "rows_2", caption=caption)

# %% [markdown]
# ## Edges that meet a limit
#
# A search that tries many edges will find some that look safe by luck. So, as with any fitted model, the
# edges are chosen on half of the rows and judged on the other half.
#
# The limit must hold for every outsider on the curve above, since you cannot choose which one you will
# meet.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.say(literal(audit.finding[1]))
if (checked := audit.tables.get("proposal_curve")) is not None:
    caption = "The proposed bands, against each outsider."
    view = risk_view(checked, {"exact_rows": "Exact values known"})
    chapter.table(checked, "proposal_1", caption=caption, view=view)
    chapter.say(f"The proposed edges are `{spelt(audit.proposal.plan.edges)}`.")

# %% [markdown]
# ## The trade
#
# No law of statistics sets the limit. It is a judgement, made easier by seeing what each step of safety
# costs. The cost is in *variance kept*: how much of the secret's variation an analyst can still see.
# Every table of the audit is a DataFrame, so we can plot a few releases directly.

# %%
figure, axes = new_figure(width=5.2, height=4)
choices = audit.tables["alternatives"]
sns.scatterplot(choices, x="usefulness", y="risk", hue="release", style="release", s=60, ax=axes)
sns.move_legend(axes, "lower center", bbox_to_anchor=(0.5, 1), title=None, frameon=False)
axes.set(xlabel="Variance kept", ylabel="Risk (points)")
axes.margins(0.1)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
plots.as_percent(axes.xaxis)
plots.as_points(axes.yaxis)
chapter.figure(
    figure,
    "tradeoff",
    caption="Each mark is a release. A good one lies low and to the right.",
    alt="The risk of a few releases against the variance that they keep.",
)
chapter.save(choices, "decision_1")

# %% [markdown]
# ## The file to publish
#
# The file holds each row's band, and the columns that you name in `publish`.
# Nothing else is in it. Its rows are shuffled, because the order of a sorted file tells its secret.
#
# A named column can undo all of this care. Hours and an hourly rate multiply to a wage.
# No list of names could catch every such column. So the audit sets a guesser on them, and writes nothing
# if the guesser reads the secret back. It also stops at a column whose values each belong to only a few people.
#
# Keep the report itself private: it says who is most exposed.

# %%
if report:
    audit.save(report, file)
if release:
    audit.save_release(release)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
audit.show("release", chapter)
worst, rows = audit.worst, audit.settings["rows"]
chapter.answer(
    f"With the planned bands, an outsider guesses {worst['with_release']:.0%} of these {rows:,} "
    f"rows right, and without them {worst['without_release']:.0%}. {literal(audit.finding[1])} "
    "An audit can show that a release is unsafe, but never that it is safe."
)

# %% [markdown]
# ## Take-aways
#
# - Read the share guessed as well as the risk. If the public columns already give values away, the risk
#   is low and the people are still exposed.
# - Look at the worst band, and not only at the average.
# - Set the tolerance by the harm: how close would a guess have to be to hurt someone?
# - Audit the edges that you finally publish. Two releases with different edges combine into narrower bands.
# - An audit can show that a release is unsafe. It cannot show that one is safe.
