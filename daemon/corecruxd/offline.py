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
    "check_settings",
    "describe_settings",
    "holder",
    "load_settings",
    "owner_token",
    "parse_value",
    "settings_file",
]


def check_settings(settings: Settings) -> None:
    """Raise SettingsError for whatever the daemon would refuse to start with."""
    from corecruxd.auth.rules import Rules
    from corecruxd.auth.tokens import Tokens

    Tokens(Rules(settings))


def owner_token(settings: Settings) -> str | None:
    """A short-lived token for whoever can read the daemon's secret; None in the modes that have none."""
    if settings.auth_mode != "jwt_hs256":
        return None
    import msgspec

    from corecruxd.auth.caller import LOCAL_OPERATOR
    from corecruxd.auth.rules import Rules
    from corecruxd.auth.tokens import Tokens

    owner = msgspec.structs.replace(LOCAL_OPERATOR, owner="(owner)", heir=True)
    return Tokens(Rules(settings)).issue(owner, "owner").access_token
