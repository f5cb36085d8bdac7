"""Labels in the styles of real surveys are read rightly or refused, and never misread."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from uncoarsen.bands.edges import Bands
from uncoarsen.bands.labels.reading import read_labels

INF = np.inf
CASES = [
    case
    for path in sorted(Path(__file__).with_name("reference").glob("*band_labels.json"))
    for case in json.loads(path.read_text(encoding="utf-8"))["cases"]
]


def read_or_refuse(labels):
    """Give the reading, or None once the refusal is known to offer a codebook of every label."""
    try:
        return read_labels(labels)
    except ValueError as error:
        reason, _, draft = str(error).partition("\n\n")
    assert "codebook=" in reason and any(repr(label.strip()) in reason for label in labels)
    assert {row["label"] for row in csv.DictReader(draft.splitlines())} == set(labels)
    return None


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["labels"][0])
def test_cases_from_surveys(case):
    reading = read_or_refuse(case["labels"])
    if reading is None:
        assert case.keys() & {"error", "refuse", "may_refuse"}
        with pytest.raises(ValueError, match=case.get("error", "codebook")):
            Bands.from_labels(case["labels"])
    else:
        edges = [edge if np.isfinite(edge) else None for edge in reading.bands.edges]
        assert (edges, reading.bands.closed) == (case["edges"], case.get("closed", "left"))
        assert reading.notices or "notice" not in case


def grouped(mark):
    return lambda value: f"{value:,}".replace(",", mark)


# How a number is written; "k" and the like follow the amount in thousands.
NUMBERS = [
    str,
    *map(grouped, ", '."),
    *(lambda v, s=s: f"{v // 1000}{s}" for s in ("k", " thousand")),
]
FOREIGN_NUMBERS = [
    lambda v, s=s: f"{v // 1000}{s}" for s in (" ribu", "千", " тыс.", " ezer", "천")
]
MONEY = ["{}", "${}", "{} €", "£ {}", "{} kr", "USD {}"]
WORDINGS = [
    ("Under {}", "{} - {}", "{} or more"),
    ("Less than {}", "{} to {}", "{} and over"),
    ("<{}", "{}–{}", "{}+"),
    ("below {}", "from {} through {}", "at least {}"),
    ("unter {}", "{} bis {}", "{} und mehr"),
    ("moins de {}", "de {} à {}", "{} ou plus"),
    ("menos de {}", "entre {} y {}", "{} o más"),
]
FOREIGN_WORDINGS = [
    ("alle {}", "{}-{}", "{} tai enemmän"),
    ("{} alatt", "{}-{}", "{} felett"),
    ("менее {}", "{}-{}", "{} и выше"),
    ("{}未満", "{}～{}", "{}以上"),
    ("{}", "{}-{}", "{}"),
    ("{}-", "{}-{}", "{}+"),
    ("<{}", "{} sampai {}", "{}>"),
]
DRESSES = ["{label}", "{n}. {label}", "({n}) {label}", "{letter}) {label}", "{label} per year"]


def printed(rng, numbers, wordings):
    def pick(options):
        return options[rng.integers(len(options))]

    edges = (
        np.sort(rng.choice(np.arange(1, 150), rng.integers(3, 8), replace=False)) * 5000
    ).tolist()
    number, money, (under, between, over), dress = map(pick, (numbers, MONEY, wordings, DRESSES))
    in_thousands = not number(5000)[-1].isdigit()
    short, abbreviated = pick([0, 1000 if in_thousands else 1]), rng.random() < 0.3

    def write(value):
        return money.format(number(value))

    labels = [under.format(write(edges[0]))]
    for low, high in zip(edges, edges[1:], strict=False):
        labels.append(
            between.format(low // 1000 if abbreviated else write(low), write(high - short))
        )
    labels.append(over.format(write(edges[-1])))
    dressed = [dress.format(label=x, n=i + 1, letter="abcdefghi"[i]) for i, x in enumerate(labels)]
    return dressed, [-INF, *edges, INF]


@pytest.mark.parametrize(
    ("numbers", "wordings", "least_read"),
    [
        (NUMBERS, WORDINGS, 0.9),
        (NUMBERS, FOREIGN_WORDINGS, 0),
        (FOREIGN_NUMBERS, WORDINGS + FOREIGN_WORDINGS, 0),
    ],
    ids=["known", "unknown comparisons", "unknown multipliers"],
)
def test_random_bands_get_the_right_edges_or_a_refusal(numbers, wordings, least_read):
    rng, read = np.random.default_rng(0), []
    for _ in range(400):
        labels, edges = printed(rng, numbers, wordings)
        reading = read_or_refuse(list(map(str, rng.permutation(labels))))
        read.append(reading is not None)
        if reading:
            assert reading.bands.edges.tolist() == edges, labels
            assert reading.codes(labels).tolist() == list(range(len(labels)))
    assert np.mean(read) >= least_read


@pytest.mark.parametrize(
    "case",
    [
        "Under 10 | 10-20k | 20k+",
        "5 to under $10,000 | $10,000 to $19,999",
        "1-2 juta | 2-3 juta",
        "0-10 tis. Kč | 10-20 tis. Kč",
        "10-20 ($000) | 20-30 ($000)",
        "k€ 10-20 | k€ 20-30",
        "1-2 times a month | 3-4 times a week",
        "[0,1) | [2,3)",
        "0-1 | 1-2 | 3-4",
        "-9 | 10-19 | 20+",
        "0-4 | 5-89 | 90",
        "1 or 5 | 6-9",
        "10 to 20 | 30 to 40",
        "twenty to 29 | 30-39",
        "Loss of $1 to $999 | $1,000 to $1,999",
        "No income | $1 to $9,999 or loss | $10,000+",
        "0-49 | 50 or more, amount unknown",
    ],
)
def test_labels_that_could_mislead_are_refused(case):
    assert read_or_refuse(case.split(" | ")) is None


def test_a_codebook_says_what_any_label_means():
    book = pd.DataFrame(
        {"label": ["J", "R", "C", "X"], "lower": [None, 10, 50, None], "upper": [9, 19, None, None]}
    )
    reading = read_labels(["C", "j", "X", "Refused"], codebook=book)
    assert reading.bands == Bands([-INF, 10, 20, 50, INF])
    np.testing.assert_array_equal(reading.codes(["C", "j", "X"]), [3, 0, np.nan])
    assert Bands.from_labels([1, 2], codebook={1: (0, 5), 2: (5, 9)}) == Bands([0, 5, 9])
    with pytest.raises(ValueError, match=r"(?s)no row for 'Z'.*C,50,\nZ,\?,\?"):
        read_labels(["C", "Z"], codebook=book)
    with pytest.raises(ValueError, match="two meanings"):
        read_labels(["C"], codebook=book.assign(label="C"))
