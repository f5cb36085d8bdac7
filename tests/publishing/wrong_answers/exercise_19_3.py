# Hint: variance between the estimates
import numpy as np


def pooled_error(estimates, errors):
    return np.sqrt(np.mean(errors**2))
