"""All that the command line may do without a running daemon: settings, and work on a data directory."""

from corecruxd.journal.errors import StoreError
from corecruxd.journal.lock import Holder, holder
from corecruxd.settings import (
    Setting,
    Settings,
    SettingsError,
    canonical_name,
    parse_value,
    settings_file,
)
from corecruxd.settings import describe as describe_settings
from corecruxd.settings import load as load_settings

__all__ = [
    "Holder",
    "Setting",
    "Settings",
    "SettingsError",
    "StoreError",
    "canonical_name",
    "describe_settings",
    "holder",
    "load_settings",
    "parse_value",
    "settings_file",
]
