"""What a command that works both ways calls: a daemon, or a stopped store."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from corecruxctl.client.actions import Calls
from corecruxctl.client.http import connect
from corecruxctl.errors import UsageError
from corecruxd import offline


@contextmanager
def store_at(url: str | None, token: str | None, data_dir: Path | None) -> Iterator[Calls]:
    if data_dir is None:
        with connect(url, token) as client:
            yield client
    elif url is not None:
        raise UsageError("Give --url or --data-dir, not both.")
    else:
        with offline.opened(data_dir, offline.load_settings()) as store:
            yield store
