"""A random table, laid out in many published styles, gives the clean table's counts or a stop."""

import numpy as np
import pandas as pd
import pytest

from uncoarsen.core.notices import collected_notices
from uncoarsen.tables.counts.frequencies import read_frequencies
from uncoarsen.tables.counts.returns import read_returns
from uncoarsen.tables.options import FileOptions

OPTIONS = ["Ames", "Boyd", "Cole", "Diaz"]
SEEDS = range(25)


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def word(rng):
    return "".join(rng.choice(list("bcdfghklmnprstvz"), 7)).title()


def precincts(rng):
    rows, size = [], pick(rng, 60, 600, 6000)
    for county in (word(rng) for _ in range(rng.integers(1, 4))):
        for town in (word(rng) for _ in range(rng.integers(3, 7))):
            for number in range(rng.integers(1, 7)):
                people = int(size * rng.lognormal(0, 0.6)) + 5
                left = rng.binomial(people, rng.beta(3, 3))
                cole = rng.binomial(left, 0.85) + rng.binomial(people - left, 0.2)
                counts = left, people - left, cole, people - cole
                rows.append((county, town, f"{town} {number + 1}", *counts))
    return pd.DataFrame(rows, columns=["county", "town", "precinct", *OPTIONS])


def with_totals(rng, frame, levels, name, before):
    """Put a total beside the whole, or not, and beside each part at the levels below."""
    parts = [frame]
    if levels:
        groups = frame.groupby(levels[0], sort=False)
        parts = [with_totals(rng, part, levels[1:], name, before) for _, part in groups]
    place = next((frame[n].iloc[0] for n in ("town", "county") if frame[n].nunique() == 1), "State")
    total = frame[OPTIONS].sum().to_frame().T.assign(precinct=name(place), part=False)
    return pd.concat([total, *parts] if before else [*parts, total])


def returns_style(seed):
    rng = np.random.default_rng(seed)
    clean = precincts(rng)
    name = pick(
        rng, str, "{} total".format, lambda _: "Yhteensä", lambda _: "", lambda _: word(rng)
    )
    levels = pick(rng, [], ["town"], ["county", "town"])
    frame = with_totals(rng, clean.assign(part=True), levels, name, rng.random() < 0.5)
    frame = frame.reset_index(drop=True)
    if levels == ["town"] and rng.random() < 0.5:
        frame = frame.drop(index=frame[OPTIONS].sum(axis=1).idxmax())
        frame = frame.sort_values("part", kind="stable", ascending=rng.random() < 0.5)
    elif name is str and not levels[1:] and rng.random() < 0.5:
        frame = frame.sample(frac=1, random_state=seed)
    if clean[OPTIONS].mean(axis=None) > 200 and rng.random() < 0.3:
        step = pick(rng, 5, 10)
        frame[OPTIONS] = (frame[OPTIONS] / step).round().astype(int) * step
    frame = frame[["precinct", *OPTIONS, "part"]]
    expected, frame = frame[frame.part][OPTIONS].to_numpy(), frame.drop(columns="part")
    sides, settings = ("Ames,Boyd", "Cole,Diaz"), {}
    shape = pick(rng, "wide", "wide", "repeated", "long", "shares")
    if shape == "repeated":
        frame = pd.concat([frame, frame[frame.precinct.isin(clean.precinct)].tail(4)])
    elif shape == "long" and frame.precinct.is_unique:
        frame = frame.melt("precinct", var_name="candidate", value_name="votes")
        frame["office"] = np.where(frame.candidate < "C", "Governor", "Senate")
        early = rng.binomial(frame.votes.astype(int), 0.3)
        modes = {
            "Early": early,
            "Polling day": frame.votes - early,
            pick(rng, "TOTAL", "Z"): frame.votes,
        }
        modes = list(modes.items())[: rng.integers(2, 4)]
        frame = pd.concat(frame.assign(mode=mode, votes=votes) for mode, votes in modes)
        settings = {"unit": "precinct", "option": "candidate", "count": "votes"}
        if rng.random() < 0.5:
            sides, settings["contest"] = ("Governor", "Senate"), "office"
    elif shape == "shares" and (expected[:, :2].sum(axis=1) == expected[:, 2:].sum(axis=1)).all():
        frame["ballots"], settings = frame.Ames + frame.Boyd, {"total": "ballots"}
        shares = frame[OPTIONS].div(frame.ballots, axis=0).astype(float)
        frame[OPTIONS] = pick(rng, shares.round(4), (100 * shares).round(1))
    return frame, sides, settings, expected


def judge_returns(seed):
    frame, sides, settings, expected = returns_style(seed)
    try:
        with collected_notices():
            found = read_returns(frame, *sides, **settings)
    except ValueError as error:
        assert "may be totals" in str(error), seed
        return False
    counts = np.hstack([found.rows, found.columns])
    assert len(counts) == len(expected), seed
    np.testing.assert_allclose(
        counts.sum(axis=0), expected.sum(axis=0), rtol=1e-3, err_msg=str(seed)
    )
    return True


def bands_style(seed):
    rng = np.random.default_rng(seed)
    edges = np.r_[0, np.cumsum(rng.integers(1, 5, rng.integers(5, 10))) * 5000]
    areas = [pick(rng, "NA", "North"), *(word(rng) for _ in range(rng.integers(2, 6)))]
    shares = rng.dirichlet(np.full(len(edges), 3), (len(areas), 2))
    by_sex = rng.poisson(pick(rng, 300, 30000) * shares)
    by_sex[1, :, -1] *= rng.integers(2)
    ranged = pick(rng, lambda a, b: f"${a:,} to ${b - 1:,}", "{} to under {}".format)
    plain = [f"Under ${edges[1]:,}", *map(ranged, edges[1:-1], edges[2:])]
    over, unit = [f"${edge:,} and over" for edge in edges], np.eye(len(edges), dtype=int)
    rows = dict(zip([*plain, over[-1]], unit, strict=True))
    style = pick(rng, "plain", "nested", "over", "under")
    if style == "nested":
        rows[over[-3]] = unit[-3:].sum(axis=0)
    elif style == "over":
        rows = {plain[0]: unit[0]} | {over[k]: unit[k:].sum(axis=0) for k in range(1, len(edges))}
    elif style == "under":
        rows = {f"Under ${edges[k]:,}": unit[:k].sum(axis=0) for k in range(1, len(edges))}
    across = rng.random() < 0.4
    if style == "under" or rng.random() < 0.6:
        name = "Total" if across or style == "under" else pick(rng, "Total", "Kaikki", "Households")
        rows = pick(rng, {name: unit.sum(axis=0)} | rows, rows | {name: unit.sum(axis=0)})
    sexes = pick(
        rng, {"T": [1, 1]}, {"F": [1, 0], "M": [0, 1]}, {"T": [1, 1], "F": [1, 0], "M": [0, 1]}
    )
    places, by = dict(zip(areas, by_sex, strict=True)), pick(rng, "area", "area", None)
    if by is None and rng.random() < 0.7:
        places[word(rng)] = by_sex.sum(axis=0)
    lines = [
        (area, sex, *(np.array(list(rows.values())) @ (np.array(weights) @ counts)))
        for area, counts in places.items()
        for sex, weights in sexes.items()
    ]
    frame, settings = pd.DataFrame(lines, columns=["area", "sex", *rows]), {"by": by}
    written = pick(rng, str, "{:,}".format, lambda n: str(n) if n else "-")
    frame[list(rows)] = frame[list(rows)].map(written)
    if not across:
        frame = frame.melt(["area", "sex"], var_name="band", value_name="n", ignore_index=False)
        settings |= {"band": "band", "count": "n"}
        if rng.random() < 0.7:
            frame = frame.sort_index(kind="stable")
            frame["area"] = frame.area.mask(
                (frame.area == frame.area.shift()) & (rng.random() < 0.4), ""
            )
    expected = pd.DataFrame(
        by_sex.sum(axis=1), index=areas if by else ["all"] * len(areas), columns=edges
    )
    return frame, settings, expected.groupby(level=0).sum()


def judge_bands(seed, path):
    frame, settings, expected = bands_style(seed)
    frame.to_csv(path, index=False)
    try:
        with collected_notices():
            table, banded, count, _ = read_frequencies(path, **settings, options=FileOptions())
    except ValueError as error:
        assert "may be totals" in str(error), seed
        return False
    groups = table.groups("area") if settings["by"] else np.full(len(table), "all")
    found = (
        pd.Series(table.numbers(count)).groupby([groups, banded.low]).sum().unstack(fill_value=0)
    )
    assert found.to_numpy().tolist() == expected.to_numpy().tolist(), seed
    return True


def test_returns():
    assert np.mean([judge_returns(seed) for seed in SEEDS]) >= 0.9


def test_counts_by_band(tmp_path):
    assert np.mean([judge_bands(seed, tmp_path / "in.csv") for seed in SEEDS]) >= 0.9


@pytest.mark.parametrize("size", [3, 30, 300])
def test_no_real_unit_is_lost_to_chance(size):
    rng = np.random.default_rng(size)
    people = rng.poisson(size * rng.lognormal(0, 1, 3000))
    left, cole = rng.binomial(people, 0.5, (2, 3000))
    frame = pd.DataFrame(np.c_[left, people - left, cole, people - cole], columns=OPTIONS)
    frame.insert(0, "precinct", [word(rng) for _ in people])
    assert len(read_returns(frame, "Ames,Boyd", "Cole,Diaz").rows) == 3000
