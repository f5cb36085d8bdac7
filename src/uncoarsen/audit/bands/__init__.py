"""The audit of a column to be published as bands.

`audit` reads the table, `subject` measures, and `wording` puts the result into words.
"""

from uncoarsen.audit.bands.audit import audit_bands

__all__ = ["audit_bands"]
