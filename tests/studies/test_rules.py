import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from uncoarsen.publishing.verdicts import too_few_repeats
from uncoarsen.studies.rule_check import rule_study
from uncoarsen.studies.rules import (
    BETTER,
    FAILS,
    HOLDS,
    NEEDED,
    OPEN,
    Bar,
    Measure,
    decide,
    gain_of,
    interval,
    judge,
)

GAIN = Measure("gain", "gain", gain_of(1.0))


def study(*effects, repeats=8):
    noise = np.random.default_rng(0).normal(0, 0.01, repeats)
    return pd.DataFrame(
        {"setting": s, "repeat": r, "gain": effect + noise[r]}
        for s, effect in enumerate(effects)
        for r in range(repeats)
    )


def verdict(results, *measures, **options):
    options = {"by": ["setting"], "exhibit": ""} | options
    return judge("bands", "1", "A claim.", results, *(measures or [GAIN]), **options).verdict


@pytest.mark.parametrize(
    ("effects", "always", "often", "on_average"),
    [
        ([1, 1, 1, 1], "reproduced", "reproduced", "reproduced"),
        ([1, 1, 0, 0], "partly reproduced", "reproduced", "not reproduced"),
        ([4, 0, 0, 0], "partly reproduced", "partly reproduced", "reproduced"),
        ([0.5] * 4, "not reproduced", "not reproduced", "not reproduced"),
        ([1, 1, 1, 0.75], "inconclusive", "reproduced", "reproduced"),
    ],
)
def test_the_three_words_get_different_tests(effects, always, often, on_average):
    assert [verdict(study(*effects), quantifier=word) for word in NEEDED] == [
        always,
        often,
        on_average,
    ]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([HOLDS, FAILS, OPEN]), st.booleans()), min_size=1))
def test_wider_intervals_keep_a_verdict_or_lose_it(settings):
    for word in NEEDED:
        before = decide([standing for standing, _ in settings], word)
        after = decide([OPEN if wider else standing for standing, wider in settings], word)
        assert after in (before, "inconclusive")


@pytest.mark.parametrize("n", [6, 11, 40])
def test_intervals_agree_with_scipy(n):
    values = np.random.default_rng(n).lognormal(size=n)
    mean = stats.ttest_1samp(values, 0).confidence_interval()
    assert interval(values)[1:] == pytest.approx(tuple(mean))
    median = stats.quantile_test(values).confidence_interval()
    assert interval(values, "median")[1:] == tuple(median)


def test_too_few_repeats_decide_nothing_however_many_rows_they_have():
    assert verdict(study(*[1] * 50, repeats=1)) == "inconclusive"
    assert verdict(study(1, repeats=5), centre="median") == "inconclusive"


def test_a_setting_needs_every_measure():
    other = Measure("gain", "gain", Bar(high=0.5))
    assert verdict(study(1), GAIN, other) == "not reproduced"


def test_another_design_is_not_judged():
    assert verdict(study(1), departure="More noise.") == "not applicable"
    assert verdict(study(1).head(0)) == "not applicable"


def test_a_bar_that_cannot_be_missed_is_refused():
    with pytest.raises(ValueError, match="meet and to miss"):
        Bar()


def test_simulated_studies_are_rarely_misjudged_at_any_noise():
    shares = rule_study(1, 200).set_index(["truth", "verdict", "noise"]).sort_index()["share"]
    for truth in ("none of it", "half of it"):
        assert shares[truth, "reproduced"].max() <= 0.025
        assert shares[truth, "not reproduced", 0.1].min() > 0.95
    assert shares["all of it", "not reproduced"].max() <= 0.025
    assert shares["all of it", "reproduced", 0.1].min() > 0.95


def test_a_claim_without_a_size_passes_on_a_tiny_gain_but_not_on_a_tie():
    better = Measure("gain", "gain", BETTER)
    assert verdict(study(0.05), better) == "reproduced"
    assert verdict(study(1).assign(gain=0.0), better) == "not reproduced"


@pytest.mark.parametrize("centre", ["mean", "median"])
def test_the_repeats_asked_for_would_decide_the_claim(centre):
    def claim(repeats):
        gains = stats.norm.ppf((np.arange(repeats) + 0.5) / repeats, loc=1, scale=0.5)
        results = pd.DataFrame({"repeat": range(repeats), "gain": gains})
        return judge("bands", "1", "A claim.", results, GAIN, centre=centre, exhibit="")

    needed = claim(5).repeats_needed
    assert claim(needed).verdict == "reproduced" and claim(needed // 4).verdict == "inconclusive"
    assert f"about {needed} repeats" in too_few_repeats([claim(5)])
    assert too_few_repeats([claim(5), claim(100), claim(200)]) == ""


def test_an_open_verdict_says_when_the_claim_cannot_hold_in_full():
    options = {"by": ["setting"], "quantifier": "always", "exhibit": ""}
    for rest, lost in ((0, True), (1, False)):
        claim = judge("bands", "1", "A claim.", study(0.75, rest, rest, rest), GAIN, **options)
        assert claim.verdict == "inconclusive" and ("in part at most" in claim.evidence) == lost


def test_a_negative_cut_is_told_as_a_rise():
    cut = Measure("gain", "cut", BETTER, "{:.0f}".format, opposite="rise")
    results = pd.DataFrame({"repeat": range(6), "gain": [-9, -5, -4, -4, -3, -1]})
    claim = judge("bands", "1", "It helps.", results, cut, centre="median", exhibit="")
    assert claim.evidence == "The rise is 4 (95% interval 1 to 9)."
    assert (claim.verdict, claim.size) == ("not reproduced", -4)
