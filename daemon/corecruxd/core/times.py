"""Microseconds since the epoch inside, RFC 3339 in UTC outside."""

import functools
from datetime import UTC, datetime, timedelta
from typing import overload

from corecruxd.wire.problems import Problem

SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR

_EPOCH = datetime(1970, 1, 1)


@overload
def format_time(micros: int) -> str: ...
@overload
def format_time(micros: int | None) -> str | None: ...
def format_time(micros: int | None) -> str | None:
    if micros is None:
        return None
    return f"{_format_second(micros // SECOND)}.{micros % SECOND:06}Z"


@functools.lru_cache(256)
def _format_second(seconds: int) -> str:
    return (_EPOCH + timedelta(seconds=seconds)).isoformat()


def parse_time(text: str | None, field: str) -> int | None:
    """A time without a zone, or a bare date, is taken as UTC."""
    if text is None:
        return None
    spelled = text.strip().upper()
    if "T" in spelled:
        # An unescaped `+` in a query string arrives as a space.
        spelled = spelled.replace(" ", "+")
    try:
        moment = datetime.fromisoformat(spelled)
        if moment.tzinfo is not None:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        raise Problem(400, f"{field} must be an RFC 3339 time such as 2026-04-03T10:00:00Z.") from None
    return (moment - _EPOCH) // timedelta(microseconds=1)
