"""Open what any release pickled, and bring its estimators up to date."""

import os
import pickle
import struct
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from joblib import numpy_pickle
from joblib.numpy_pickle_utils import _validate_fileobject_and_memmap as _decompressed

from uncoarsen.bands.recovery.margin import SCORES
from uncoarsen.bands.recovery.matching import Plausible
from uncoarsen.groups.count.hedge import Hedge

# Where the classes of a stored module now live.
_MOVED = {
    "bands.bayesian": "bands.paper.bayesian",
    "bands.design": "bands.paper.design",
    "bands.heaps": "bands.recovery.heaps",
    "bands.interval": "bands.interval.regressor",
    "bands.latent": "bands.paper.latent",
    "bands.lattice": "bands.recovery.lattice",
    "bands.learners": "bands.recovery.learners",
    "bands.location": "bands.recovery.location",
    "bands.posterior": "bands.paper.posterior",
    "bands.recovery": "bands.recovery.estimator",
    "bands.recovery_rows": "bands.recovery.rows",
    "bands.refinement": "bands.recovery.refinement",
    "bands.shape": "bands.recovery.shape",
    "bands.tails": "bands.recovery.tails",
    "bands.warps": "bands.recovery.warps",
    "groups._scaling": "groups.paper.scaling",
    "groups.calibration": "groups.paper.calibration",
    "groups.count": "groups.count.classifier",
    "groups.count_features": "groups.count.features",
    "groups.count_posterior": "groups.count.posterior",
    "groups.count_priors": "groups.count.priors",
    "groups.fuzzy": "groups.paper.fuzzy",
    "groups.mean_kernel": "groups.paper.mean_kernel",
    "groups.rbf": "groups.paper.rbf",
    "groups.transductive": "groups.paper.transductive",
    "groups.tuning": "groups.tuning.classifier",
}


def _adding(**attributes: Any) -> Callable[[Any], None]:
    """Return an upgrade that supplies attributes which an earlier release lacked."""
    return lambda item: vars(item).update(attributes | vars(item))


def _recovery(model: Any) -> None:
    _adding(bounds=None, whole=None, _common=None, _effects=None, _matching=None)(model)
    model._common = model._common or model.bands


def _matching(matching: Any) -> None:
    """Turn the tails that were fitted to open bands into plain tables. A lower one was mirrored."""
    if not hasattr(matching, "_plausible"):
        # Its curves were kept as normal scores, and allowed for no heap.
        matching._edges, none = None, np.array([-np.inf, np.inf])
        matching._plausible = {
            band: Plausible(knots, SCORES, end.scores if band else -end.scores[:, ::-1], none)
            for band, end, knots in matching._open
        }
        matching._open = list(matching._plausible)


def _refinement(refinement: Any) -> None:
    _adding(_say=np.ones(len(refinement._zones)))(refinement)


def _table_with_covariance(model: Any) -> None:
    """Keep a cross-table's intervals, which came from each cell's variance alone."""
    _adding(hedge=True, _unseen=np.zeros(1))(model)
    if "_variance" in vars(model):
        model._covariance = np.diag(vars(model).pop("_variance").ravel())
        model.trust_, model._units = 1.0, pd.RangeIndex(len(model.unit_tables_))


# By class. An upgrade changes its object in place, and leaves one of today's as it is.
_UPGRADES: dict[str, Callable[[Any], None]] = {
    "BandRecovery": _recovery,
    "CountLikelihoodClassifier": _adding(
        group_effects=True, hedge=True, _modelled=np.arange(2), _hedge=Hedge()
    ),
    "EcologicalTable": _table_with_covariance,
    "IntervalRegressor": _adding(bounds=None, freedom_=np.inf, _design_facts=()),
    "InverseCalibrationClassifier": _adding(targets="scores"),
    "Matching": _matching,
    "Refinement": _refinement,
    "RowEncoder": _adding(categories={}, _apart=()),
    "TransductiveClassifier": _adding(targets="scores"),
}


class _Unpickler(numpy_pickle.NumpyUnpickler):
    """Follows moved classes, and upgrades each object after the parts that it holds."""

    dispatch = numpy_pickle.NumpyUnpickler.dispatch.copy()

    def find_class(self, module: str, name: str) -> Any:
        package, _, inner = module.partition(".")
        if package != "uncoarsen":
            return super().find_class(module, name)
        try:
            return super().find_class(f"uncoarsen.{_MOVED.get(inner, inner)}", name)
        except (ImportError, AttributeError):
            # A part that no longer exists keeps its attributes, for its owner's upgrade.
            return type(name, (SimpleNamespace,), {"__module__": __name__})

    def load_build(self) -> None:
        super().load_build()
        for kind in type(item := self.stack[-1]).__mro__:
            if kind.__module__.startswith("uncoarsen.") and kind.__name__ in _UPGRADES:
                _UPGRADES[kind.__name__](item)

    dispatch[pickle.BUILD[0]] = load_build


def load_pickle(path: str | os.PathLike[str]) -> Any:
    """Return whatever a pickle or joblib file holds, whichever release of this package wrote it.

    Its estimators predict as they did. Like any pickle, the file can run code, so open only files
    that you trust. A `BandRecovery` holds scikit-learn's trees, which need the version of
    scikit-learn that stored them.

    Parameters
    ----------
    path : path
        The file, compressed or not.

    Returns
    -------
    object
        What was stored, such as an estimator, a pipeline or a dict of them.
    """
    name = os.fspath(path)
    with open(name, "rb") as file, _decompressed(file, name) as (content, _):
        try:
            return _Unpickler(name, content, ensure_native_byte_order=True).load()
        except (pickle.UnpicklingError, EOFError, LookupError, struct.error) as error:
            raise ValueError(f"{name} is not a whole pickle or joblib file ({error!r}).") from error
