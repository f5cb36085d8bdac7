"""Chapter 12: the count likelihood beside the paper's classifiers and other rivals.

Start with `accuracy`, which scores it on groups that we form. `rivals` runs the others on the same
splits, `structure` shows when few groups are enough, and `states` uses real groups.
"""
