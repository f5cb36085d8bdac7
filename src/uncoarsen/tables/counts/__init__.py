"""Published tables of counts, brought to a plain form in which everybody is counted once.

Start with `reconciling`, the step that both readers take, with `tables.sums` behind it.
`returns` reads for `crosstab`, with `stacked` for one row an option. `frequencies` reads for
`summarize`, with `headings` for bands across columns, and `tidying` and `nesting` for their sums.
"""
