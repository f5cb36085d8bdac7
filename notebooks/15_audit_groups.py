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
# # 15. Audit your groups
#
# **Question.** You plan to publish each group's share of a secret label. Whose label could an outsider
# then guess, and which groups should you merge first?

# %% tags=["parameters"]
file: str = ""  # Your file, in any format that the commands read; empty for the bundled votes
target: str = ""  # Column of true labels; needed with a file
group: str = ""  # Column of groups, or several with commas between; needed with a file
positive: str = ""  # The label whose share is published, if there are more than two
max_risk: float = 0.1  # Propose merges with a risk under this limit; 0 for no proposal
exact_rows: int = -1  # Labels that the outsider knows; -1 for a quarter, at most 1000
features: str = ""  # The only columns that the outsider knows, with commas between
exclude: str = ""  # Columns that the outsider does not know, with commas between
show_rows: int = 0  # List this many of the most exposed rows, with their true labels
report: str = ""  # Also write the report to this .html file
release: str = ""  # Also write the table to publish to this file
publish: str = ""  # The only other columns that this table holds, with commas between
allow: str = ""  # Columns or groups to publish against advice, with semicolons between
within: str = ""  # Column of parents, such as counties, inside which groups may merge
decimal: str = ""  # Decimal mark of the file, if it is in doubt
sheet: str = ""  # Sheet of a workbook, if it is in doubt
missing: str = ""  # Further marks of a missing value, with commas between
keep: str = ""  # Numbers that are real although they look like codes, with commas between
example_rows: int = 1600  # Rows drawn from the bundled votes; a file is always used whole
repeats: int = 3  # Random draws of the outsider's sample
seed: int = 2026  # Seed of every random draw

# %% tags=["setup"]
import seaborn as sns

from uncoarsen.audit.outputs import report_paths
from uncoarsen.audit.wording import risk_view
from uncoarsen.core.checks import as_names, check_integer
from uncoarsen.figures import audit as plots
from uncoarsen.figures.text import literal
from uncoarsen.figures.theme import new_figure
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.tables.files.writing import check_output

chapter = Chapter(
    "15_audit_groups",
    file=file,
    target=target,
    group=group,
    positive=positive,
    max_risk=max_risk,
    exact_rows=exact_rows,
    features=features,
    exclude=exclude,
    show_rows=show_rows,
    report=report,
    release=release,
    publish=publish,
    allow=allow,
    within=within,
    decimal=decimal,
    sheet=sheet,
    missing=missing,
    keep=keep,
    example_rows=example_rows,
    repeats=repeats,
    seed=seed,
)
check_integer(example_rows, "example_rows")
if file and "" in (target, group):
    raise ValueError("With a file, also give target and group: -p target vote -p group ward")
if report:
    report_paths(report, file)
if release:
    check_output(release, [file])

# %% [markdown]
# This is the twin of [chapter 14](14_audit_bands.ipynb), for results by district, class or team. To run it
# on your own file, with one row a person:
#
# ```bash
# papermill notebooks/15_audit_groups.ipynb my_audit.ipynb \
#     -p file pupils.csv -p target passed -p group school -p within district
# ```
#
# The command [`uncoarsen audit groups`](../book/manual/audit-groups.md) runs the same audit, and writes one web
# page.
#
# ## The file and the plan
#
# The outsider is taken to know who is in which group, and so to be able to turn each
# [share](../book/glossary.md#share) into a count.
#
# With no file, we audit some respondents of the [bundled election survey](../book/data.md). The plan is
# to publish a share for each state and decade of age. The outsider does not know party or ideology.

# %%
from uncoarsen import read_table
from uncoarsen.datasets.bundled import load
from uncoarsen.tables.options import FileOptions

if file:
    marks = {"missing": as_names(missing), "keep": as_names(keep)}
    data = read_table(file, FileOptions(decimal=decimal or None, sheet=str(sheet) or None, **marks))
else:
    voters = load("cces_votes").frame.sample(frac=1, random_state=seed).head(example_rows)
    data, target = voters.drop(columns=["pid7na", "ideo"]), target or "votetrump"
    if not group:
        group, decade = "state and age", (data["age"] // 10 * 10).astype(str)
        data = data.assign(**{group: data["state"] + " " + decade + "s"})

# %% [markdown]
# One call makes every measurement. The rest of the chapter reads its result.

# %%
from uncoarsen import audit_groups

audit = audit_groups(
    data,
    target,
    group,
    positive=str(positive) or None,
    within=str(within) or None,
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
# The audit tries outsiders who know more and more labels, and the finding above is for the one who gains
# most. Known labels work in two ways. They teach how the other columns go with the label, which needs no
# release. And each can be taken off its group's count, which leaves the others in a smaller group. The
# first lowers the [risk](../book/glossary.md#risk), and the second raises it.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
curve = audit.tables["curve"]
chapter.figure(
    plots.share_curves(curve, "Labels"),
    "curve",
    caption="The risk is the gap between the curves with and without the release. Shading shows "
    "95% intervals. Rows that the outsider already knows are not scored.",
    alt="Three curves of the share of rows guessed right, against the labels known.",
)
view = risk_view(curve, {"exact_rows": "Labels known"})
chapter.table(curve, "curve_1", caption="The figure's numbers.", view=view, fold=True)

# %% [markdown]
# ## Who is exposed
#
# A share says most about a member when the group is small, or nearly unanimous. A share of 0% or 100%
# *discloses its members outright*, with no model and no doubt. The risk counts right guesses, so it misses
# that step from a good guess to a certainty. We count it apart.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
by_group = audit.tables["groups"]
chapter.figure(
    plots.group_exposure(by_group),
    "groups",
    caption="Each mark is a group, and the higher it lies, the more of its members are guessed "
    "right. Equal groups share a mark, and small ones scatter by chance.",
    alt="The share of each group's members guessed right with the release, against its size.",
)
chapter.save(by_group, "groups_1")
chapter.say(f"The plan discloses {audit.headline['disclosed']:.1%} of the people outright.")

# %% [markdown]
# The same guesses can be split by what the outsider knows about a row.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
kinds = audit.tables["kinds"]
if len(kinds):
    caption = "The kinds of row most often guessed right. A row can be of several kinds."
    view = risk_view(kinds.head(8), {"kind": "Kind of row", "rows": "Rows"})
    chapter.table(kinds, "groups_2", caption=caption, view=view)
if show_rows:
    caption = "The rows of which the outsider is surest. Keep this as private as the data."
    chapter.table(audit.tables["rows"], "groups_3", caption=caption)

# %% [markdown]
# ## Groups that meet a limit
#
# The first remedy needs no model. A group is *laid bare* if it is tiny, unanimous, or small and nearly
# unanimous. Merge it with its neighbours. The audit writes no file with such a group, unless you name the
# group in `allow`.
#
# A mixed group can still say a lot about its members. So the second remedy raises the minimum size until
# the risk is under the limit, for every outsider on the curve above. The guesses at half of the rows
# choose the size, and those at the other half check it.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.say(literal(audit.finding[1]))
if (checked := audit.tables.get("proposal_curve")) is not None:
    caption = "The proposed groups, against each outsider."
    view = risk_view(checked, {"exact_rows": "Labels known"})
    chapter.table(checked, "proposal_2", caption=caption, view=view)
    merges = audit.proposal.plan
    caption = "The proposed merges, or the first 300. Groups with the same new number become one."
    view = merges.set_axis(["Group", "Members", "New group"], axis=1).head(300)
    chapter.table(merges, "proposal_1", caption=caption, view=view, fold=True)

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
# The file holds each row's group and its share, and the columns that you name in `publish`.
# Nothing else is in it. Its rows are shuffled, because the order of a sorted file tells its secret.
#
# A named column can undo all of this care. A dose of insulin says who has diabetes.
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
    f"With the planned shares, an outsider guesses {worst['with_release']:.0%} of these {rows:,} "
    f"rows right, and without them {worst['without_release']:.0%}. {literal(audit.finding[1])} "
    "An audit can show that a release is unsafe, but never that it is safe."
)

# %% [markdown]
# ## Take-aways
#
# - Deal with unanimous groups first. They need no skill to read, and the risk may not show them.
# - A table split two ways has far smaller groups than either split alone.
# - Merge groups, and do not just blank them out: a blank share can be worked out from the totals.
# - Merge inside real places, with `within`. Neighbours in the alphabet may be far apart.
# - Against someone who knows the rest of a group, no size is enough. That takes the noise of
#   [chapter 13](13_designing_a_release.ipynb).
