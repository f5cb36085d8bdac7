# Hint: other columns change
import numpy as np


def coefficient_bounds(X, low, high, j):
    x = X[:, j] - X[:, j].mean()
    pull = x / (x @ x)
    return pull @ np.where(pull > 0, low, high), pull @ np.where(pull > 0, high, low)
