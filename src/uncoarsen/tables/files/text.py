"""From the bytes of a text file to its text."""

from bs4 import UnicodeDammit

from uncoarsen.core.notices import notify


def decode(data: bytes, name: str, encoding: str | None = None, remedy: str = "") -> str:
    """Read UTF-8, marked UTF-16 or UTF-32, or cp1252; any other `encoding` must be named.

    `remedy` ends the notice, for a caller that lets the user name one.
    """
    if encoding or not data:
        try:
            return data.decode(encoding or "utf-8").removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise ValueError(f"{name} cannot be read as {encoding}: {error}.") from None
    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    if not str(found.original_encoding).startswith("utf"):
        notify(
            f"{name} is not UTF-8, so it is read as {found.original_encoding}. If its letters "
            f"look wrong, save it as CSV UTF-8{remedy}."
        )
    return found.unicode_markup or ""
