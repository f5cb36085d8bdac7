"""A table's column of yes-or-no labels."""

from dataclasses import replace

import pandas as pd

from uncoarsen.bands.labels.words import is_refusal, simplify
from uncoarsen.core.arguments import option
from uncoarsen.core.notices import notify
from uncoarsen.tables.cells import cell_text, quoted, spelling_key
from uncoarsen.tables.columns.amounts import without_codes
from uncoarsen.tables.columns.column import Column

_YES = {"1", "yes", "y", "true", "t", "ja", "j", "oui", "si", "sim", "wahr", "vrai", "positive"}
_NO = {"0", "-1", "no", "n", "false", "f", "nein", "non", "nao", "nee", "falsch", "faux"}
_NO |= {"negative"}


def two_values(column: Column, positive: str | None) -> tuple[pd.Categorical, str]:
    """Read a column of labels, and find the value that counts as positive."""
    values = column.categories()
    if refusals := [text for text in values.categories if is_refusal(text)]:
        values = values.remove_categories(refusals)
        notify(f"In {column.name!r}, {quoted(refusals)} counts as missing.")
    keys = {spelling_key(simplify(text)): text for text in values.categories}
    if len(keys) > 2 and (found := column.examine()).mostly_numbers:
        named = replace(column, kept={*column.kept, cell_text(positive)})
        without_codes(named, found.values(), stop=True)
    if positive is not None:
        wanted = spelling_key(simplify(cell_text(positive)))
        if wanted not in keys:
            raise ValueError(
                f"No row has {positive!r} in {column.name!r}. "
                f"Its values are {quoted(keys.values())}."
            )
        return values, keys[wanted]
    yes = [text for key, text in keys.items() if key in _YES]
    if len(keys) == 2 and len(yes) == 1 and _NO & set(keys):
        return values, yes[0]
    if len(keys) != 2:
        raise ValueError(
            f"{column.name!r} should hold two values, but it has {len(keys):,}: "
            f"{quoted(keys.values()) or 'it is empty'}. To set one value against the rest, name it "
            f"with {option('positive')}."
        )
    first, second = sorted(keys.values(), key=lambda text: (text.isdecimal() and int(text), text))
    notify(
        f"In {column.name!r}, {second!r} counts as positive and {first!r} as negative. "
        f"To swap them, add {option('positive', first)}."
    )
    return values, second
