"""An agent's own credential, obtained with the operator's."""

import os
import time
from contextlib import suppress

from corecruxctl.client import credentials, token_cache
from corecruxctl.client.discovery import normalise_url
from corecruxctl.client.http import Client, connect
from corecruxctl.client.probe import posture_of
from corecruxctl.client.session import Session, turn
from corecruxctl.client.token_cache import Access, Issued
from corecruxctl.client.transport import Transport
from corecruxctl.errors import CommandError, Refused, Unreachable
from corecruxd.wire.auth import AGENT_TOKEN, AgentTokenRequest

# Claude Code waits about 10 s for its helper.
HELPER_SECONDS = 8


def headers_for(agent: str, url: str | None, token: str | None) -> dict[str, str]:
    """Always with a new token while the daemon answers: the agent asks again exactly when its last was refused."""
    with connect(url, token, timeout=HELPER_SECONDS) as client:
        _check_destination(client.url)
        # The registered command has no --ca-file, and CRUX_AGENT_TOKEN would make `connect` pass over the login.
        with suppress(CommandError):
            client.transport = Transport.chosen(credentials.load().get(client.url))
        found = agent_token(client, agent)
    return {"Authorization": f"Bearer {found}"} if found else {}


def _check_destination(http_url: str) -> None:
    if not (named := os.environ.get("CLAUDE_CODE_MCP_SERVER_URL")):
        return
    server = normalise_url(named)
    if server == f"{http_url}/mcp":
        return
    login = credentials.load().get(http_url)
    if login is None or server != login.mcp_url:
        raise CommandError(
            f"Claude Code is connecting to {server}, which is not the MCP URL of the login for {http_url}, so it "
            f"gets no token. Run `corecruxctl login --url {http_url}` to wire it again."
        )


def agent_token(client: Client, agent: str) -> str | None:
    session = client.source if isinstance(client.source, Session) else None
    if session:
        client.transport.check(session.login.mcp_url)
    if session and session.login.mcp_only:
        client.rpc(session.login.mcp_url, "tools/list")
        return client.token()
    try:
        if client.source is None and posture_of(client).is_open:
            return None
        issued = client.call_as(AGENT_TOKEN, AgentTokenRequest(agent), Issued)
    except Unreachable:
        cached = token_cache.read(session.login, agent) if session else None
        if cached and time.time() < cached.expires_at:
            return cached.token
        if client.source is None:
            return None
        raise
    except Refused as refusal:
        if refusal.code == "ALREADY_AN_AGENT":
            # Long-lived, so it is not cached.
            return client.token()
        raise
    if session:
        with turn(client.url):
            latest = credentials.load().get(client.url)
            if latest and latest.id == session.login.id:
                token_cache.write(Access.of(latest, issued), agent)
    return issued.access_token
