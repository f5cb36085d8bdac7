"""The bands paper's claims, on results whose truth is known."""

import numpy as np
import pandas as pd
import pytest

from uncoarsen.bands.paper.design import READINGS
from uncoarsen.studies.bands_paper import toy
from uncoarsen.studies.bands_paper.benchmarks import describe_benchmarks
from uncoarsen.studies.bands_paper.claims import benchmarks, judging, method, salary
from uncoarsen.studies.bands_paper.claims import toy as toy_claims
from uncoarsen.studies.bands_paper.comparisons import printed_as_run
from uncoarsen.studies.bands_paper.data import BENCHMARKS
from uncoarsen.studies.bands_paper.scores import VARIANTS


def invented(error, datasets=BENCHMARKS, shares=(0.05, 0.1, 0.2), repeats=lambda name: 8):
    rng = np.random.default_rng(0)
    models = [*((f"model {k}", reading) for k, reading in VARIANTS), ("band mean", "any")]
    rows = [
        (name, share, repeat, model, reading, error(name, model, reading) * rng.normal(1, 0.001))
        for name in datasets
        for share in shares
        for repeat in range(repeats(name))
        for model, reading in models
    ]
    table = pd.DataFrame(
        rows, columns=["dataset", "share", "repeat", "model", "reading", "mse_out"]
    )
    return table.assign(mse_in=1.0, r2_out=1 - table["mse_out"])


def verdicts(claims, words):
    return {claim.reading: claim.verdict for claim in claims if words in claim.claim}


@pytest.fixture(scope="module")
def described():

    return describe_benchmarks()


def test_another_reading_rescues_nothing(described):
    results = invented(lambda name, model, reading: 0.5 if reading == "sampled" else 1)
    claims = benchmarks.benchmark_claims(results, described)
    expected = dict(zip(READINGS, ["not reproduced"] * 2 + ["reproduced"], strict=True))
    assert verdicts(claims, "without band indicators lowers") == expected
    texts = [claim.claim for claim in claims if claim.main]
    assert sorted(texts) == sorted({claim.claim for claim in claims})


def test_reversal_is_not_credited_to_whichever_model_won(described):
    errors = {"model 2": 0.1, "model 3": 0.1, "model 4": 1.05}
    results = invented(lambda name, model, reading: errors.get(model, 1))
    found = verdicts(benchmarks.benchmark_claims(results, described), "undoes banding")
    assert set(found.values()) == {"not reproduced"}


def test_an_average_does_not_favour_the_data_sets_with_more_splits():
    def error(name, model, reading):
        return 0.5 if model == "model 2" and name in BENCHMARKS[:2] else 1

    results = invented(error, repeats=lambda name: 40 if name in BENCHMARKS[:2] else 6)
    claims = benchmarks.benchmark_statements(results, judging.Judge())
    assert verdicts(claims, "without band indicators lowers")["as_written"] == "not reproduced"


def test_a_claim_needs_all_of_its_settings(described):
    results = invented(lambda *_: 1, datasets=["auto_mpg", "boston"])
    claims = benchmarks.benchmark_claims(results, described)
    judged = {claim.claim for claim in claims if claim.verdict != "not applicable"}
    assert len(judged) == 2 and "Model 4 overfits on Auto MPG and Boston." in judged


@pytest.mark.parametrize(
    ("noise", "shares", "judged"), [(3.0, toy_claims.SHARES, 0), (1.0, [0.3], 2)]
)
def test_a_run_off_the_design_is_not_applicable(noise, shares, judged):
    fixed = {"rows": 10_000, "noise": noise, "repeat": 0}
    results = pd.DataFrame(toy.toy_cell(1, 10_000, noise, shares, 0)).assign(**fixed)
    claims = toy_claims.error_claims(pd.DataFrame(toy.density_cell(1, noise, 0)), results)
    assert sum(claim.verdict != "not applicable" for claim in claims) == judged


def test_the_claims_on_edges_can_fail():
    rows = [
        ("a", r, m, 0.2 if m == "kmeans" else 0.1) for r in range(8) for m in ("kmeans", "quantile")
    ]
    fresh = pd.DataFrame(rows, columns=["dataset", "repeat", "method", "hidden"])
    claims = method.edge_claims(fresh, pd.DataFrame({"repeat": range(8), "held": 0.6}))
    assert [claim.verdict for claim in claims] == ["not reproduced"] * 2


@pytest.mark.parametrize(
    ("statements", "number", "words", "verdict"),
    [
        # At 80%, Table 1 prints 0.987 for model 2 and 0.977 for model 1.
        (toy_claims.error_statements, 1, "by about 5-10%", "partly reproduced"),
        # Table 2's model 2 is at least twice as wide as its model 1.
        (toy_claims.interval_statements, 2, "narrower", "not reproduced"),
        (salary.salary_statements, 3, "3 to 5 times", "reproduced"),
        # A mean would be sunk by Boston's ">1".
        (benchmarks.benchmark_statements, 6, "without band indicators lowers", "reproduced"),
        # At 10%, California's model 4 prints 0.00386 and its model 3 0.00384.
        (benchmarks.benchmark_statements, 6, "marginally better", "partly reproduced"),
    ],
)
def test_the_paper_against_its_own_tables(statements, number, words, verdict):
    table = judging.self_check(statements, number)
    assert table.loc[table["claim"].str.contains(words), "verdict"].tolist() == [verdict]


def test_a_printed_bound_stands_at_its_value():
    row = printed_as_run(6).query("dataset == 'boston' and share == 0.05 and model == 'model 2'")
    assert row["mse_out"].tolist() == [1]


@pytest.mark.parametrize(("error", "verdict"), [(0.7, "reproduced"), (1.1, "not reproduced")])
def test_the_warning_is_judged_by_what_an_outsider_guesses(error, verdict):
    results = invented(lambda name, model, reading: error if model == "model 1" else 1)
    results = results.rename(columns={"mse_out": "mse"}).replace("model 1", "BandRecovery")
    assert [claim.verdict for claim in benchmarks.warning_claims(results, "")] == [verdict]
