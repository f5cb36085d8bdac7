"""The edges that cut values into bands."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice


def _text(number: float) -> str:
    return f"{number:.12g}"


def as_floats(values: Any, name: str) -> Floats:
    """Return `values` as floats, with NaN for missing ones; text is an error that names it."""
    try:
        return np.array(values, dtype=float)
    except (TypeError, ValueError):
        column = pd.Series(np.ravel(np.array(values, dtype=object)))
    numbers = pd.to_numeric(column, errors="coerce")
    text = column[numbers.isna() & column.notna()]
    if len(text):
        raise ValueError(f"{name} must be numbers; got {text.iloc[0]!r}.")
    return numbers.to_numpy(dtype=float, na_value=np.nan)


class Bands:
    """K bands, given by K + 1 rising edges.

    Parameters
    ----------
    edges : array-like
        The edges. The first may be minus infinity, and the last infinity.
    closed : {"left", "right"}, default="left"
        Which of its edges a band includes. Both outer edges are inside either way.

    Examples
    --------
    >>> bands = Bands([8, 16, 24, 48])
    >>> bands.assign([8, 16, 23.9, 48]).tolist()
    [0, 1, 1, 2]
    >>> bands.labels
    ['[8, 16)', '[16, 24)', '[24, 48]']
    """

    def __init__(self, edges: ArrayLike, closed: str = "left") -> None:
        values = as_floats(edges, "edges")
        if values.ndim != 1 or len(values) < 2:
            raise ValueError(f"edges must be a list of at least two numbers; got {edges!r}.")
        if np.isnan(values).any():
            raise ValueError(f"edges hold a missing value: {edges!r}. For an open end, use inf.")
        for low, high in zip(values[:-1], values[1:], strict=True):
            if not low < high:
                raise ValueError(
                    f"edges must rise, but {_text(high)} follows {_text(low)}. "
                    "Sort them and remove repeats."
                )
        self._edges = tuple(values.tolist())
        self._closed = check_choice(closed, "closed", ("left", "right"))

    @classmethod
    def from_labels(
        cls,
        labels: Iterable[Any],
        *,
        lower: float | None = None,
        upper: float | None = None,
        decimal: str | None = None,
        codebook: Any = None,
    ) -> "Bands":
        """Read bands from labels as surveys print them, in any order.

        A choice that the labels leave open is reported as an `UncoarsenWarning`.

        Parameters
        ----------
        labels : iterable of str
            Such as ``"under $10k"``. Repeats, refusals and blanks are passed over.
        lower, upper : float, optional
            Bounds for open ends, which otherwise stay infinite.
        decimal : {".", ","}, optional
            The decimal mark, which settles labels such as ``"1.500"``.
        codebook : DataFrame or dict, optional
            What each label means, in the columns ``label``, ``lower`` and ``upper``. An error for
            labels that are not understood holds one to fill in.

        Examples
        --------
        >>> Bands.from_labels(["$10k-$20k", "under $10k", "$20k or more"], lower=0)
        Bands([0, 10000, 20000, inf])
        """
        # The package of labels imports this module when it loads, though its interpreter does not.
        from uncoarsen.bands.labels.interpreting import distinct_labels, interpret

        found = interpret(distinct_labels(labels)[1], decimal=decimal, codebook=codebook)
        found.bound(lower, upper)
        return cls(found.edges, found.closed)

    @property
    def edges(self) -> Floats:
        """The K + 1 edges."""
        return np.array(self._edges)

    @property
    def closed(self) -> str:
        """Whether a band includes its ``"left"`` or its ``"right"`` edge."""
        return self._closed

    @property
    def n_bands(self) -> int:
        """The number of bands, K."""
        return len(self._edges) - 1

    @property
    def labels(self) -> list[str]:
        """Each band in interval notation."""
        labels = []
        for k, (low, high) in enumerate(zip(self._edges[:-1], self._edges[1:], strict=True)):
            left = np.isfinite(low) and (self.closed == "left" or k == 0)
            right = np.isfinite(high) and (self.closed == "right" or k == self.n_bands - 1)
            labels.append(
                f"{'[' if left else '('}{_text(low)}, {_text(high)}{']' if right else ')'}"
            )
        return labels

    def assign(self, values: ArrayLike) -> NDArray[np.int64]:
        """Return each value's band as a code from 0 to K - 1.

        Raises
        ------
        ValueError
            If a value is missing, infinite or outside the edges.
        """
        numbers, edges = as_floats(values, "values"), self.edges
        unusable = ~np.isfinite(numbers)
        if unusable.any():
            raise ValueError(
                f"The value {numbers[unusable][0]} has no band. "
                "Leave out missing and infinite values."
            )
        outside = (numbers < edges[0]) | (numbers > edges[-1])
        if outside.any():
            raise ValueError(
                f"The value {_text(numbers[outside][0])} lies outside the edges, which run from "
                f"{_text(edges[0])} to {_text(edges[-1])}. Widen them, or open an end with inf."
            )
        if self.closed == "left":
            return np.searchsorted(edges[1:-1], numbers, side="right").astype(np.int64)
        return np.searchsorted(edges[1:-1], numbers, side="left").astype(np.int64)

    def check_codes(self, codes: ArrayLike) -> Floats:
        """Return `codes` as floats, once each is known to be NaN or a code of these bands."""
        try:
            numbers = as_floats(codes, "Band codes")
        except ValueError as error:
            raise ValueError(f"{error} Read labels with bands.labels.read_labels.") from None
        unknown = ~np.isnan(numbers) & ~np.isin(numbers, np.arange(self.n_bands))
        if unknown.any():
            raise ValueError(
                f"Unknown band code {_text(numbers[unknown][0])}: these {self.n_bands} bands have "
                f"the codes 0 to {self.n_bands - 1}. Make codes with Bands.assign."
            )
        return numbers

    def bounds(self, codes: ArrayLike) -> tuple[Floats, Floats]:
        """Return each code's lower and upper edge. A NaN code spans all the bands."""
        numbers, edges = self.check_codes(codes), self.edges
        missing = np.isnan(numbers)
        first = np.where(missing, 0, numbers).astype(int)
        return edges[first], edges[np.where(missing, self.n_bands, first + 1)]

    def __len__(self) -> int:
        return self.n_bands

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Bands) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self._edges, self._closed))

    def __repr__(self) -> str:
        closed = "" if self.closed == "left" else ", closed='right'"
        return f"Bands([{', '.join(map(_text, self._edges))}]{closed})"
