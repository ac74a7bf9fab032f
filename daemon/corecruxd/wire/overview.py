"""Sizes and activity, for consoles."""

from corecruxd.wire.base import Empty, Message, Route, Window


class Tenant(Message, kw_only=True):
    """Counts only what the caller may see. `bytes` is the text of those facts, sessions and documents."""

    tenant_id: str
    facts: int
    sessions: int
    documents: int
    bytes: int


class Tenants(Message):
    tenants: list[Tenant]
    total: int | None = None


class StoreOverview(Message, kw_only=True):
    store_id: str
    data_dir: str
    head_seq: int
    head_hash: str
    public_key: str
    epoch: int
    journal_bytes: int
    derived_bytes: int
    write_error: str | None
    # Entries written in each recent span of `activity_seconds`, oldest first; none from before the daemon started.
    activity: list[int]
    activity_seconds: int


LIST_TENANTS = Route("GET", "/v1/console/tenants", Window, Tenants)
STORE_OVERVIEW = Route("GET", "/v1/admin/store", Empty, StoreOverview)
