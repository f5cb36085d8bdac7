import numpy as np
import pandas as pd
import pytest

from uncoarsen.estimate.classify import classify
from uncoarsen.groups.count.classifier import CountLikelihoodClassifier
from uncoarsen.tables.columns.shares import read_shares
from uncoarsen.tables.table import Table

pytestmark = pytest.mark.filterwarnings("ignore::uncoarsen.core.checks.UncoarsenWarning")


@pytest.fixture(scope="module")
def people():
    x = np.random.default_rng(0).normal(size=200)
    frame = pd.DataFrame({"x": x, "ward": [f"{i % 40:03d}" for i in range(200)]})
    return frame.assign(share=(frame["x"] > 0).groupby(frame["ward"]).transform("mean"))


def test_rows_get_the_probability_given_their_count(people):
    out = classify(people, "ward", "share", seed=1).frame
    model = CountLikelihoodClassifier(random_state=1)
    model.fit(people[["x"]], people["share"], groups=people["ward"])
    np.testing.assert_allclose(out["probability"], model.member_proba_)
    assert (out["label"] == (people["x"] > 0)).mean() > 0.95


def test_a_second_file_gives_the_same_result(people, tmp_path):
    path = tmp_path / "wards.csv"
    rows = people[:40][::-1].itertuples()
    path.write_text("No;Share\n" + "".join(f"{int(r.ward)};{r.share:.0%}\n" for r in rows))
    result = classify(people[["x", "ward"]], "ward", "share", shares=path, shares_group="no")
    pd.testing.assert_frame_equal(result.added, classify(people, "ward", "share").added)
    assert "leading zeros" in " ".join(result.notices)
    with pytest.raises(ValueError, match="never replaced"):
        result.save(path)


def test_the_order_of_columns_does_not_matter(people):
    frame = people.assign(z=np.sin(people.index))
    first, second = (classify(f, "ward", "share").added for f in (frame, frame.iloc[:, ::-1]))
    pd.testing.assert_frame_equal(first, second)


def test_with_no_features_a_row_gets_its_share(people):
    out = classify(people[["ward", "share"]], "ward", "share").frame
    np.testing.assert_allclose(out["probability"], people["share"], atol=1e-6)


@pytest.fixture(scope="module")
def voters():
    x = np.random.default_rng(0).normal(size=300)
    party = pd.Series(np.select([x < -0.3, x < 2.2], ["left", "centre"], "far right"))
    frame = pd.DataFrame({"x": x, "town": np.arange(300) % 3, "ward": np.arange(300) % 10})
    counts = pd.get_dummies(party).groupby(np.arange(300) % 30).transform("sum")
    return frame.join(counts.add_prefix("share ")), party


PARTIES = ["share left", "share centre", "share far right"]


@pytest.mark.parametrize("unit", [1, 10, 0.1])
def test_several_classes_as_counts_percentages_or_fractions(voters, unit):
    frame, party = voters
    frame = frame.assign(**frame[PARTIES] * unit)
    out = classify(frame, "town,ward", ",".join(PARTIES)).frame
    q = out[[f"probability_{name}" for name in PARTIES]]
    np.testing.assert_allclose(q.sum(axis=1), 1)
    np.testing.assert_allclose(q.sum(), party.value_counts()[["left", "centre", "far right"]])
    assert (out["label"] == "share " + party).mean() > 0.95
    assert out.index.equals(frame.index)


def test_known_labels_name_their_class_and_are_no_feature(voters):
    frame, party = voters
    frame = frame.assign(said=party.str.title().where(frame.index < 20))
    totals = frame.drop(columns=["x", "said"])[:30]
    people = frame.drop(columns=PARTIES)
    result = classify(people, ["town", "ward"], PARTIES, shares=totals, known="said")
    assert result.model.feature_names_in_.tolist() == ["x"]
    np.testing.assert_allclose(result.added["probability_share left"][:20], party[:20] == "left")
    with pytest.raises(ValueError, match="'Right'.*row.*none of the classes"):
        classify(frame.replace("Left", "Right"), "town,ward", PARTIES, known="said")


@pytest.mark.parametrize(
    ("yes", "no", "positive"), [(1, 0, None), ("Yes", "no", None), ("Ada", "Bo", "ada")]
)
def test_known_labels_beside_one_share(people, yes, no, positive):
    truth = people["x"][:9] > 0
    frame = people.assign(said=truth.map({True: yes, False: no}))
    out = classify(frame, "ward", "share", known="said", positive=positive).frame
    np.testing.assert_allclose(out["probability"][:9], truth)
    if positive:
        with pytest.raises(ValueError, match="positive="):
            classify(frame, "ward", "share", known="said")


def test_classes_must_cover_every_row(voters):
    with pytest.raises(ValueError, match="add up to .*% of the rows"):
        classify(voters[0], "town,ward", PARTIES[1:])


@pytest.mark.parametrize("shares", [["a"], ["a", "b"], ["votes"]])
@pytest.mark.parametrize("names", [range(9), [0, *range(8)]])
def test_one_row_a_group_points_to_crosstab(shares, names):
    a = np.array([0.2, 0.2, 0.3, 0.0, 0.5, 0.4, 0.15, 0.58, 0.3])
    precincts = pd.DataFrame({"name": names, "x": range(9), "a": a, "b": 1 - a, "votes": 900 * a})
    with pytest.raises(ValueError, match="use `crosstab`"):
        classify(precincts, "name", shares)


def test_groups_of_one_with_whole_shares_are_plain_labels():
    frame = pd.DataFrame({"name": range(9), "x": range(9), "share": [0] * 5 + [1] * 4})
    assert classify(frame, "name", "share").frame["label"].tolist() == frame["share"].tolist()


def shares_of(cells, unit=None, names=("North", "South")):
    members = Table(pd.DataFrame({"g": ["North"] * 4 + ["South"] * 8}))
    source = Table(pd.DataFrame({"g": names, "s": cells}))
    return read_shares(members, members.groups("g"), source, source.groups("g"), "s", unit)[[0, -1]]


@pytest.mark.parametrize(
    ("cells", "unit"),
    [
        ([0.25, 0.125], None),
        (["0,25", "0,125"], None),
        ([25, 12.5], None),
        (["25,000", "12,500"], None),
        (["25%", "12.5 %"], None),
        ([1, 1], "count"),
    ],
)
def test_ways_to_write_a_share(cells, unit):
    assert shares_of(cells, unit).tolist() == [0.25, 0.125]


@pytest.mark.parametrize(
    ("cells", "names", "message"),
    [
        ([2, 3], ("North", "South"), "may hold counts"),
        ([0.25, 1.25], ("North", "South"), "look like fractions"),
        ([25, 125], ("North", "South"), "'125'.*between 0 and 100"),
        ([-0.5, 0.5], ("North", "South"), "'-0.5'.*between 0 and 1"),
        ([0.5, 0.5], ("North", "Sooth"), "'South'. Did you mean 'Sooth'"),
        ([0.5, None], ("North", "South"), "no share for the group 'South'"),
        ([0.5, 0.5, 0.75], ("North", "South", "North"), "'North' has two shares"),
    ],
)
def test_doubtful_shares_are_errors(cells, names, message):
    with pytest.raises(ValueError, match=message):
        shares_of(cells, names=names)
