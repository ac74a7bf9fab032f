"""Which journal a command on a data directory means: the directory's own, or the database that it mirrors."""

import os
from pathlib import Path

from corecruxd.journal.errors import StoreError
from corecruxd.journal.filelog import FILE_NAME
from corecruxd.journal.marker import is_replica, needs_database
from corecruxd.journal.postgres.connection import Database
from corecruxd.settings import Settings, SettingsError, load


def database_of(data_dir: Path, settings: Settings | None) -> Database | None:
    """None for a store in a file, whatever database_url says."""
    url = settings.database_url if settings else ""
    if is_replica(data_dir):
        if not url:
            raise needs_database(data_dir)
        return Database(url)
    is_own = settings is not None and os.path.realpath(data_dir) == os.path.realpath(settings.data_dir)
    return Database(url) if url and is_own and not (data_dir / FILE_NAME).exists() else None


def refuse_replica(data_dir: Path, instead: str) -> None:
    if is_replica(data_dir):
        raise StoreError(f"{data_dir} only mirrors a store that lives in PostgreSQL, so nothing was changed. {instead}")


def own_settings() -> Settings | None:
    """None if they are faulty, which must not keep anyone from a store in a file."""
    try:
        return load()
    except SettingsError:
        return None
