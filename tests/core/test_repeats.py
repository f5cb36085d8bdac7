import numpy as np
import pandas as pd
import pytest
from scipy import stats

from uncoarsen.core.repeats import estimate, mean_summary
from uncoarsen.studies.bands_paper.published import printed_table


def test_intervals_match_scipy():
    values = np.random.default_rng(0).normal(size=7)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    row = mean_summary(pd.DataFrame({"g": "a", "v": values}), ["g"], "v").iloc[0]
    assert estimate(values)[2:] == pytest.approx(expected)
    assert (row["low"], row["high"]) == pytest.approx(expected)


def test_printed_bounds_are_never_numbers():
    assert printed_table(6, as_text=True).loc[13, "mse_out"] == ">1"
    assert np.isnan(printed_table(6).loc[13, "mse_out"])
