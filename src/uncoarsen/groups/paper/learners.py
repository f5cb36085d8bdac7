"""The model inside a share classifier: one of the paper's three, or the user's own."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.svm import SVC, SVR

from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice
from uncoarsen.core.encoding import FeatureEncoder
from uncoarsen.core.estimators import seeded_clone
from uncoarsen.groups.paper.fuzzy import TSKRegressor
from uncoarsen.groups.paper.rbf import RBFNetworkRegressor
from uncoarsen.groups.paper.scaling import SpreadEncoder

REGRESSORS = ("svr", "tsk", "rbf")

# Group means lie close together and carry little noise, so they need far less shrinkage than rows.
_DEFAULTS: dict[tuple[str, str], dict[str, Any]] = {
    ("svr", "concrete"): {"gamma": 1.0, "C": 1.0},
    ("svr", "abstraction"): {"gamma": 0.3, "C": 30.0},
    ("tsk", "concrete"): {"n_rules": 4, "penalty": 1.0},
    ("tsk", "abstraction"): {"n_rules": 2, "penalty": 0.03},
    ("rbf", "concrete"): {"gamma": 1.0, "penalty": 0.3},
    ("rbf", "abstraction"): {"gamma": 0.3, "penalty": 0.001},
}


def make_regressor(
    regressor: Any,
    strategy: str,
    settings: Mapping[str, Any] | None,
    random_state: int | None,
    *,
    labels: bool = False,
) -> Any:
    """Return an unfitted model, named or the user's own. `labels` allows a classifier."""
    if isinstance(regressor, str):
        defaults = _DEFAULTS[check_choice(regressor, "regressor", REGRESSORS), strategy]
        if regressor == "svr":
            model = (SVC if labels else SVR)(tol=0.01, **defaults)
        else:
            kind = TSKRegressor if regressor == "tsk" else RBFNetworkRegressor
            model = kind(scale=False, random_state=random_state, **defaults)
    else:
        usable = all(hasattr(regressor, name) for name in ("fit", "predict", "get_params"))
        if not usable or isinstance(regressor, type) or (is_classifier(regressor) and not labels):
            raise ValueError(
                "regressor must be 'svr', 'tsk', 'rbf' or a scikit-learn regressor such as "
                f"Ridge(); got {regressor!r}. A classifier needs "
                "InverseCalibrationClassifier(targets='labels')."
            )
        model = seeded_clone(regressor, random_state)
    return model.set_params(**(settings or {}))


def model_scores(model: Any, features: Floats) -> Floats:
    """Return a regressor's prediction, or a classifier's score, which is 0 on its boundary."""
    if is_classifier(model) and hasattr(model, "predict_proba"):
        return np.asarray(2 * model.predict_proba(features)[:, 1] - 1)
    scorer = getattr(model, "decision_function", None) if is_classifier(model) else None
    return np.ravel((scorer or model.predict)(features))


def make_encoder(regressor: Any) -> FeatureEncoder:
    """Return the encoder of the features that `regressor` gets."""
    return SpreadEncoder() if isinstance(regressor, str) else FeatureEncoder()
