"""The keys that a store has had, and which of them vouch for which."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from corecruxd.journal import signing
from corecruxd.journal.chain import Position
from corecruxd.journal.entry import KEY_CHANGE, BadEntry, Entry, parse
from corecruxd.wire.integrity import Handover, Keys, StoreKey

_ENTRY_START = re.compile(rb'\{"header":\{"seq":(\d{1,18}),"kind":"(?:(genesis|format|key|gap)")?')


class KeyHistory:
    """Give it the `genesis`, `format`, `key` and `gap` entries in order."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.position = Position()
        self.keys: list[StoreKey] = []
        # Those of the current epoch.
        self.handovers: list[Handover] = []
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        old = self.position.public_key
        try:
            self.position.advance(entry)
            new = self.position.public_key
            name = signing.fingerprint(new)
        except (KeyError, TypeError, ValueError):
            # Malformed, which a walk of the journal reports.
            self.position.public_key = old
            return
        if new == old:
            return
        epoch = self.keys[-1].epoch if self.keys else 1
        changes, lost = entry.header.kind == KEY_CHANGE, (entry.header.meta or {}).get("lost")
        # The signature decides, not what the entry says of itself.
        if changes and not lost and is_signed_by(old, entry):
            header = entry.header_bytes.decode()
            self.handovers.append(Handover(signed_by=old, header=header, prev=entry.prev, sig=entry.sig or ""))
        elif old or lost:
            epoch, self.handovers = epoch + 1, []
        self.keys.append(StoreKey(public_key=new, fingerprint=name, since_seq=entry.header.seq, epoch=epoch))

    def described(self, data_dir: Path) -> Keys:
        key = self.keys[-1]
        return Keys(
            store=self.position.store,
            public_key=key.public_key,
            fingerprint=key.fingerprint,
            epoch=key.epoch,
            keys=self.keys,
            private_key_present=signing.Signer.load(data_dir, key.public_key) is not None,
        )


def is_signed_by(public_key: str, entry: Entry) -> bool:
    return signing.is_valid(public_key, signing.commit_message(entry.hash), entry.sig or "")


def identity_entries(journal: Path, before_seq: int | None = None) -> Iterator[Entry]:
    """The entries that a KeyHistory needs, found without checking any other."""
    with journal.open("rb") as file:
        for line in file:
            if found := _ENTRY_START.match(line):
                if before_seq is not None and int(found[1]) == before_seq:
                    return
                if found[2]:
                    with contextlib.suppress(BadEntry):
                        yield parse(line)
