"""What `store migrate` reports."""

from typing import Literal

from corecruxd.wire.base import Message


class Migration(Message, kw_only=True):
    dry_run: bool
    to: Literal["postgres", "file"]
    # Without the user and password.
    database: str
    data_dir: str
    store: str
    entries: int
    head: str
    public_key: str
    warnings: list[str]
