"""Where the values lie inside their bands, and how sure that is, as real variables teach it.

Start with `model`. It steadies each group's shares (`steadying`), describes each band without its
unit (`frames`, `features`), asks the learned `network`, and builds `curves` from the answers.
`tally` counts rows with bounds of their own into bands.
"""

from uncoarsen.bands.distribution.curves import Curves
from uncoarsen.bands.distribution.model import Distribution
from uncoarsen.bands.distribution.network import RANKS

__all__ = ["RANKS", "Curves", "Distribution"]
