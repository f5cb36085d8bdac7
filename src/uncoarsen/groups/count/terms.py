"""Find the few products and steps of single features that the counts ask for."""

import numpy as np
from scipy.sparse import csr_array

from uncoarsen.core.arrays import Floats
from uncoarsen.groups.count.likelihood import VARIANCE_FLOOR, Indices

_COLUMNS = 24  # The features that are searched
_MAX_TERMS = 48
_CHUNK = 4096


class TermMap:
    """Products of two features, and smooth steps in one, each centred and scaled."""

    def __init__(self, sample: Floats, columns: Indices) -> None:
        first, second = np.triu_indices(len(columns))
        self._pairs = np.column_stack([columns[first], columns[second]])
        steps = []
        for j in columns:
            levels = np.unique(sample[:, j])
            if len(levels) > 2:
                knots = np.unique(
                    np.quantile(sample[:, j], [0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95])
                )
                steps += [(j, knot) for knot in knots]
        self._stepped = np.array([j for j, _ in steps], dtype=np.intp)
        self._knots = np.array([knot for _, knot in steps])
        raw = self._raw(sample)
        self._centre, self._scale = raw.mean(axis=0), np.maximum(raw.std(axis=0), 0.1)

    def __len__(self) -> int:
        return len(self._centre)

    def _raw(self, rows: Floats) -> Floats:
        products = rows[:, self._pairs[:, 0]] * rows[:, self._pairs[:, 1]]
        steps = np.clip(2 * (rows[:, self._stepped] - self._knots), -1.0, 1.0)
        return np.hstack([products, steps])

    def keep(self, terms: Indices) -> None:
        """Drop all terms but these."""
        terms = np.sort(terms)
        steps = terms[terms >= len(self._pairs)] - len(self._pairs)
        self._pairs = self._pairs[terms[terms < len(self._pairs)]]
        self._stepped, self._knots = self._stepped[steps], self._knots[steps]
        self._centre, self._scale = self._centre[terms], self._scale[terms]

    def __call__(self, rows: Floats) -> Floats:
        """Return the terms."""
        return (self._raw(rows) - self._centre) / self._scale


def search_terms(
    values: Floats, codes: Indices, counts: Indices, p: Floats, sample: Floats, importance: Floats
) -> tuple[TermMap, float]:
    """Add terms to a linear model with probabilities `p`, for as long as a score test passes.

    Only the features of highest `importance` are searched.

    Returns
    -------
    terms : TermMap
        The chosen terms, perhaps none.
    log_prior : float
        The log of the chance of picking them blindly: the price of having searched.
    """
    columns = np.sort(np.argsort(-importance, kind="stable")[:_COLUMNS])
    terms, v = TermMap(sample, columns), p * (1 - p)
    scale = np.sqrt(np.bincount(codes, v) + VARIANCE_FLOOR)
    residual = (counts - np.bincount(codes, p)) / scale

    # Regress the groups' standardised residuals on how each term would move them.
    base, order = 1 + len(columns), np.argsort(codes, kind="stable")
    gram, score = np.eye(base + len(terms)), np.zeros(base + len(terms))
    unfinished = np.zeros_like(score)
    for start in range(0, len(order), _CHUNK):
        rows = order[start : start + _CHUNK]
        own, block = codes[rows], values[rows]
        add = csr_array((v[rows] / scale[own], (own - own[0], np.arange(len(rows)))))
        slopes = add @ np.hstack([np.ones((len(rows), 1)), block[:, columns], terms(block)])
        slopes[0] += unfinished
        split = start + _CHUNK < len(order) and codes[order[start + _CHUNK]] == own[-1]
        unfinished, slopes = (slopes[-1], slopes[:-1]) if split else (0 * unfinished, slopes)
        gram += slopes.T @ slopes
        score += residual[own[0] : own[0] + len(slopes)] @ slopes

    price, chosen = np.log(len(terms) + 1), []
    for step in range(base + min(_MAX_TERMS, len(counts) // 10)):
        j = step
        if step >= base:
            tests = score**2 / np.maximum(gram.diagonal(), 1.0)
            j = int(tests.argmax())
            if tests[j] < 2 * price:
                break
            chosen.append(j - base)
        ratio = gram[j] / gram[j, j]
        score -= ratio * score[j]
        gram -= np.outer(ratio, gram[j])
    terms.keep(np.array(chosen, dtype=np.intp))
    return terms, float(np.log(np.arange(1, len(chosen) + 1)).sum() - price * len(chosen))
