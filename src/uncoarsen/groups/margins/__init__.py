"""A cross-table from two sets of margins, such as who voted for whom from stations' totals.

Start at `table`, which holds the estimator. `rates` learns how each row divides among the columns,
with `simplex` to keep those rates between 0 and 1. `scaling` fits them to each unit's margins and
gives the bounds. `hedge` decides how far to believe the result, `intervals` turns what doubt is
left into intervals and draws, and `inputs` checks the counts.
"""

from uncoarsen.groups.margins.table import EcologicalTable

__all__ = ["EcologicalTable"]
