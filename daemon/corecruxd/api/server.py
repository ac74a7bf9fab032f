"""Binding the two ports, and serving them until told to stop."""

import asyncio
import contextlib
import errno
import logging
import signal
import socket
import sys
from collections.abc import Iterator

import uvicorn

from corecruxd.api.app import Application
from corecruxd.auth.peers import is_loopback
from corecruxd.core.store import Store
from corecruxd.settings import Settings, SettingsError

_SHUTDOWN_SECONDS = 2

logger = logging.getLogger(__name__)


def bind(settings: Settings) -> list[socket.socket]:
    """Claim both ports without listening yet, so that clients are refused at once while the store opens."""
    sockets = []
    for name, port in (("http_port", settings.http_port), ("mcp_port", settings.mcp_port)):
        claimed = socket.socket(socket.AF_INET6 if ":" in settings.http_host else socket.AF_INET)
        # On Windows, SO_REUSEADDR would take over a port that another program is using.
        if sys.platform == "win32":
            claimed.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
        else:
            claimed.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with _explained(settings, name, port):
            claimed.bind((settings.http_host, port))
        sockets.append(claimed)
    return sockets


@contextlib.contextmanager
def _explained(settings: Settings, name: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "is in use by another program" if error.errno == errno.EADDRINUSE else f"is unusable ({error.strerror})"
        step = f"Free it, or choose another with `corecruxctl daemon config set {name} PORT`."
        raise SettingsError(f"Port {port} on {settings.http_host} {cause}. {step}") from None


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are ours to handle: uvicorn would raise them again before the store is closed."""
        yield


async def serve(store: Store, sockets: list[socket.socket]) -> None:
    settings, loop = store.settings, asyncio.get_running_loop()
    for name, claimed in zip(("http_port", "mcp_port"), sockets, strict=True):
        with _explained(settings, name, getattr(settings, name)):
            claimed.listen()
    application = Application(store)
    config = uvicorn.Config(
        application,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,
        ssl_certfile=settings.tls_cert_path or None,
        ssl_keyfile=settings.tls_key_path or None,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    server = _Server(config)

    def stop() -> None:
        server.should_exit = True
        store.events.close()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop))
    logger.info("Serving %s at %s, MCP at %s", settings.data_dir, settings.local_url, settings.local_mcp_url)
    if not (is_loopback(settings.http_host) or settings.tls_cert_path):
        logger.warning("Listening on %s without TLS: keep it on a tailnet or behind a TLS proxy", settings.http_host)
    try:
        await server.serve(sockets)
    finally:
        await application.mcp.close()
