"""GET /activate: the page on which an admin approves a device. One document that loads nothing else."""

import base64
import functools
import hashlib
from importlib.resources import files

from starlette.types import Receive, Scope, Send

from corecruxd.api.exchange import send_bytes


async def serve(caller: object, scope: Scope, receive: Receive, send: Send) -> None:
    """The same bytes for everyone: the page's script reads the code from the URL, so no input is echoed."""
    body, headers = _page()
    await send_bytes(send, 200, body, "text/html; charset=utf-8", headers)


@functools.cache
def _page() -> tuple[bytes, list[tuple[bytes, bytes]]]:
    document, style, script = (
        (files("corecruxd.api") / "pages" / f"activate.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    document = document.replace("<style></style>", f"<style>{style}</style>")
    document = document.replace("<script></script>", f"<script>{script}</script>")
    policy = (
        f"default-src 'none'; script-src {_source(script)}; style-src {_source(style)}; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    )
    return document.encode(), [
        (b"content-security-policy", policy.encode()),
        (b"x-frame-options", b"DENY"),
        (b"x-content-type-options", b"nosniff"),
        (b"cross-origin-opener-policy", b"same-origin"),
        (b"referrer-policy", b"no-referrer"),
    ]


def _source(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"
