"""When the local daemon comes back on other ports, whatever pointed at it follows."""

from corecruxctl.agents import claude
from corecruxctl.client import credentials, envfile
from corecruxctl.errors import CommandError
from corecruxctl.localdaemon.process import Running
from corecruxctl.localdaemon.record import Record
from corecruxctl.output import note


def follow_move(before: Record, now: Running) -> None:
    if (before.http_url, before.mcp_url) == (now.http_url, now.mcp_url):
        return
    if same_place(envfile.read().get("CRUX_HTTP_URL") or "", before.http_url):
        envfile.update({"CRUX_HTTP_URL": now.http_url, "CRUX_MCP_URL": now.mcp_url})
    try:
        credentials.move(before.http_url, now.http_url, now.mcp_url)
        if same_place(claude.registered_mcp_url() or "", before.mcp_url):
            claude.register_mcp(now.mcp_url)
    except CommandError as error:
        note(f"The daemon moved to {now.http_url}, but not everything followed. {error} Then run `corecruxctl start`.")


def same_place(url: str, other: str) -> bool:
    first, second = (each.rstrip("/").replace("//localhost:", "//127.0.0.1:") for each in (url, other))
    return bool(url) and first == second
