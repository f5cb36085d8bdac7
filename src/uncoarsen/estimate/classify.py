"""Estimates of each row's label from its group's share."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from uncoarsen.core.arguments import option, setting
from uncoarsen.core.checks import check_integer
from uncoarsen.core.notices import collected_notices, notify, tell
from uncoarsen.core.words import counted
from uncoarsen.estimate.classes import read_class_shares, read_known
from uncoarsen.estimate.extending import choose_features
from uncoarsen.groups.count.classifier import CountLikelihoodClassifier
from uncoarsen.tables.files.writing import Extended, new_names
from uncoarsen.tables.options import FileOptions
from uncoarsen.tables.table import Source, Table, read_table


def classify(
    data: Source,
    group: str | Iterable[str],
    share: str | Iterable[str],
    *,
    known: str | None = None,
    positive: str | None = None,
    share_unit: str | None = None,
    shares: Source | None = None,
    shares_group: str | Iterable[str] | None = None,
    shares_sheet: str | None = None,
    features: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    prefix: str = "",
    seed: int = 0,
    options: FileOptions | None = None,
    log: Callable[[str], None] | None = None,
) -> Extended:
    """Estimate each row's label from its group's share, with `CountLikelihoodClassifier`.

    Parameters
    ----------
    data : path, DataFrame or Table
        The table, with one row a member.
    group : str or iterable of str
        The column of groups, or several that name a group together.
    share : str or iterable of str
        The column of each group's share of positives, or one column a class. They are in ``shares``
        if that is given.
    known : str, optional
        A column with the labels of a few rows, chosen at random, and empty elsewhere. With several
        classes, the labels are the names of their columns.
    positive : str, optional
        With one column of shares, the known label that it counts, unless that is 1 or yes.
    share_unit : {"fraction", "percent", "count"}, optional
        How the shares are written, where they do not show it.
    shares : path, DataFrame or Table, optional
        A second table with one row a group.
    shares_group, shares_sheet : str, optional
        Its column of groups, if that is named differently, and its sheet.
    features, exclude : iterable of str, optional
        The only columns to learn from, and columns not to learn from.
    prefix : str, default=""
        Text to put before each new column's name.
    seed : int, default=0
        Seed of every random draw.
    options : FileOptions, optional
        Settings for a file that cannot be read without help.
    log : callable, optional
        Called with the account of how the table was read, before the model is fitted.

    Returns
    -------
    Extended
        The table with ``probability``, given the row's features and its group's count, and
        ``label``, which is 1 where that is above one half. With several classes, it has
        ``probability_NAME`` for each, and ``label`` names the likeliest. See its ``frame`` and
        ``save``.

    Raises
    ------
    ValueError
        If the table has one row a group, which is a case for `crosstab`.

    Warns
    -----
    UncoarsenWarning
        For each choice made in reading, and if the shares say little.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> people = pd.DataFrame({"age": rng.uniform(20, 90, 300), "ward": np.arange(300) % 60})
    >>> retired = people["age"] > 65
    >>> people["share"] = retired.groupby(people["ward"]).transform("mean")
    >>> result = classify(people, "ward", "share")
    >>> bool((result.frame["label"] == retired).mean() > 0.95)
    True
    """
    check_integer(seed, "seed", minimum=0)
    if shares is None and (shares_group or shares_sheet):
        given = setting("shares_group" if shares_group else "shares_sheet")
        raise ValueError(f"{given} describes a second table, so give {option('shares')} too.")
    with collected_notices(pass_on=True, log=log) as notices:
        table = source = read_table(data, options)
        if shares is not None:
            source = table.beside(shares, sheet=shares_sheet)
        keys, classes = table.names(group), source.names(share) or [source.column("")]
        several = len(classes) > 1
        if positive is not None and (known is None or several):
            raise ValueError(
                f"{setting('positive')} needs {option('known')} and a single column of shares."
            )
        wanted = [f"probability_{name}" for name in classes] if several else ["probability"]
        names = new_names(table, [*wanted, "label"], prefix)
        groups = listed = table.groups(keys)
        own = [*keys, *table.names(known and [known])]
        if shares is None:
            own += classes
        else:
            listed = _listed_groups(source, shares_group or keys)
        if twice := [name for name in own if own.count(name) > 1]:
            raise ValueError(f"{twice[0]!r} cannot hold both the groups and the shares or labels.")
        y = read_class_shares(table, groups, source, listed, classes, share_unit)
        labels = read_known(table, known, classes, positive) if known else None

        own += [copy for name in classes for copy in table.matches(name)]
        X, described = choose_features(table, own, features, exclude)
        tell(f"{_account(groups, y, labels)}\n{described}")
        if not X.shape[1]:
            notify("There are no features, so each row gets its group's share.")
        model = CountLikelihoodClassifier(random_state=seed)
        model.fit(X, y if several else y[classes[0]], groups=groups, known=labels)

    q = model.member_proba_
    added = [*q.T, model.classes_[q.argmax(axis=1)]] if several else [q, (q > 0.5).astype(np.int64)]
    frame = pd.DataFrame(dict(zip(names, added, strict=True)), index=table.cells.index)
    inputs = tuple(path for path in (table.path, source.path) if path)
    return Extended(table, frame, model, notices.account, list(notices), inputs)


def _listed_groups(source: Table, keys: str | Iterable[str]) -> np.ndarray:
    try:
        names = source.names(keys)
    except ValueError as error:
        remedy = f"Name its column of groups with {option('shares_group')}."
        raise ValueError(f"{error} {remedy}") from None
    return source.groups(names, allow_missing=True)


def _span(values: pd.Series, style: str, opening: str) -> str:
    low, high = format(values.min(), style), format(values.max(), style)
    return f"of {low}" if low == high else f"{opening} {low} to {high}"


def _account(groups: np.ndarray, shares: pd.DataFrame, labels: np.ndarray | None) -> str:
    sizes = pd.Series(groups).value_counts()
    ranges = ", ".join(
        _span(column, ".1%", "from") + f" for {name!r}" * (shares.shape[1] > 1)
        for name, column in shares.items()
    )
    known = 0 if labels is None else pd.notna(labels).sum()
    return (
        f"{counted(len(groups), 'row')} in {counted(len(sizes), 'group')} "
        f"{_span(sizes, ',', 'of')} rows, with shares {ranges}."
    ) + ("" if labels is None else f" The label is known in {counted(known, 'row')}.")
