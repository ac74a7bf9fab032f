"""The ASGI application: what happens to every request before and after its endpoint."""

import asyncio
import functools
import logging
import os
import time

from starlette.types import Message, Receive, Scope, Send

from corecruxd.api.exchange import Disconnected, header, send_json, send_problem
from corecruxd.api.http import Endpoint, Router, endpoint_for
from corecruxd.api.mcp import McpServer
from corecruxd.api.metrics import Metrics
from corecruxd.api.origin import require_local
from corecruxd.api.schemas import openapi
from corecruxd.api.stream import serve_events
from corecruxd.auth.caller import LOCAL_OPERATOR, PUBLIC, READ, SIGNED_IN, Caller
from corecruxd.core.store import Store
from corecruxd.wire.problems import Problem

REQUEST_SECONDS = 30

logger = logging.getLogger(__name__)


class Application:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._metrics = Metrics(store)
        self.mcp = McpServer(store)
        events = functools.partial(serve_events, store.events)
        self._others = [
            Endpoint("POST", "/mcp", SIGNED_IN, self.mcp.serve_post, summary="MCP over streamable HTTP."),
            Endpoint("GET", "/mcp", SIGNED_IN, self.mcp.serve_get, summary="The MCP server's name and version."),
            Endpoint("GET", "/metrics", PUBLIC, self._metrics.serve, summary="Prometheus metrics."),
            Endpoint("GET", "/v1/openapi.json", PUBLIC, self._serve_openapi, summary="This description."),
            Endpoint(
                "GET", "/v1/events/stream", READ, events, True, "Changes as server-sent events; filter by `types`."
            ),
        ]
        endpoints = [*self._others, *(endpoint_for(store, op, op.route) for op in store.operations if op.route)]
        self._http_routes = Router(endpoints)
        self._mcp_routes = Router([e for e in endpoints if e.path in ("/mcp", "/healthz", "/readyz")])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, request_id = time.perf_counter(), os.urandom(8).hex()
        endpoint, status = None, 0

        async def reply(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id.encode())]
            await send(message)

        try:
            require_local(header(scope, b"host"), header(scope, b"origin"))
            on_mcp_port = scope["server"][1] == self._store.settings.mcp_port
            endpoint = (self._mcp_routes if on_mcp_port else self._http_routes).match(scope)
            async with asyncio.timeout(None if endpoint.streams else REQUEST_SECONDS):
                await endpoint.serve(self._caller(scope), scope, receive, reply)
        except (Disconnected, asyncio.CancelledError):
            # Only shutdown cancels a request, and its connection is closing anyway.
            return
        except Exception as error:
            problem = _as_problem(error, request_id)
            if not status:
                await send_problem(reply, problem)
        labels = (endpoint.method, endpoint.path) if endpoint else ("", "unmatched")
        self._metrics.durations(*labels, status).observe(time.perf_counter() - began)

    def _caller(self, scope: Scope) -> Caller:
        tenant = header(scope, b"x-corecrux-tenant-id")
        return LOCAL_OPERATOR.in_tenant(tenant) if tenant else LOCAL_OPERATOR

    async def _serve_openapi(self, caller: Caller, scope: Scope, receive: Receive, send: Send) -> None:
        await send_json(send, 200, self._openapi)

    @functools.cached_property
    def _openapi(self) -> object:
        return openapi(self._store.operations, self._others)


def _as_problem(error: Exception, request_id: str) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, TimeoutError):
        return Problem(408, f"The request took more than {REQUEST_SECONDS} s; a write may or may not have been stored.")
    logger.error("Request %s failed", request_id, exc_info=error)
    return Problem(500, f"The daemon hit a fault. Look for request {request_id} in `corecruxctl daemon logs`.")
