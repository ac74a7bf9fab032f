"""/v1/events/stream: changes as server-sent events."""

import asyncio

import msgspec
from starlette.types import Receive, Scope, Send

from corecruxd.api.exchange import parse_query
from corecruxd.api.http import in_requested_tenant
from corecruxd.auth.caller import READ, Caller
from corecruxd.core.events import Event, EventHub, Subscription
from corecruxd.settings import split_list

KEEP_ALIVE_SECONDS = 15
_HEADERS = [(b"content-type", b"text/event-stream"), (b"cache-control", b"no-cache"), (b"x-accel-buffering", b"no")]


async def serve_events(hub: EventHub, caller: Caller, scope: Scope, receive: Receive, send: Send) -> None:
    caller.require(READ)
    fields = parse_query(scope)
    types = split_list(fields.get("types", ""))

    async def write(data: bytes, *, more: bool = True) -> None:
        await send({"type": "http.response.body", "body": data, "more_body": more})

    with hub.subscribe(in_requested_tenant(caller, fields)) as subscription:
        watcher = asyncio.create_task(_close_on_disconnect(receive, subscription))
        try:
            await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
            await write(b": connected\n\n")
            while not subscription.closed:
                try:
                    events = await asyncio.wait_for(subscription.take(), KEEP_ALIVE_SECONDS)
                except TimeoutError:
                    await write(b": keep-alive\n\n")
                    continue
                wanted = [event for event in events if not types or event.type in (*types, "stream.lagged")]
                await write(b"".join(map(_frame, wanted)))
            await write(b"", more=False)
        finally:
            watcher.cancel()


def _frame(event: Event) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (event.type.encode(), msgspec.json.encode({"type": event.type, **event.data}))


async def _close_on_disconnect(receive: Receive, subscription: Subscription) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    subscription.close()
