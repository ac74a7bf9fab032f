"""What a store went through after a backup, from whichever lines of its journal are still sound."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from corecruxd.core.call import Transaction
from corecruxd.domains import sessions
from corecruxd.domains.access import table as access
from corecruxd.domains.backup.archive import Progress
from corecruxd.domains.erasure.holds import PLACE as PLACE_HOLD
from corecruxd.domains.erasure.holds import RELEASE as RELEASE_HOLD
from corecruxd.domains.facts import table as facts
from corecruxd.journal.chain import Position
from corecruxd.journal.entry import ERASURE, GAP, GENESIS, KEY_CHANGE, BadEntry, Entry, parse
from corecruxd.journal.filelog import FILE_NAME, seq_of
from corecruxd.journal.head import Head, read_head, require_known_format
from corecruxd.wire.backup import Reapplied

_TARGETS_PER_ENTRY = 10_000
_LINES_PER_REPORT = 50_000


class Source(msgspec.Struct):
    """One data directory, compared with the backup."""

    same_store: bool = False
    # Entries that the backup lacks, as far as they can be read or the head tells of them.
    entries: int = 0
    # Whether anything that the backup does not cover may be unreadable or gone.
    incomplete: bool = False
    # Whether its journal has the backup's last entry; if not, it may have stopped before the backup.
    reaches_backup: bool = False


class Later:
    """Only ids are kept, apart from holds. Where several journals speak of one thing, the latest clock wins."""

    def __init__(self, backup_journal: Path, end: Position) -> None:
        self._backup_journal, self._end = backup_journal, end
        self.erased: set[str] = set()
        self.holds: dict[str, Entry] = {}
        self._key = (0, end.public_key)
        self._fact_deleted: dict[str, tuple[int, bool]] = {}
        self._newest: dict[str, tuple[int, str]] = {}
        self._sessions_deleted: set[str] = set()
        self._revoked: set[str] = set()
        # For every other domain: the targets of its `*.delete` entries, and what each later record replaced.
        self._deleted: dict[str, list[str]] = {}
        self._replaced: dict[str, tuple[str, ...]] = {}

    @property
    def public_key(self) -> str:
        return self._key[1]

    def read(self, data_dir: Path, progress: Progress) -> Source:
        source, head = Source(), _sound_head(data_dir)
        source.same_store = head is not None and head.store == self._end.store
        promised = head.seq if head else 0
        last, waiting = 0, list[Entry]()
        for entry in self._unshared(data_dir, source, progress):
            last = entry.header.seq
            waiting.append(entry)
            # Past the head, entries count only once their commit is seen to end.
            if entry.sig or last <= promised:
                source.entries += len(waiting)
                for each in waiting if source.same_store else ():
                    self._note(each)
                waiting.clear()
        if source.same_store and head and promised > self._end.seq:
            source.incomplete |= last < promised
            source.entries = max(source.entries, promised - self._end.seq)
            if not self._key[0]:
                self._key = (0, head.public_key)
        return source

    def _unshared(self, data_dir: Path, source: Source, progress: Progress) -> Iterator[Entry]:
        """Compared line by line, since after an earlier restore the two may part anywhere."""
        if not (data_dir / FILE_NAME).is_file():
            return
        with (data_dir / FILE_NAME).open("rb") as journal, self._backup_journal.open("rb") as backup:
            ours, our_seq, last, parted = b"", 0, 0, False
            for number, line in enumerate(journal):
                if number % _LINES_PER_REPORT == 0:
                    progress(f"Looking for later deletions: line {number:,}")
                seq = seq_of(line) or 0
                try:
                    # A line's number is trusted for skipping ahead only if it is the next, or the line is sound.
                    entry = None if seq == last + 1 else parse(line)
                    while our_seq < seq and (following := backup.readline()):
                        ours, our_seq = following, seq_of(following) or 0
                    entry = None if line == ours else entry or parse(line)
                except BadEntry:
                    source.incomplete |= line.endswith(b"\n") and (parted or last >= self._end.seq)
                    continue
                if entry is None or (our_seq == seq and parse(ours).hash == entry.hash):
                    source.same_store = True
                    source.reaches_backup |= seq == self._end.seq
                else:
                    meta = entry.header.meta or {}
                    if entry.header.kind in (GENESIS, GAP):
                        require_known_format(meta.get("format"))
                        source.same_store = meta.get("store") == self._end.store
                    source.incomplete |= seq > max(last, self._end.seq) + 1
                    parted = True
                    yield entry
                last = seq

    def _note(self, entry: Entry) -> None:
        header, clock = entry.header, entry.header.clock
        if header.kind in (facts.DELETE, facts.UNDELETE):
            change = (clock, header.kind == facts.DELETE)
            for target in header.targets:
                self._fact_deleted[target] = max(change, self._fact_deleted.get(target, change))
        elif header.kind in (facts.PUT, sessions.PUT) and header.subject and header.version != 1:
            version = (clock, header.record or "")
            self._newest[header.subject] = max(version, self._newest.get(header.subject, version))
        elif header.kind == sessions.DELETE:
            self._sessions_deleted.update(header.targets)
        elif header.kind == access.REVOKE:
            self._revoked.update(header.targets)
        elif header.kind == ERASURE:
            self.erased.update(header.targets)
        elif header.kind in (PLACE_HOLD, RELEASE_HOLD) and not entry.erased:
            self.holds[header.record or entry.hash] = entry
        elif header.kind == KEY_CHANGE:
            self._key = max(self._key, (clock, str((header.meta or {}).get("public_key"))))
        elif header.kind.endswith(".delete"):
            self._deleted.setdefault(header.kind, []).extend(header.targets)
        elif header.record and header.supersedes:
            self._replaced[header.record] = header.supersedes

    def reapply(self, tx: Transaction, records_erased: int) -> Reapplied:
        """All but erasures, which the journal has been through already."""
        gone = [target for target, (_, deleted) in self._fact_deleted.items() if deleted]
        deleted = [row.fact_id for name in gone for row in facts.select(tx.db, "fact_id = ?", name) if not row.deleted]
        _add(tx, facts.DELETE, deleted)
        # Deleting the newest version never revives an older one, and neither does a restore.
        ended = self.erased.union(gone, self._sessions_deleted)
        subjects = [subject for subject, (_, record) in self._newest.items() if record in ended]
        withdrawn = [
            row.fact_id for name in subjects for row in facts.select(tx.db, "subject = ?", name) if row.current
        ]
        _add(tx, facts.DELETE, withdrawn)
        names = self._sessions_deleted.union(subjects)
        rows = tx.db.execute("SELECT record, subject FROM sessions").fetchall()
        ended_sessions = [record for record, subject in rows if record in names or subject in names]
        _add(tx, sessions.DELETE, ended_sessions)
        revoked = [row.id for row in access.select(tx.db, "NOT revoked") if row.id in self._revoked]
        _add(tx, access.REVOKE, revoked)
        for kind, targets in self._deleted.items():
            # The backup holds the version that a deleted one had replaced, not the deleted one itself.
            for target in targets:
                targets.extend(self._replaced.pop(target, ()))
            _add(tx, kind, targets)
        holds = [entry for record, entry in self.holds.items() if record not in self.erased]
        for entry in sorted(holds, key=lambda entry: entry.header.clock):
            header, body = entry.header, msgspec.Raw(entry.body) if entry.body else None
            tx.add(header.kind, body, at=header.time, record=header.record, targets=header.targets, meta=header.meta)
        placed = sum(entry.header.kind == PLACE_HOLD for entry in holds)
        return Reapplied(
            facts_deleted=len(deleted),
            facts_withdrawn=withdrawn,
            sessions_deleted=len(ended_sessions),
            records_erased=records_erased,
            credentials_revoked=len(revoked),
            holds_placed=placed,
            holds_released=len(holds) - placed,
        )


def in_parts(targets: list[str]) -> Iterator[tuple[str, ...]]:
    for start in range(0, len(targets), _TARGETS_PER_ENTRY):
        yield tuple(targets[start : start + _TARGETS_PER_ENTRY])


def _add(tx: Transaction, kind: str, targets: list[str]) -> None:
    for part in in_parts(targets):
        tx.add(kind, targets=part)


def _sound_head(data_dir: Path) -> Head | None:
    with contextlib.suppress(BadEntry):
        return read_head(data_dir)
    return None
