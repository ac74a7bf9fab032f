"""The facts table, and how journal entries fill it."""

import sqlite3
from collections.abc import Sequence
from typing import Any, get_args

import msgspec

from corecruxd.auth.caller import Caller
from corecruxd.core.events import Event
from corecruxd.core.fold import Changes, Fold, Garbage
from corecruxd.domains.facts import policy
from corecruxd.domains.facts.view import FactView
from corecruxd.journal.entry import Entry
from corecruxd.recall.columns import DELETED, PINNED, PRIVATE, RESERVED, SUPERSEDED
from corecruxd.wire.facts import Horizon

PUT, DELETE, UNDELETE, RENEW, PIN = "fact.put", "fact.delete", "fact.undelete", "fact.renew", "fact.pin"
HORIZONS: tuple[Horizon, ...] = get_args(Horizon)

# An erased fact keeps its row, with only what its header holds, so row and version numbers never shift.
SCHEMA = """
CREATE TABLE facts (
    row INTEGER PRIMARY KEY, fact_id TEXT NOT NULL UNIQUE, subject TEXT NOT NULL, version INTEGER NOT NULL,
    supersedes TEXT, stored_at INTEGER NOT NULL, receipt_id TEXT NOT NULL, state INTEGER NOT NULL,
    superseded_by TEXT, superseded_at INTEGER, reverified_at INTEGER, deleted_by TEXT,
    tenant TEXT, owner TEXT, actor TEXT, entity TEXT, key TEXT,
    confidence REAL NOT NULL DEFAULT 0, horizon INTEGER NOT NULL DEFAULT 3, valid_from INTEGER, valid_to INTEGER,
    pinned_by_agent INTEGER NOT NULL DEFAULT 0, source TEXT, value TEXT
);
CREATE INDEX facts_by_name ON facts (entity, key);
CREATE INDEX facts_by_key ON facts (key);
CREATE INDEX facts_by_subject ON facts (subject);
"""


DELETED_FACTS = Garbage(
    "facts", f"SELECT fact_id AS record, tenant, entity FROM facts WHERE state & {DELETED} AND entity IS NOT NULL"
)


class Body(msgspec.Struct, omit_defaults=True, kw_only=True):
    """The erasable part of a `fact.put` entry."""

    entity: str
    key: str
    value: str
    tenant: str
    owner: str | None = None
    actor: str | None = None
    confidence: float = 1.0
    horizon: Horizon = "none"
    source: str | None = None
    valid_from: int | None = None
    valid_to: int | None = None
    pinned: bool = False
    pinned_by_agent: bool = False


class Row(msgspec.Struct, gc=False):
    """The text fields of an erased row hold None; such a row is deleted and visible to nobody."""

    row: int
    fact_id: str
    subject: str
    version: int
    supersedes: str | None
    stored_at: int
    receipt_id: str
    state: int
    superseded_by: str | None
    superseded_at: int | None
    reverified_at: int | None
    deleted_by: str | None
    tenant: str
    owner: str | None
    actor: str | None
    entity: str
    key: str
    confidence: float
    horizon: int
    valid_from: int | None
    valid_to: int | None
    pinned_by_agent: int
    source: str | None
    value: str

    @property
    def deleted(self) -> bool:
        return bool(self.state & DELETED)

    @property
    def current(self) -> bool:
        return not self.state & (DELETED | SUPERSEDED)

    @property
    def pinned(self) -> bool:
        return bool(self.state & PINNED)

    def visible_to(self, caller: Caller) -> bool:
        return policy.may_see(caller, self.tenant, self.owner, infra=(self.entity or "").startswith(policy.INFRA))


def select(db: sqlite3.Connection, condition: str, *parameters: Any) -> list[Row]:
    return [Row(*columns) for columns in db.execute(f"SELECT * FROM facts WHERE {condition}", parameters)]


def by_id(db: sqlite3.Connection, fact_id: str) -> Row:
    return select(db, "fact_id = ?", fact_id)[0]


def latest(db: sqlite3.Connection, tenant: str, owner: str | None, entity: str, key: str) -> Row | None:
    """The newest version under this name, even if deleted or erased."""
    named = "SELECT subject FROM facts WHERE entity = ? AND key = ? AND tenant = ? AND owner IS ? ORDER BY row DESC"
    found = select(db, f"subject = ({named} LIMIT 1) ORDER BY row DESC LIMIT 1", entity, key, tenant, owner)
    return found[0] if found else None


_decode_body = msgspec.json.Decoder(Body).decode
_HEADER_COLUMNS = "row, fact_id, subject, version, supersedes, stored_at, receipt_id, state"
_NEXT_ROW = "(SELECT coalesce(max(row), -1) + 1 FROM facts)"
_INSERT_ERASED = f"INSERT INTO facts ({_HEADER_COLUMNS}) VALUES ({_NEXT_ROW}{', ?' * 7})"
_INSERT = f"""INSERT INTO facts ({_HEADER_COLUMNS}, tenant, owner, actor, entity, key, confidence, horizon,
    valid_from, valid_to, pinned_by_agent, source, value) VALUES ({_NEXT_ROW}{", ?" * 19})"""


def _fold_put(changes: Changes, entry: Entry) -> None:
    header = entry.header
    _update(
        changes,
        header.supersedes,
        f"state = (state | {SUPERSEDED}) & ~{PINNED}, "
        "superseded_by = coalesce(superseded_by, ?), superseded_at = coalesce(superseded_at, ?)",
        header.record,
        header.time,
    )
    previous = header.supersedes[0] if header.supersedes and header.version != 1 else None
    known = (header.record, header.subject, header.version, previous, header.time, entry.receipt_id)
    if entry.body is None:
        cursor = changes.db.execute(_INSERT_ERASED, (*known, DELETED))
    else:
        body = _decode_body(entry.body)
        state = RESERVED * policy.is_reserved(body.entity) + PINNED * body.pinned + PRIVATE * (body.owner is not None)
        names = (body.tenant, body.owner, body.actor, body.entity, body.key)
        terms = (body.confidence, HORIZONS.index(body.horizon), body.valid_from, body.valid_to, body.pinned_by_agent)
        cursor = changes.db.execute(_INSERT, (*known, state, *names, *terms, body.source, body.value))
    changes.touched[FactView].append(cursor.lastrowid or 0)
    _announce(changes, "fact.stored", [header.record or ""])


def _fold_delete(changes: Changes, entry: Entry) -> None:
    receipt_id = (entry.header.meta or {}).get("part_of", entry.receipt_id)
    _update(changes, entry.header.targets, f"state = state | {DELETED}, deleted_by = ?", receipt_id)
    _announce(changes, "fact.deleted", entry.header.targets)


def _fold_undelete(changes: Changes, entry: Entry) -> None:
    _update(
        changes, entry.header.targets, f"state = state & ~{DELETED} | (entity IS NULL) * {DELETED}, deleted_by = NULL"
    )
    _announce(changes, "fact.restored", entry.header.targets)


def _fold_renew(changes: Changes, entry: Entry) -> None:
    _update(changes, entry.header.targets, "reverified_at = ?", entry.header.time)
    _announce(changes, "fact.reverified", entry.header.targets)


def _fold_pin(changes: Changes, entry: Entry) -> None:
    meta = entry.header.meta or {}
    assignments = f"state = state & ~{PINNED} | ?, pinned_by_agent = ?"
    _update(changes, entry.header.targets, assignments, PINNED * meta["pinned"], meta.get("by_agent", False))
    _announce(changes, "fact.pinned" if meta["pinned"] else "fact.unpinned", entry.header.targets)


FOLDS: dict[str, Fold] = {
    PUT: _fold_put,
    DELETE: _fold_delete,
    UNDELETE: _fold_undelete,
    RENEW: _fold_renew,
    PIN: _fold_pin,
}


def erase(changes: Changes, records: Sequence[str]) -> None:
    """Leaves a row exactly as folding its bodiless entry would."""
    emptied = "tenant owner actor entity key valid_from valid_to reverified_at deleted_by source value"
    assignments = ", ".join(f"{column} = NULL" for column in emptied.split())
    reset = f"state = state & {SUPERSEDED} | {DELETED}, confidence = 0, horizon = 3, pinned_by_agent = 0"
    _update(changes, records, f"{assignments}, {reset}")


def _update(changes: Changes, fact_ids: Sequence[str], assignments: str, *parameters: Any) -> None:
    for fact_id in fact_ids:
        # Not RETURNING, which older SQLite builds lack.
        if found := changes.db.execute("SELECT row FROM facts WHERE fact_id = ?", (fact_id,)).fetchone():
            changes.db.execute(f"UPDATE facts SET {assignments} WHERE row = ?", (*parameters, found[0]))
            changes.touched[FactView].append(found[0])


def _announce(changes: Changes, event_type: str, fact_ids: Sequence[str]) -> None:
    for fact_id in fact_ids if changes.announce else ():
        for row in select(changes.db, "fact_id = ?", fact_id):
            row.value = ""
            data = {"fact_id": fact_id, "entity": row.entity, "key": row.key, "version": row.version}
            changes.events.append(Event(event_type, data, row.visible_to))
