"""Long jobs, such as compaction, that a domain offers as admin actions."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import msgspec

from corecruxd.auth.caller import Caller

if TYPE_CHECKING:
    from corecruxd.core.store import Store


@dataclass
class Job:
    """One run. Set `progress` as it goes; it is cancelled if the daemon stops."""

    store: "Store"
    caller: Caller
    progress: str | None = None


@dataclass(frozen=True)
class JobType:
    """`run` raises Problem to fail. A result whose `ok` is false also counts as a failure, and is kept."""

    params: type[msgspec.Struct]
    run: Callable[[Job, Any], Awaitable[msgspec.Struct]]
    # A job that changes nothing is not journalled, so it can run on a store that cannot be written.
    read_only: bool = False
