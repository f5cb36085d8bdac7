"""`CountLikelihoodClassifier`: learning from the probability of each group's count.

Start with `likelihood` for the idea, and `several` for more than two classes. `release` turns
shares into counts, `search` fits candidate models to them, and `average` predicts. `context` and
`hedge` allow for groups that formed themselves. `classifier` is the estimator that joins them.
"""
