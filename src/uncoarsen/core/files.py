"""Writing a file whole or not at all."""

import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` once the block ends without an error.

    A symbolic link is followed, and a file that is replaced keeps its mode.
    """
    named = Path(path)
    target = Path(os.path.realpath(named)) if named.is_symlink() else named
    if target.is_dir():
        raise IsADirectoryError(f"{target} is a folder. Name a file to write.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"The folder {target.parent} does not exist. Create it first.")
    temporary = target.with_name(f".{uuid.uuid4().hex}{named.suffix}")
    old = target.stat() if target.exists() else None
    if old and not stat.S_ISREG(old.st_mode):
        raise OSError(f"{named} is a device or a pipe. Name a file to write.")
    # Renaming would replace it all the same, and root may write to anything.
    if old and not (old.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(f"{named} is read-only. Name another output, or make it writable.")
    try:
        if old:
            # Others must not read a private file's successor while it is being written.
            temporary.touch(mode=0o600)
        yield temporary
        if old:
            if hasattr(os, "chown"):
                # Only root may give a file away, and anyone else's stays their own.
                with suppress(PermissionError):
                    os.chown(temporary, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
            temporary.chmod(stat.S_IMODE(old.st_mode))
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def atomic_write(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write bytes, or text as UTF-8, so that no reader ever sees half of it."""
    with atomic_path(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)
