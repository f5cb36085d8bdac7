"""Chapter 6's protocol on a reader's own file."""

import numpy as np
import pandas as pd
import pytest

from uncoarsen.studies.bands_paper.own_data import read_own
from uncoarsen.studies.bands_paper.protocol import choose_protocol


@pytest.fixture
def pay():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.uniform(20, 60, 200), "band": rng.choice(["a", "b"], 200)})
    return frame.assign(pay=frame["age"] + 5 * (frame["band"] == "a"))


def own(frame, tmp_path, **options):
    frame.to_csv(path := tmp_path / "pay.csv", index=False)
    return read_own(**{"data": path, "target": "Pay", "edges": "0,35,50,inf", **options})


def protocol(frame, tmp_path, regressor="", **options):
    return choose_protocol("", own(frame, tmp_path, **options), regressor)


def errors(run, model):
    results = run.study(1, 2, 1, [0.2])
    return results.loc[results["model"] == model, "mse_out"].to_numpy()


def test_an_exact_relation_is_recovered_even_through_a_feature_named_band(pay, tmp_path):
    run = protocol(pay, tmp_path)
    assert run.departure and errors(run, "model 1").max() < 1e-20
    assert errors(protocol(pay, tmp_path, exclude="band"), "model 1").min() > 1e-4
    assert errors(protocol(pay, tmp_path, features="age"), "model 1").min() > 1e-4


def test_bands_that_hide_nothing_are_refused(pay, tmp_path):
    with pytest.raises(ValueError, match="nothing is hidden"):
        protocol(pay.assign(pay=np.where(pay["pay"] > 40, 45, 30)), tmp_path)


def test_a_changed_file_gives_changed_results(pay, tmp_path):
    before = errors(protocol(pay, tmp_path), "model 1")
    after = errors(protocol(pay.assign(age=pay["age"].round(-1)), tmp_path), "model 1")
    assert before.max() < 1e-20 < 1e-4 < after.min()


def test_rows_without_a_value_are_left_out_and_the_rest_keep_their_features(pay, tmp_path):
    read = own(pay.assign(pay=pay["pay"].mask(pay.index % 4 == 0)), tmp_path)
    assert "50 of 200" in " ".join(read.notices)
    assert errors(choose_protocol("", read), "model 1").max() < 1e-20


def test_the_regressor_replaces_least_squares(pay, tmp_path):
    run = protocol(pay, tmp_path, regressor="sklearn.dummy.DummyRegressor")
    assert errors(run, "model 4") == pytest.approx(np.repeat(errors(run, "model 1"), 3))
    ridge = choose_protocol("boston", regressor="sklearn.linear_model.Ridge(alpha=3)")
    assert "Ridge(alpha=3)" in ridge.departure
    assert not choose_protocol("boston").departure


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"edges": ""}, "also give target"),
        ({"edges": "30,40,50"}, "open an end"),
        ({"edges": "0,100,200"}, "lie in one band"),
        ({"target": "wage"}, "no column 'wage'"),
        ({"data": ""}, "Give its path as data"),
    ],
)
def test_mistakes_name_their_remedy(pay, tmp_path, options, words):
    with pytest.raises(ValueError, match=words):
        protocol(pay, tmp_path, **options)
