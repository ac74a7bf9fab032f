"""The typed client: a route and its request in, its result or a CommandError out."""

import itertools
import os
from collections.abc import Mapping
from types import TracebackType
from typing import Any, Self
from urllib.parse import quote

import httpx
import msgspec

from corecruxctl.client.discovery import daemon_url, is_loopback
from corecruxctl.errors import CommandError, NotAuthorised, Refused, Unreachable, UsageError
from corecruxd.wire import VERSION
from corecruxd.wire.base import RequestT, ResultT, Route

CONNECT_SECONDS = 3
# A little over the daemon's own limit, so that its answer arrives first.
REPLY_SECONDS = 35


class ToolResult(msgspec.Struct):
    text: str
    structured: dict[str, Any] | None


class Client:
    def __init__(self, url: str, token: str | None = None, *, timeout: float = REPLY_SECONDS) -> None:
        self.url = url
        self._request_ids = itertools.count(1)
        headers = {"User-Agent": f"corecruxctl/{VERSION}", "Content-Type": "application/json"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        self._http = httpx.Client(
            headers=headers,
            timeout=httpx.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
            # Loading the CA bundle is most of a loopback command's time, and a proxy cannot reach loopback.
            verify=url.startswith("https:"),
            trust_env=not is_loopback(url),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._http.close()

    def call(self, route: Route[RequestT, ResultT], request: RequestT) -> ResultT:
        fields = msgspec.to_builtins(request)
        # Dots are escaped so that an id such as `..` stays one path segment.
        path = route.path.format_map(
            {name: quote(_encodable(fields.pop(name)), safe="").replace(".", "%2E") for name in route.path_fields}
        )
        body = None
        if route.body_field:
            body = fields.pop(route.body_field)
        elif route.has_body:
            body, fields = fields, {}
        response = self.send(route.method, self.url + path, params=fields, body=body)
        return self._decode(response, route.result)

    def rpc(self, mcp_url: str, method: str, params: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """One JSON-RPC call to an MCP endpoint."""
        message = {"jsonrpc": "2.0", "id": next(self._request_ids), "method": method, "params": params or {}}
        reply = self._decode(self.send("POST", mcp_url, body=message), dict[str, Any])
        result = reply.get("result")
        if not isinstance(result, dict):
            raise CommandError(f"{mcp_url} refused {method}: {reply.get('error', 'its reply has no result')}.")
        return result

    def call_tool(self, mcp_url: str, name: str, arguments: Mapping[str, Any]) -> ToolResult:
        result = self.rpc(mcp_url, "tools/call", {"name": name, "arguments": arguments})
        text = "".join(block.get("text", "") for block in result.get("content", []))
        if result.get("isError"):
            raise CommandError(f"The tool {name} failed: {text}")
        return ToolResult(text, result.get("structuredContent"))

    def send(
        self, method: str, url: str, *, params: Mapping[str, Any] | None = None, body: Any = None
    ) -> httpx.Response:
        """A successful response; anything else is raised."""
        try:
            content = None if body is None else msgspec.json.encode(body)
            response = self._http.request(method, url, params=params or None, content=content)
        except UnicodeEncodeError:
            raise UsageError(_NOT_UNICODE) from None
        except httpx.InvalidURL as error:
            raise UsageError(f"The request cannot be sent: {error}.") from None
        except httpx.TransportError as error:
            raise self._unreachable(url, error) from None
        if not response.is_success:
            raise _refusal(response)
        return response

    def _decode(self, response: httpx.Response, kind: type[ResultT]) -> ResultT:
        try:
            return msgspec.json.decode(response.content, type=kind)
        except msgspec.DecodeError as error:
            raise CommandError(f"{self.url} did not answer like a Crux daemon ({error}). Check the URL.") from None

    def _unreachable(self, url: str, error: httpx.TransportError) -> Unreachable:
        where = self.url if url.startswith(self.url + "/") else url
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
            step = "Start it with `corecruxctl start`." if is_loopback(url) else "Check the URL and the network."
            return Unreachable(f"Cannot reach a daemon at {where} ({error}). {step}")
        return Unreachable(
            f"The daemon at {where} did not answer ({error}); a write may or may not have been stored. "
            "See `corecruxctl daemon status`."
        )


def connect(url: str | None = None, token: str | None = None) -> Client:
    """The client for a command's `--url` and `--token`."""
    return Client(daemon_url(url), token or os.environ.get("CRUX_AGENT_TOKEN"))


_NOT_UNICODE = "An argument is not valid Unicode. Check the terminal's encoding; text must be UTF-8."


def _encodable(text: str) -> bytes:
    if not text:
        raise UsageError("An id or name is empty.")
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise UsageError(_NOT_UNICODE) from None


def _refusal(response: httpx.Response) -> Refused:
    try:
        document = msgspec.json.decode(response.content, type=dict[str, Any])
    except msgspec.DecodeError:
        document = {}
    status = response.status_code
    where = response.request.url.copy_with(query=None)
    message = str(document.get("detail") or f"{where} answered {status} {response.reason_phrase}.")
    return (NotAuthorised if status in (401, 403) else Refused)(message, status, document)
