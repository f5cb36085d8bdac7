"""Build the families of candidate models, fit them to the counts and keep those that matter."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import factorial

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax

from uncoarsen.core.arrays import Floats
from uncoarsen.groups.count import priors
from uncoarsen.groups.count.context import ContextMap, counts_differ
from uncoarsen.groups.count.counted import Counted
from uncoarsen.groups.count.features import GraphMap, KernelMap, LinearMap
from uncoarsen.groups.count.likelihood import Indices
from uncoarsen.groups.count.mixture import MixtureMap
from uncoarsen.groups.count.priors import Family, Prior, Unseen
from uncoarsen.groups.count.several import contrasts
from uncoarsen.groups.count.terms import search_terms

_SAMPLE_ROWS = 5000  # Rows from which the feature maps are learned
_SCREENING = 20_000, 400  # Rows and groups enough to tell which candidates stand a chance
_TERM_SEARCH = 200_000, 4000  # Rows and groups enough to find the terms that matter
_SCREENING_MARGIN = 10.0  # Log-evidence behind the leader at which a family is not refitted
_RANK = 24
_NEGLIGIBLE = 1e-3
_FEW_GROUPS = 8  # Fewer counts cannot show how much groups differ
_EFFECTS = np.geomspace(0.03, 1.2, 8)  # From what only huge groups show to nearly pure groups
_WIDE_CONTEXT = 2.0  # As strong as the individual features usually are
_CONTEXT = 1.5  # A trait that moves the counts at random is unlikely to be blind to the features


def _association(data: Counted) -> Floats:
    """Return how strongly each column's group totals go with the counts: shape (d, K - 1)."""
    n, root = len(data.codes), np.sqrt(np.bincount(data.codes))
    totals = csr_array((1 / root[data.codes], (data.codes, np.arange(n)))) @ data.values
    excess = data.counts / root[:, None] - np.outer(root, data.counts.sum(axis=0)) / n
    lengths = np.sqrt(np.einsum("gd,gd->d", totals, totals) + 1e-9)
    return totals.T @ (excess @ contrasts(excess.shape[1])) / lengths[:, None]


def _distinct(rows: Floats) -> Floats:
    # Duplicates would be each other's only neighbours. One random projection tells rows apart.
    keys = np.round((rows * np.random.default_rng(0).normal(size=rows.shape[1])).sum(axis=1), 9)
    return rows[~pd.Series(keys).duplicated().to_numpy()]


class _Search:
    def __init__(self, data: Counted, rng: np.random.RandomState) -> None:
        self.data, self.screening, self.rng = data, data.part(*_SCREENING, rng), rng
        self.sample = data.values[rng.permutation(len(data.codes))[:_SAMPLE_ROWS]]
        self.basis = contrasts(data.counts.shape[1])
        self.binary = len(self.basis) == 2
        self.intercept = 2 * np.log(data.counts.sum(axis=0) + 0.5) @ self.basis
        self.unseen = [Unseen()]
        self.context: ContextMap | None = None
        self.families: list[Family] = []
        self.leader = -np.inf

        association = _association(data)
        strengths = np.linalg.norm(association, axis=1, keepdims=True)
        self.favoured = np.argsort(-strengths[:, 0], kind="stable")[:6]
        directions = np.divide(
            association, strengths, np.ones_like(association), where=strengths > 0
        )
        self.slopes = directions / np.maximum(self.sample.std(axis=0), 0.3)[:, None]

    def _family(
        self, name: str, maps: Sequence[Callable], beliefs: list[Prior], unseen: list[Unseen]
    ) -> Family:
        width = self.context.width if self.context else 0
        models = priors.as_candidates(beliefs, self.intercept, unseen, width)
        return Family(name, maps, models, name == "prior", self.context)

    def add(self, name: str, maps: Sequence[Callable], beliefs: list[Prior]) -> Family:
        family = self._family(name, maps, beliefs, self.unseen)
        self.leader = self.screening.fit(family, self.leader)
        self.families.append(family)
        return family

    def allow_for_groups(self, codes: Indices, counts: Indices, linear: LinearMap | None) -> None:
        """Choose the guesses about how the published groups differ. Random ones need none."""
        labelled = len(self.data.counts) > len(counts)
        if len(counts) < _FEW_GROUPS and not labelled:
            return
        if labelled and linear and (context := ContextMap(self.data.values, codes, linear)).width:
            self.context = context
            self.data = replace(self.data, context=context.of_groups(self.data.values, codes))
            self.screening = self.data.part(*_SCREENING, self.rng)
            # A trait may also go so closely with the features that it leaves no trace.
            self.unseen.append(Unseen(0.1, 0.0, _WIDE_CONTEXT))
        if counts_differ(counts) and (effect := self._rough_effect(linear)):
            # The pilot is rough, so try either side of it. Together these weigh as much as none.
            guesses = [Unseen(0.3, e, _CONTEXT * e) for e in (effect / 1.7, effect, effect * 1.7)]
            if self.context:
                guesses.append(Unseen(0.1, effect, _WIDE_CONTEXT))
            self.unseen += guesses

    def _rough_effect(self, linear: LinearMap | None) -> float:
        """Return the group effect that suits a vague straight model best, which may be none."""
        guesses = [Unseen(), *(Unseen(1 / len(_EFFECTS), e, _CONTEXT * e) for e in _EFFECTS)]
        beliefs = priors.vague_priors(linear)[-1:] if linear else priors.featureless_priors()
        pilot = self._family("pilot", [linear] if linear else [], beliefs, guesses)
        self.screening.fit(pilot, -np.inf)
        return float(pilot.models.group_effect[pilot.models.log_evidence.argmax()])

    def add_linear(self, linear: LinearMap) -> tuple[Family, LinearMap]:
        beliefs = priors.vague_priors(linear)
        if self.binary:
            beliefs += priors.leading_priors(linear, self.sample, self.intercept[0])
        else:
            beliefs += priors.spread_priors(linear)
        beliefs += priors.single_priors(linear, self.favoured, self.slopes)
        family = self.add("linear", [linear], beliefs)
        rank = min(256, len(self.data.counts) // 2)
        if len(linear.variances) >= _RANK and min(rank, len(self.slopes)) > len(linear.variances):
            linear = LinearMap(self.sample, rank, self.favoured)
            family = self.add("linear", [linear], priors.vague_priors(linear, 0.05))
        return family, linear

    def add_mixture(self, linear: LinearMap) -> None:
        distinct = _distinct(self.sample)
        if len(distinct) >= 3 * len(self.basis):
            mixture = MixtureMap(distinct, linear, len(self.basis))
            matchings = mixture.matchings(self.data.values, self.data.codes, self.data.counts)
            weight = 1 / factorial(min(len(self.basis), 100))  # Every matching is as likely
            self.add(
                "clusters", [linear, mixture], priors.mixture_priors(linear, matchings, weight)
            )

    def add_curved(self, linear: LinearMap) -> None:
        distinct = _distinct(self.sample)
        if len(distinct) >= 30:
            graph = GraphMap(distinct)
            beliefs = priors.cluster_priors(graph)
            if self.binary:
                beliefs += priors.split_priors(graph, self.sample, self.intercept[0])
            self.add("clusters", [graph], beliefs)
        if len(distinct) >= 3:
            rank = int(np.clip(len(self.data.counts) // 8, _RANK, 96))
            for width in (1.0, 0.4):
                kernel = KernelMap(distinct, rank, width)
                self.add("kernel", [linear, kernel], priors.kernel_priors(linear, kernel))

    def refit_on_all_rows(self) -> None:
        # Terms were chosen on more rows than the screening saw, so they may yet win from behind.
        self.families = [
            family
            for family in self.families
            if family.name == "terms"
            or family.models.log_evidence.max() > self.leader - _SCREENING_MARGIN
        ]
        self.screening, self.leader = self.data, -np.inf
        for family in self.families:
            family.models = family.models.take(np.argsort(-family.models.log_evidence)[:2])
            self.leader = self.data.fit(family, self.leader)

    def add_terms(self, straight: Family, linear: LinearMap) -> None:
        data = self.data.part(*_TERM_SEARCH, self.rng)
        best = straight.models.weights[straight.models.log_evidence.argmax()]
        weights = best.reshape(-1, len(self.intercept)) @ self.basis.T
        rows = np.arange(len(data.codes))
        p = data.over_rows(straight, lambda design: softmax(design @ weights, axis=1), rows)
        coefficients = linear.axes @ weights[1 : 1 + len(linear.variances)]
        importance = np.linalg.norm(coefficients, axis=1) * self.sample.std(axis=0)
        # Each class against the rest. With two classes, one search serves both.
        found = [
            search_terms(data.values, data.codes, counts, chances, self.sample, importance)
            for counts, chances in zip(
                data.counts.T[self.binary :], p.T[self.binary :], strict=True
            )
        ]
        if maps := [terms for terms, _ in found if len(terms)]:
            beliefs = priors.term_priors(linear, sum(map(len, maps)), sum(log for _, log in found))
            self.add("terms", [linear, *maps], beliefs)


def search_models(
    data: Counted,
    published: tuple[Indices, Indices] | None,
    rng: np.random.RandomState,
    *,
    nonlinear: bool,
    carried: bool,
) -> tuple[list[Family], Counted]:
    """Return the fitted families, and the data with any context that they use.

    The candidates' `log_evidence` are log posterior weights. `published` holds the codes and
    counts of the groups before known rows left them, if those groups may differ in unseen ways.
    """
    search, linear = _Search(data, rng), None
    if search.sample.shape[1] and np.ptp(search.sample, axis=0).any():
        linear = LinearMap(search.sample, _RANK, search.favoured)
    if published:
        search.allow_for_groups(*published, linear)
    search.add("constant", [], priors.featureless_priors())
    if linear:
        straight, linear = search.add_linear(linear)
        if not search.binary:
            search.add_mixture(linear)
        if nonlinear:
            search.add_curved(linear)
        if carried:
            rest = sum(np.exp(family.models.log_prior).sum() for family in search.families)
            rest /= sum(guess.chance for guess in search.unseen)
            beliefs = priors.carried_priors(linear, 3 * rest, len(search.intercept))
            search.add("prior", [linear], beliefs)
        if nonlinear and len(data.counts) >= 20:
            search.add_terms(straight, linear)
        if search.screening is not search.data:
            search.refit_on_all_rows()

    for family in search.families:
        family.models = family.models.take(
            family.models.log_evidence > search.leader + np.log(_NEGLIGIBLE)
        )
    families = [family for family in search.families if len(family.models.mean)]
    total = logsumexp(np.concatenate([family.models.log_evidence for family in families]))
    for family in families:
        family.models.log_evidence -= total
    return families, search.data
