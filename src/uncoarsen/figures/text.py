"""Numbers and names as they appear in sentences and tables."""

import math
import re
from collections.abc import Iterable


def literal(text: object) -> str:
    """Escape `text` so that Markdown shows it as it is, on one line.

    Examples
    --------
    >>> literal("<b>$5*</b>")
    '&#60;b&#62;&#36;5&#42;&#60;/b&#62;'
    """
    line = " ".join(str(text).split())
    escaped = re.sub(r"[\\`*_{}\[\]<>&$|~#!@]|:(?=\S)|^[-+%:=]", lambda m: f"&#{ord(m[0])};", line)
    return re.sub(r"^(\d+)([.)]) ", lambda m: f"{m[1]}&#{ord(m[2])}; ", escaped)


def plot_label(name: object) -> str:
    """Escape `name` for Matplotlib, where a dollar sign would start mathematics."""
    return str(name).replace("$", r"\$")


def number(value: float, digits: int = 3) -> str:
    """Format `value` to `digits` significant figures, keeping every whole digit below a billion.

    Examples
    --------
    >>> number(0.0052341), number(-12345.6), number(float("nan"))
    ('0.00523', '−12,346', '–')
    """
    if math.isnan(value):
        return "–"
    if math.isinf(value) or value == 0:
        text = "0" if value == 0 else f"{value}".replace("inf", "∞")
    elif not 1e-6 <= abs(value) < 1e9:
        text = f"{value:.{min(digits, 2) - 1}e}"
    else:
        rounded = float(f"{value:.{digits - 1}e}")
        text = f"{value:,.{max(digits - 1 - math.floor(math.log10(abs(rounded))), 0)}f}"
    return text.replace("-", "−")


def percent(share: float, decimals: int = 0) -> str:
    """Format a share as a percentage, such as ``'12%'`` for 0.123."""
    return "–" if math.isnan(share) else f"{100 * share:z.{decimals}f}%".replace("-", "−")


def a_limit_of(limit: float) -> str:
    """Return ``'a limit of 10 points'``."""
    return f"a limit of {100 * limit:g} point{'s' * (limit != 0.01)}"


def plus_minus(mean: float, spread: float, decimals: int = 1) -> str:
    """Format ``mean ± spread``, or the mean alone where the spread is NaN."""
    text = f"{mean:z.{decimals}f}".replace("-", "−")
    return text if math.isnan(spread) else f"{text} ± {spread:.{decimals}f}"


def listing(items: Iterable[object]) -> str:
    """Join items as a sentence does: ``'a, b and c'``."""
    words = [str(item) for item in items]
    if len(words) < 2:
        return words[0] if words else "none"
    return f"{', '.join(words[:-1])} and {words[-1]}"
