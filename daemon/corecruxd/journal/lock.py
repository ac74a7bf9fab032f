"""One process owns a data directory at a time, and says who it is."""

from pathlib import Path

import filelock
import msgspec

from corecruxd.files import write_atomically
from corecruxd.journal.errors import StoreError, StoreLocked

# `holder` takes the lock for an instant to test it, which must not turn a starting daemon away.
_PROBE_GRACE_SECONDS = 1.0


class Holder(msgspec.Struct, kw_only=True):
    """The URLs are set by a daemon, not by an offline command."""

    pid: int
    http_url: str | None = None
    mcp_url: str | None = None


class DirectoryLock:
    def __init__(self, data_dir: Path, holder: Holder) -> None:
        self._record = data_dir / "holder.json"
        self._lock = _file_lock(data_dir)
        try:
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire(timeout=_PROBE_GRACE_SECONDS)
            write_atomically(self._record, msgspec.json.encode(holder))
        except filelock.Timeout:
            other = _read_record(data_dir)
            who = f"process {other.pid}" if other else "another process"
            raise StoreLocked(
                f"{data_dir} is in use by {who}. Stop it (`corecruxctl daemon stop`) or choose another data_dir."
            ) from None
        except OSError as error:
            self._lock.release()
            raise StoreError(
                f"Cannot write to the data directory {data_dir}: {error.strerror}. "
                "Fix that, or choose another with `corecruxctl daemon config set data_dir PATH`."
            ) from None

    def release(self) -> None:
        self._record.unlink(missing_ok=True)
        self._lock.release()


def holder(data_dir: Path) -> Holder | None:
    """The live process that owns the directory. The lock decides, so a record left by a crash means nothing."""
    record = _read_record(data_dir)
    if record is None:
        return None
    try:
        with _file_lock(data_dir).acquire(timeout=0.1, poll_interval=0.01):
            return None
    except filelock.Timeout:
        return _read_record(data_dir)
    except OSError:
        return None


def _file_lock(data_dir: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(data_dir / "lock", mode=0o600, thread_local=False)


def _read_record(data_dir: Path) -> Holder | None:
    try:
        return msgspec.json.decode((data_dir / "holder.json").read_bytes(), type=Holder)
    except (OSError, msgspec.DecodeError):
        return None
