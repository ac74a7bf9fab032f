"""Where this user's own store is."""

from pathlib import Path

from corecruxctl.localdaemon import process, record
from corecruxctl.localdaemon.plan import is_set, resolve


def data_dir() -> Path:
    """CORECRUXD_DATA_DIR, else the directory that the local daemon has open, else the one it would open."""
    last = record.load()
    plan = resolve(last)
    running = None if is_set("CORECRUXD_DATA_DIR") else process.find(last, plan)
    return running.data_dir if running else plan.data_dir
