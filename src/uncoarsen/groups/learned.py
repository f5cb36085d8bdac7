"""How much real places mislead. `training/learn_places.py` writes this file."""

LEAN = 0.4
LEAN_SD = 0.3
CHANCE_UNITS = 10.0
PREFERENCE = 2.5
TABLE_TRUST = (-1.65, 0.977, -4.51, 0.425)
TABLE_SPREAD = (1.0, 0.9, 1.88, 0.02, 0.2, 0.12)
UNIT_SPREAD = (1.12, 0.00287, 1.06)
LABEL_DOUBT = (-3.0, 5.0, -0.5)
