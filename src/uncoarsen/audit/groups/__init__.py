"""The audit of a label to be published as each group's share.

`audit` reads the table, `subject` measures, and `wording` puts the result into words.
"""

from uncoarsen.audit.groups.audit import audit_groups

__all__ = ["audit_groups"]
