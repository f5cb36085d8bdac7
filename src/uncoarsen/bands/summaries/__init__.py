"""Means, quantiles, shares and inequality of groups, from their bands.

Start with `fitting`, which puts the `answers` of all groups into the shared distribution.
A `mixture` joins its curves to the exact rows, and `statistics` reads results and intervals off
that. `overlaps` finds where overlapping answers stop showing the shape.
"""
