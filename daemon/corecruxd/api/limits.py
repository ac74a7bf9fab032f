"""Caps on what one client, and all of them together, may ask of the daemon."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from corecruxd.auth.peers import is_loopback, network_of
from corecruxd.auth.throttle import Throttle
from corecruxd.settings import Settings
from corecruxd.wire.problems import Problem


class Limits:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        rate = settings.rate_limit_rps
        self._requests = (
            Throttle(rate, settings.rate_limit_burst, "Too many requests from this address.") if rate else None
        )
        self._in_flight = 0
        self._streams: Counter[str] = Counter()

    def admit(self, client: str) -> None:
        if self._requests and not is_loopback(client):
            self._requests.spend(network_of(client))

    @contextmanager
    def request(self) -> Iterator[None]:
        if self._in_flight >= self._settings.max_in_flight:
            raise Problem(
                503, "The daemon is serving as many requests as it may. Try again.", headers={"retry-after": "1"}
            )
        self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1

    @contextmanager
    def stream(self, owner: str) -> Iterator[None]:
        if (
            self._streams.total() >= self._settings.max_streams
            or self._streams[owner] >= self._settings.max_streams_per_owner
        ):
            raise Problem(429, "Too many event streams are open. Close one first.", headers={"retry-after": "5"})
        self._streams[owner] += 1
        try:
            yield
        finally:
            self._streams -= Counter([owner])
