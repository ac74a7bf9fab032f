"""Changes, as they become durable, for whoever may see them."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec

from corecruxd.auth.caller import Caller

_BACKLOG = 10_000


class Event(msgspec.Struct):
    type: str
    data: dict[str, Any]
    visible_to: Callable[[Caller], bool]


class Subscription:
    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self.closed = False
        self._waiting: list[Event] = []
        self._woken = asyncio.Event()

    def offer(self, events: Sequence[Event]) -> None:
        self._waiting += [event for event in events if event.visible_to(self.caller)]
        if len(self._waiting) > _BACKLOG:
            # A slow reader must not hold the daemon's memory; it is told to read the store again instead.
            self._waiting = [Event("stream.lagged", {}, lambda _: True)]
        if self._waiting:
            self._woken.set()

    def close(self) -> None:
        self.closed = True
        self._woken.set()

    async def take(self) -> list[Event]:
        await self._woken.wait()
        self._woken.clear()
        events, self._waiting = self._waiting, []
        return events


class EventHub:
    def __init__(self) -> None:
        self.subscriptions: set[Subscription] = set()

    @contextmanager
    def subscribe(self, caller: Caller) -> Iterator[Subscription]:
        subscription = Subscription(caller)
        self.subscriptions.add(subscription)
        try:
            yield subscription
        finally:
            self.subscriptions.discard(subscription)

    def publish(self, events: Sequence[Event]) -> None:
        for subscription in self.subscriptions:
            subscription.offer(events)

    def close(self) -> None:
        for subscription in self.subscriptions:
            subscription.close()
