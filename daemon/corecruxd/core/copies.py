"""A list of the backups and exports taken from a store, so that compaction can say what it cannot reach."""

import contextlib
import os
from pathlib import Path

import msgspec

from corecruxd.core.times import format_time
from corecruxd.files import BINARY
from corecruxd.journal.commit import now_micros
from corecruxd.wire.erasure import Copy

FILE_NAME = "copies.jsonl"
REPAIR_DIR = "repair"


def record(data_dir: Path, kind: str, place: str) -> None:
    """Best effort: a copy of a read-only store is still worth taking."""
    with contextlib.suppress(OSError):
        line = msgspec.json.encode(Copy(kind, os.fsencode(place).decode(errors="replace"), format_time(now_micros())))
        with open(os.open(data_dir / FILE_NAME, os.O_WRONLY | os.O_APPEND | os.O_CREAT | BINARY, 0o600), "ab") as file:
            file.write(line + b"\n")


def known(data_dir: Path) -> list[Copy]:
    """The repair copies that are still there, and the latest copy recorded at each place."""
    repairs = sorted((data_dir / REPAIR_DIR).glob("*"))
    copies = {
        str(path): Copy("repair copy", str(path), format_time(path.stat().st_mtime_ns // 1000)) for path in repairs
    }
    with contextlib.suppress(FileNotFoundError):
        for line in (data_dir / FILE_NAME).read_bytes().splitlines():
            with contextlib.suppress(msgspec.DecodeError):
                copy = msgspec.json.decode(line, type=Copy)
                copies[copy.place] = copy
    return list(copies.values())
