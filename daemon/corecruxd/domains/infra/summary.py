"""All of a tenant's set-up in one reply, for consoles."""

from typing import Any

from corecruxd.auth.caller import READ
from corecruxd.core.call import Call
from corecruxd.core.operations import Operations
from corecruxd.core.times import SECOND, format_time
from corecruxd.domains import status
from corecruxd.domains.infra.items import current_rows, present
from corecruxd.wire import infra as wire
from corecruxd.wire.base import Empty

_PRESENT_FOR = 15 * 60 * SECOND

operation = Operations()


def _field(item: wire.Item, name: str, kind: type, otherwise: Any) -> Any:
    """Any client may have written the value, so a field may be of any type."""
    return found if type(found := item.outline.get(name)) is kind else otherwise


@operation(READ, wire.INFRA_SUMMARY)
def infra_summary(call: Call, request: Empty) -> wire.InfraSummary:
    """Machines, config bundles and session snapshots: the caller's own, or with admin:read the whole tenant's."""
    machines, configs, snapshots = (
        [present(call, shelf, row, with_value=False) for row in current_rows(call, shelf, every_owner=True)]
        for shelf in ("machines", "configs", "sessions")
    )

    def stored(item: wire.Item) -> dict[str, Any]:
        return {
            "source_host": _field(item, "source_host", str, None),
            "version": item.version,
            "updated_at": item.updated_at,
            "owner": item.owner,
            "error": item.error,
        }

    about, recently = status.version(call, request), format_time(call.now - _PRESENT_FOR)
    return wire.InfraSummary(
        auth_mode=about.auth_mode,
        mcp_enabled=True,
        node_id=call.store.journal.position.store,
        presence_count=sum((item.last_seen or "") > recently for item in machines),
        rails=about.rails,
        machines=[wire.MachineRow.of(item) for item in machines],
        configs=[wire.ConfigRow(name=c.name, files=_field(c, "files", int, 0), **stored(c)) for c in configs],
        sessions=[wire.SnapshotRow(id=s.name, bytes=_field(s, "bytes", int, s.bytes), **stored(s)) for s in snapshots],
        checklist=wire.Checklist(
            auth_configured=about.auth_mode != "off",
            mcp_enabled=True,
            machines_registered=len(machines),
            machines_with_hooks=sum(_field(item, "hooks_installed", bool, False) for item in machines),
        ),
    )
