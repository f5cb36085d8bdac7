"""Published tables of counts, brought to a plain form in which everybody is counted once.

Start with `sums`, which finds the rows that add up others. `returns` reads election returns for
`crosstab`, and `frequencies` reads counts by band for `summarize`.
"""
