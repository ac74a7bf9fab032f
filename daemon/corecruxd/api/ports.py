"""Claiming a port, with an error that says what to do if it cannot be had."""

import contextlib
import errno
import socket
import sys
from collections.abc import Iterator

from corecruxd.settings import Settings, SettingsError


def claim(settings: Settings, name: str, port: int) -> socket.socket:
    """Bound but not listening. `name` is the setting that chose the port."""
    claimed = socket.socket(socket.AF_INET6 if ":" in settings.http_host else socket.AF_INET)
    # On Windows, SO_REUSEADDR would take over a port that another program is using.
    if sys.platform == "win32":
        claimed.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
    else:
        claimed.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    with explained(settings, name, port):
        claimed.bind((settings.http_host, port))
    return claimed


@contextlib.contextmanager
def explained(settings: Settings, name: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "is in use by another program" if error.errno == errno.EADDRINUSE else f"is unusable ({error.strerror})"
        step = f"Free it, or choose another with `corecruxctl daemon config set {name} PORT`."
        raise SettingsError(f"Port {port} on {settings.http_host} {cause}. {step}") from None
