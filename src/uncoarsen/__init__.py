"""Recover values from bands and labels from group shares.

The public names load on first use, so that importing the package is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from uncoarsen.core import loaded as _loaded  # noqa: F401

if TYPE_CHECKING:
    from uncoarsen.audit.bands import audit_bands
    from uncoarsen.audit.groups import audit_groups
    from uncoarsen.bands.edges import Bands
    from uncoarsen.bands.interval.regressor import IntervalRegressor
    from uncoarsen.bands.paper.bayesian import BayesianLatentDensityRegressor
    from uncoarsen.bands.paper.latent import LatentDensityRegressor
    from uncoarsen.bands.pooling import pool
    from uncoarsen.bands.recovery.estimator import BandRecovery
    from uncoarsen.core.checks import UncoarsenWarning
    from uncoarsen.estimate.classify import classify
    from uncoarsen.estimate.crosstab import crosstab
    from uncoarsen.estimate.recover import recover
    from uncoarsen.estimate.regress import regress
    from uncoarsen.estimate.summarize import summarize
    from uncoarsen.groups.count.classifier import CountLikelihoodClassifier
    from uncoarsen.groups.margins.table import EcologicalTable
    from uncoarsen.groups.paper.transductive import (
        InverseCalibrationClassifier,
        TransductiveClassifier,
    )
    from uncoarsen.pickles import load_pickle
    from uncoarsen.tables.options import FileOptions
    from uncoarsen.tables.table import read_table

__version__ = "0.1.0"
__all__ = [
    "BandRecovery",
    "Bands",
    "BayesianLatentDensityRegressor",
    "CountLikelihoodClassifier",
    "EcologicalTable",
    "FileOptions",
    "IntervalRegressor",
    "InverseCalibrationClassifier",
    "LatentDensityRegressor",
    "TransductiveClassifier",
    "UncoarsenWarning",
    "audit_bands",
    "audit_groups",
    "classify",
    "crosstab",
    "load_pickle",
    "pool",
    "read_table",
    "recover",
    "regress",
    "summarize",
]

_HOMES = {
    "BandRecovery": "bands.recovery.estimator",
    "Bands": "bands.edges",
    "BayesianLatentDensityRegressor": "bands.paper.bayesian",
    "CountLikelihoodClassifier": "groups.count.classifier",
    "EcologicalTable": "groups.margins.table",
    "FileOptions": "tables.options",
    "IntervalRegressor": "bands.interval.regressor",
    "InverseCalibrationClassifier": "groups.paper.transductive",
    "LatentDensityRegressor": "bands.paper.latent",
    "TransductiveClassifier": "groups.paper.transductive",
    "UncoarsenWarning": "core.checks",
    "audit_bands": "audit.bands",
    "audit_groups": "audit.groups",
    "classify": "estimate.classify",
    "crosstab": "estimate.crosstab",
    "load_pickle": "pickles",
    "pool": "bands.pooling",
    "read_table": "tables.table",
    "recover": "estimate.recover",
    "regress": "estimate.regress",
    "summarize": "estimate.summarize",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'uncoarsen' has no attribute {name!r}")
    return getattr(import_module(f"uncoarsen.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
