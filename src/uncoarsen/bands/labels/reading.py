"""Bands read from their labels, as surveys and statistical programs print them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uncoarsen.bands.edges import Bands
from uncoarsen.bands.labels.interpreting import distinct_labels, interpret
from uncoarsen.bands.labels.words import is_refusal
from uncoarsen.core.notices import collected_notices


@dataclass(frozen=True)
class LabelReading:
    """How a set of labels was read. Print it to see each label beside its band.

    Attributes
    ----------
    bands : Bands
        The bands.
    code_of : dict
        Each label's band code, or None for a refusal or another missing band.
    notices : list of str
        The choices that the labels left open.
    single_values : dict
        For each code whose label names one value, such as "No income", that value.
    whole : bool
        Whether the labels name whole numbers, as "1-2" and "3-4" do.
    """

    bands: Bands
    code_of: dict[str, int | None]
    notices: list[str] = field(default_factory=list)
    single_values: dict[int, float] = field(default_factory=dict)
    whole: bool = False

    def codes(self, labels: Iterable[Any]) -> NDArray[np.float64]:
        """Return each label's band code, with NaN for refusals and missing values."""
        positions, texts = distinct_labels(labels)
        for text in texts:
            if text not in self.code_of and not is_refusal(text):
                raise ValueError(f"The label {text!r} is not among those that were read.")
        codes = [self.code_of.get(text) for text in texts]
        return np.array([*codes, None], dtype=float)[positions]

    def __str__(self) -> str:
        meanings = self.bands.labels
        for code, value in self.single_values.items():
            meanings[code] = f"exactly {value:.12g}"
        rows = [
            (text, meaning)
            for code, meaning in [*enumerate(meanings), (None, "missing band")]
            for text in [repr(t) for t, c in self.code_of.items() if c == code and t]
            or ["(no label)"] * (code is not None)
        ]
        width = max(len(text) for text, _ in rows)
        return "\n".join(f"{text:<{width}}  ->  {meaning}" for text, meaning in rows)


def read_labels(
    labels: Iterable[Any],
    *,
    lower: float | None = None,
    upper: float | None = None,
    decimal: str | None = None,
    edges: ArrayLike | Bands | None = None,
    codebook: Any = None,
    closed: str | None = None,
) -> LabelReading:
    """Read bands from labels in any order.

    A gap of one unit in the last digit is no gap: "18-24" and "25-44" give the edges 18, 25 and
    45. An open end stays infinite unless it is bounded here.

    Parameters
    ----------
    labels : iterable
        The labels, with any repeats, refusals and missing values.
    lower, upper : float, optional
        Bounds for open ends.
    decimal : {".", ","}, optional
        The decimal mark, which settles labels such as ``"1.500"``.
    edges : array-like or Bands, optional
        All the edges, which settle labels that leave a gap. Each label must match one band.
    codebook : DataFrame or dict, optional
        What each label means: the columns ``label``, ``lower`` and ``upper``, or a pair of ends for
        each label. A missing end is open, and two missing ends mean no answer.
    closed : {"left", "right"}, optional
        Which of its edges a band includes. By default, left unless the labels say otherwise.

    Returns
    -------
    LabelReading

    Raises
    ------
    ValueError
        If a label is not fully understood, or the labels overlap, leave a gap or can be read in two
        ways. The message holds a codebook to fill in.

    Examples
    --------
    >>> answers = ["25-50k", "Don't know", "under 25k", "50k+"]
    >>> reading = read_labels(answers)
    >>> print(reading)
    'under 25k'   ->  (-inf, 25000)
    '25-50k'      ->  [25000, 50000)
    '50k+'        ->  [50000, inf)
    "Don't know"  ->  missing band
    >>> reading.codes(answers).tolist()
    [1.0, nan, 0.0, 2.0]
    """
    texts, given = distinct_labels(labels)[1], None
    if isinstance(edges, Bands):
        closed = closed or edges.closed
        edges = edges.edges
    if edges is not None:
        given = Bands(edges).edges.tolist()
    with collected_notices() as notices:
        found = interpret(texts, decimal=decimal, edges=given, closed=closed, codebook=codebook)
        found.bound(lower, upper)
    bands, code_of = Bands(found.edges, found.closed), {t: found.codes.get(t) for t in texts}
    return LabelReading(bands, code_of, list(notices), found.single_values, found.whole)
