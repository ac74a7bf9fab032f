"""The two kinds of entry that only an import writes."""

import sqlite3

from corecruxd.core.fold import Changes, Fold
from corecruxd.domains.facts import table as facts
from corecruxd.domains.facts.view import FactView
from corecruxd.journal.entry import Entry
from corecruxd.recall.columns import PINNED, SUPERSEDED

# `targets` were replaced by `meta.by`, a fact that may arrive later or never.
RETIRE = "fact.retire"
# `targets` are marks of session states that came by import. They outlive erasure, so that none comes back.
SEEN = "import.seen"

SCHEMA = "CREATE TABLE import_marks (mark TEXT PRIMARY KEY) WITHOUT ROWID;"


def _fold_retire(changes: Changes, entry: Entry) -> None:
    header = entry.header
    update = f"""UPDATE facts SET state = (state | {SUPERSEDED}) & ~{PINNED},
        superseded_by = coalesce(superseded_by, ?), superseded_at = coalesce(superseded_at, ?) WHERE row = ?"""
    for fact_id in header.targets:
        for row in facts.select(changes.db, "fact_id = ?", fact_id):
            changes.db.execute(update, ((header.meta or {})["by"], header.time, row.row))
            changes.touched[FactView].append(row.row)


def _fold_seen(changes: Changes, entry: Entry) -> None:
    changes.db.executemany("INSERT OR IGNORE INTO import_marks VALUES (?)", zip(entry.header.targets))


def was_seen(db: sqlite3.Connection, mark: str) -> bool:
    return db.execute("SELECT 1 FROM import_marks WHERE mark = ?", (mark,)).fetchone() is not None


FOLDS: dict[str, Fold] = {RETIRE: _fold_retire, SEEN: _fold_seen}
