"""Our entry in a client's table of MCP servers, and the user's own entry that it may stand in for."""

from typing import Any

from corecruxctl.agents.editor import Draft

SERVER = "crux"
# The keys that say how a server is reached. The rest of our entry is the user's to tune.
_TRANSPORT_KEYS = ("type", "url", "httpUrl", "command", "args", "headersHelper", "http_headers_helper")


def put(draft: Draft, table: str, wanted: dict[str, Any], mcp_url: str, *, ours: bool) -> None:
    servers = draft.ensure(dict, table)
    if SERVER not in servers:
        draft.memo.pop("replaced", None)
    elif not (ours and "mcp_url" in draft.memo):
        draft.keep_backup = draft.memo["replaced"] = True
    if ours:
        wanted = wanted | {key: value for key, value in servers[SERVER].items() if key not in _TRANSPORT_KEYS}
    elif servers.get(SERVER, wanted) != wanted:
        draft.note = f"Replaced your own MCP server named {SERVER}; `corecruxctl disconnect` brings it back."
    servers[SERVER] = wanted
    draft.memo["mcp_url"] = mcp_url
    draft.memo.pop("disconnected", None)


def remove(draft: Draft, table: str, *, ours: bool) -> None:
    servers = draft.find(dict, table)
    if not ours:
        if SERVER in servers:
            draft.note = f"The MCP server named {SERVER} in {draft.path} is not ours, so it was left in place."
        return
    kept = draft.kept() if draft.memo.pop("replaced", False) else None
    theirs = kept.find(dict, table) if kept else {}
    if SERVER in theirs and theirs[SERVER] != servers[SERVER]:
        servers[SERVER] = theirs[SERVER]
        draft.note = f"Your own MCP server named {SERVER} is back in {draft.path}."
    else:
        del servers[SERVER]
    draft.memo.pop("mcp_url", None)
    draft.memo["disconnected"] = True
