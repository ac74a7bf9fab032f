"""Device codes that wait for a decision. They stay out of the journal, so that strangers cannot write to it."""

import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from corecruxd.auth.throttle import Throttle
from corecruxd.core.fold import View
from corecruxd.core.replica import Replica
from corecruxd.core.store import Store
from corecruxd.domains.access import table
from corecruxd.settings import Settings
from corecruxd.wire import auth as wire

T = TypeVar("T")

_NOTE = "device codes"
_WRONG_GUESSES, _SECONDS_PER_GUESS = 10, 30


class Approval(msgspec.Struct):
    """The grant to issue, and in whose name it is journalled."""

    actor: str | None
    tenant: str
    body: table.Body


class Request(msgspec.Struct):
    user_code: str
    client_name: str
    address: str
    expires_at: float
    interval: int
    polled_at: float = 0
    denied: bool = False
    approval: Approval | None = None

    def described(self) -> wire.WaitingDevice:
        return wire.WaitingDevice(
            user_code=self.user_code,
            client_name=self.client_name,
            address=self.address,
            expires_at=int(self.expires_at),
        )


# By the digest of their device code.
Requests = dict[str, Request]


class Waiting(View):
    """In memory, or in a note that the replicas share."""

    def __init__(self, db: sqlite3.Connection, directory: Path, settings: Settings) -> None:
        self._requests: Requests = {}
        self.guesses = Throttle(1 / _SECONDS_PER_GUESS, _WRONG_GUESSES, "Too many wrong codes.")

    async def use(self, store: Store, work: Callable[[Requests], T]) -> T:
        """Run `work` alone on the requests, which it may change unless it raises. It may be run more than once."""
        if not isinstance(store, Replica):
            self._requests = _unexpired(self._requests)
            return work(self._requests)

        def edit(note: bytes | None) -> tuple[bytes, T]:
            requests = _unexpired(msgspec.json.decode(note, type=Requests)) if note else {}
            result = work(requests)
            return msgspec.json.encode(requests), result

        return await store.notes.change(_NOTE, edit, store.settings.device_code_seconds)


def _unexpired(requests: Requests) -> Requests:
    now = time.time()
    return {digest: request for digest, request in requests.items() if request.expires_at > now}
