"""Audit a plan to publish each group's share of a label."""

from collections.abc import Iterable

from uncoarsen.audit.groups.naming import in_order, parents_of
from uncoarsen.audit.groups.subject import GroupSubject
from uncoarsen.audit.groups.wording import describe_groups
from uncoarsen.audit.preparing import Request, audited_rows, prepare
from uncoarsen.audit.report import Audit
from uncoarsen.audit.skeleton import run_audit
from uncoarsen.core.notices import collected_notices
from uncoarsen.core.threads import one_thread
from uncoarsen.risk.giveaways import label_readers
from uncoarsen.tables.table import Source, read_table


@one_thread()
def audit_groups(
    data: Source,
    target: str,
    group: str,
    *,
    positive: str | None = None,
    publish: Iterable[str] | None = None,
    allow: Iterable[str] | None = None,
    max_risk: float | str | None = None,
    exact_rows: int | None = None,
    features: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    show_rows: int = 0,
    repeats: int = 5,
    seed: int = 0,
    within: str | None = None,
) -> Audit:
    """Measure what publishing each group's share of `target` would reveal.

    An outsider who knows the other columns, the groups and some labels guesses the rest, with the
    shares and without them. The risk is the difference between the two shares guessed right.

    Parameters
    ----------
    data : DataFrame or path
        The owner's table, with the true labels. Rows without one are left out.
    target, group : str
        The column of labels, and the column that says which group a row is in. Several
        columns, as in ``"state,county"``, make a group of each combination.
    positive : str, optional
        The label whose share is published. It is needed if there are more than two.
    publish : list of str, optional
        The only columns that the release holds beside the group and its share.
    allow : list of str, optional
        Columns or groups to publish although the audit objects, as ``Audit.stops`` names them. A
        column that gives the secret away is never published.
    max_risk : float or str, optional
        Also propose the smallest merged groups whose risk stays under this limit, for every
        outsider of the curve.
    exact_rows : int, optional
        How many labels the main outsider knows. The default is a quarter of the rows,
        and at most 1,000. If it is given, the limit holds for that outsider only.
    features, exclude : list of str, optional
        The only columns that the outsider knows, or columns that the outsider does not know. By
        default all are known but identifiers, free text and those that give the secret away.
    show_rows : int, default=0
        List this many of the most exposed rows, with their true labels.
    repeats : int, default=5
        Random draws of the outsider's sample.
    seed : int, default=0
        Seed of every random step.
    within : str, optional
        A column, such as the county, inside whose values alone groups may merge.

    Returns
    -------
    Audit
        Its tables are ``"curve"``, ``"groups"``, ``"kinds"`` and ``"alternatives"``, and if asked
        ``"rows"`` and ``"proposal_curve"``.
        A proposal's plan gives each ``group`` its ``new_group``. The headline
        also has the share ``disclosed`` outright, and ``risk_beyond_features``: the risk if the
        known labels show nothing of how each group leans. A proposal limits that risk too.

    Examples
    --------
    >>> import pandas as pd
    >>> votes = pd.DataFrame({"ward": ["a"] * 10 + ["b"] * 30, "vote": [1] * 20 + [0] * 20})
    >>> audit_groups(votes, "vote", "ward").headline["disclosed"]  # all of ward a
    0.25
    """
    request = Request(
        publish, allow, max_risk, exact_rows, features, exclude, show_rows, repeats, seed
    )
    with collected_notices(pass_on=True):
        table = read_table(data)
        target, columns = table.column(target), table.names(group)
        if target in columns:
            raise ValueError(
                f"{target!r} is named as both the target and the group. Name two columns."
            )
        column, group = table.binary(target, positive), ",".join(columns)
        positions = audited_rows(table, target, column)
        labels = column[positions].astype(int)
        codes, names = in_order(table.groups(columns)[positions], group)
        parents = parents_of(table, within, target, positions, codes, names)
        ready = prepare(table, positions, [target, *columns], label_readers(labels, codes), request)
        given = {"target": target, "group": group, "positive": positive}
        given["within"] = ",".join(table.names(within)) or None
        subject = GroupSubject(ready, given, labels, codes, names, *parents)
    return describe_groups(run_audit(subject))
