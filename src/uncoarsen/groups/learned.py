"""How much real places mislead. `training/learn_places.py` writes this file."""

# The prior on how people lean towards their surroundings: see `margins.rates`
LEAN = 0.4
LEAN_SD = 0.3
CHANCE_UNITS = 10.0
# A reading's weight falls with this power of its dispersion
PREFERENCE = 2.5
# The log odds of the trust in a table, for each of `Evidence.signs`
TABLE_TRUST = (-1.55, 0.785, -4.98, 0.43)
# The weight of each of `Evidence.doubts`
TABLE_SPREAD = (1.8, 0.917, 0.956, 0.0205, 0.304, 0.132)
# The weight of each of `margins.intervals.unit_doubts`
UNIT_SPREAD = (1.14, 0.0221, 0.781)
# The log odds that features mislead, for each of `count.hedge.signs`
LABEL_DOUBT = (-3.56, 5.15, -0.466)
