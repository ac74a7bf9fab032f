"""File operations that survive a crash."""

import os
import sys
from pathlib import Path

BINARY = getattr(os, "O_BINARY", 0)


def sync_file(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # A plain fsync on macOS stops at the drive's cache.
        fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    elif sys.platform == "linux":
        os.fdatasync(descriptor)
    else:
        os.fsync(descriptor)


def sync_directory(directory: Path) -> None:
    if sys.platform == "win32":
        return
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def create_private(path: Path) -> int:
    return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | BINARY, 0o600)


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` with a file that only its owner can read. The caller must be its only writer."""
    scratch = path.with_name(path.name + ".tmp")
    try:
        with open(create_private(scratch), "wb") as file:
            file.write(data)
            file.flush()
            sync_file(file.fileno())
        os.replace(scratch, path)
    except OSError:
        scratch.unlink(missing_ok=True)
        raise
    sync_directory(path.parent)
