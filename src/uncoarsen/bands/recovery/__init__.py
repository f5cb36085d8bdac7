"""`BandRecovery`: a whole distribution for the value behind each band.

Start with `steps`, which takes them in order: the `margin` from the bands' shares, the `location`
of each row from its features, the `matching` of the two, and the exact rows' corrections.
`estimator` is the public face, and `screening` finds input that would mislead it.
"""
