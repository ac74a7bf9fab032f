"""Whose figures a caller may read."""

from corecruxd.auth.caller import Caller
from corecruxd.auth.rules import AGENT_PREFIX


def is_own_or_agents(caller: Caller, owner: str) -> bool:
    """An operator reads their own agents' figures; an agent reads only its own."""
    if caller.owns(owner):
        return True
    if caller.is_agent or not owner.startswith(AGENT_PREFIX):
        return False
    return owner.partition("@")[2] == (caller.owner or "local")
