"""What our estimators share, and working with one that the user supplies."""

import ast
import pkgutil
from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor

from uncoarsen.core.encoding import as_frame


class FrameInputMixin:
    """Tell scikit-learn that `X` may hold missing values. List it first among the bases."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = True
        return tags


def record_features(estimator: Any, X: Any) -> None:
    """Set ``n_features_in_``, and ``feature_names_in_`` if `X` names its columns with text."""
    names = as_frame(X).columns
    estimator.n_features_in_ = len(names)
    vars(estimator).pop("feature_names_in_", None)
    if len(names) and all(isinstance(name, str) for name in names):
        estimator.feature_names_in_ = np.asarray(names, dtype=object)


def _settings(brackets: str) -> dict[str, Any]:
    """Read ``(name=literal, ...)``. The text is parsed and never run."""
    call = ast.parse(f"settings{brackets}", mode="eval").body
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)) or call.args:
        raise ValueError(brackets)
    return {str(given.arg): ast.literal_eval(given.value) for given in call.keywords}


def from_import_path(path: str) -> Any:
    """Return a new regressor of the class that `path` names, with any settings in its brackets.

    Examples
    --------
    >>> from_import_path("sklearn.linear_model.Ridge")
    Ridge()
    >>> from_import_path("sklearn.linear_model.Ridge(alpha=10, solver='svd')")
    Ridge(alpha=10, solver='svd')
    """
    example = "Write it as sklearn.ensemble.RandomForestRegressor(n_estimators=50, max_depth=4)."
    name, bracket, rest = path.strip().partition("(")
    try:
        settings = _settings(bracket + rest) if bracket else {}
    except (SyntaxError, TypeError, ValueError):
        raise ValueError(
            f"The settings in {path!r} cannot be read. Each needs a name and a plain value: a "
            f"number, text in quotes, True, False, None or a list of these. {example}"
        ) from None
    try:
        kind = pkgutil.resolve_name(name.strip())
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"The regressor {name!r} cannot be imported: {error}. {example}") from None
    if not (isinstance(kind, type) and hasattr(kind, "get_params")):
        raise ValueError(f"{name!r} is no scikit-learn estimator class. {example}")
    try:
        regressor = kind(**settings)
    except TypeError as error:
        raise ValueError(f"{name!r} needs other settings: {error}. {example}") from None
    if not is_regressor(regressor):
        raise ValueError(f"{name!r} is no regressor. {example}")
    return regressor


def seeded_clone(estimator: Any, seed: int | None) -> Any:
    """Return an unfitted copy of `estimator` in which every unset ``random_state`` is `seed`."""
    copy = clone(estimator)
    unset = [
        name
        for name, value in copy.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return copy.set_params(**dict.fromkeys(unset, seed))
