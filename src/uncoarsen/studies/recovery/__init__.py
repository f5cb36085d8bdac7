"""Chapter 11: our band estimators beside the paper's models and other rivals.

Start with `scores`, which scores every model on one split, and `unseen`, which repeats it.
"""
