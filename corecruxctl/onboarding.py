"""The steps from a fresh machine to an agent that remembers, each with its real outcome."""

import os
from collections.abc import Callable
from typing import Literal
from urllib.parse import urlsplit

import msgspec

from corecruxctl.agents import claude
from corecruxctl.agents.editor import Change
from corecruxctl.client import credentials, envfile, selfcheck
from corecruxctl.client.discovery import chosen_url, is_loopback, normalise_url
from corecruxctl.client.http import Client, connect
from corecruxctl.errors import CommandError
from corecruxctl.localdaemon import control, process
from corecruxctl.localdaemon import record as records
from corecruxctl.localdaemon.moves import same_place
from corecruxctl.localdaemon.plan import resolve
from corecruxctl.output import plural
from corecruxd.wire.base import Empty
from corecruxd.wire.status import GET_VERSION, Version


class Check(msgspec.Struct):
    name: str
    status: Literal["ok", "failed", "skipped"]
    detail: str


class Summary(msgspec.Struct, kw_only=True):
    ok: bool = True
    http_url: str
    mcp_url: str
    launched: bool = False
    # Known for the local daemon only.
    data_dir: str | None = None
    checks: list[Check] = []
    notes: list[str] = []

    def attempt(self, name: str, step: Callable[[], str]) -> bool:
        """Run a step and keep what came of it. A failure does not stop the steps that are independent of it."""
        try:
            self.checks.append(Check(name, "ok", step()))
        except CommandError as error:
            self.checks.append(Check(name, "failed", str(error)))
            self.ok = False
            return False
        return True

    def skip(self, name: str, reason: str) -> None:
        self.checks.append(Check(name, "skipped", reason))


def start(url: str | None, token: str | None, *, hooks: bool) -> Summary:
    check_files()
    target = normalise_url(url) if url is not None else _other_daemon()
    local = control.start() if target is None else None
    with connect(local.http_url if local else target, token) as client:
        version = client.call(GET_VERSION, Empty())
        summary = Summary(http_url=client.url, mcp_url=mcp_url_of(client.url, version))
        if local:
            summary.launched, summary.data_dir = local.launched, local.data_dir
        summary.attempt("daemon", lambda: _check_ready(client, version, launched=summary.launched))
        logged_in = summary.attempt("login", lambda: log_in(client.url, summary.mcp_url, version))
        answers = verify(summary, client)
    if logged_in and answers:
        wire_claude(summary, hooks=hooks)
    else:
        # A working set-up is not traded for one that does not answer.
        for name in ("claude_code", "hooks"):
            summary.skip(name, "left as it was, since a check above failed")
    if local and local.pending:
        summary.notes.append(f"Run `corecruxctl daemon restart` to apply the new {', '.join(local.pending)}.")
    if token and logged_in:
        summary.notes.append("This daemon needs no token, so yours was not stored.")
    if (named := os.environ.get("CRUX_HTTP_URL")) and not same_place(named, summary.http_url):
        summary.notes.append(f"CRUX_HTTP_URL is set in this shell and overrides the login; set it to {client.url}.")
    return summary


def check_files() -> None:
    """Refuse now, with nothing changed, if a file that a later step edits does not parse."""
    claude.check_settings()
    credentials.load()
    envfile.read()


def mcp_url_of(http_url: str, version: Version) -> str:
    """Beyond loopback, or behind a proxy, only the HTTP port is known to be reachable."""
    parts = urlsplit(http_url)
    if not is_loopback(http_url) or parts.path or parts.scheme != "http":
        return f"{http_url}/mcp"
    host = parts.netloc.removesuffix(f":{parts.port}")
    return f"http://{host}:{version.mcp_port}/mcp"


def log_in(http_url: str, mcp_url: str, version: Version) -> str:
    if version.auth_mode != "off":
        raise CommandError(f"The daemon's auth mode is {version.auth_mode}, and this corecruxctl knows only `off`.")
    credentials.save(credentials.Login(rail="loopback", http_url=http_url, mcp_url=mcp_url, scopes=[]))
    envfile.update({"CRUX_HTTP_URL": http_url, "CRUX_MCP_URL": mcp_url})
    return "loopback rail, no credential needed"


def verify(summary: Summary, client: Client) -> bool:
    """Whether the MCP endpoint answers at all."""

    def tools() -> str:
        return f"{plural(len(selfcheck.list_tools(client, summary.mcp_url)), 'tool')} at {summary.mcp_url}"

    def round_trip() -> str:
        selfcheck.round_trip(client, summary.mcp_url)
        return "stored, recalled and deleted a test fact"

    if not summary.attempt("mcp", tools):
        summary.skip("round_trip", "needs MCP")
        return False
    summary.attempt("round_trip", round_trip)
    return True


def wire_claude(summary: Summary, *, hooks: bool) -> None:
    def described(change: Change, done: str) -> str:
        if change.note:
            summary.notes.append(change.note)
        backup = f" (backup: {change.backup})" if change.backup else ""
        return f"{'' if change.changed else 'already '}{done} in {change.path}{backup}"

    summary.attempt("claude_code", lambda: described(claude.register_mcp(summary.mcp_url), "registered"))
    if hooks:
        summary.attempt("hooks", lambda: described(claude.install_hooks(), "installed"))
    else:
        summary.skip("hooks", "--no-hooks; add them later with `corecruxctl hooks install --user`")


def _other_daemon() -> str | None:
    """The daemon that CRUX_HTTP_URL or the current login names, unless that is the local one."""
    if chosen_url() is None:
        resolve(records.load())
        return None
    # In turn, because a start that moves the daemon changes the login and the record one after the other.
    with control.turn():
        chosen, record = chosen_url(), records.load()
    if chosen is None or not is_loopback(chosen):
        return chosen
    if record and same_place(chosen, record.http_url):
        return None
    plan = resolve(record)
    running = process.find(record, plan)
    is_local = same_place(chosen, plan.settings.local_url) or (running and same_place(chosen, running.http_url))
    return None if is_local else chosen


def _check_ready(client: Client, version: Version, *, launched: bool) -> str:
    if failures := control.readiness_failures(client):
        raise CommandError(f"{client.url} is not ready: {'; '.join(failures)}")
    return f"version {version.version} {'started' if launched else 'already running'} at {client.url}"
