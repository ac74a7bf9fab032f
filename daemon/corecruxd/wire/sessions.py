"""Sessions: one replaceable JSON state per id."""

from typing import Annotated, Any

from msgspec import Meta

from corecruxd.wire.base import Count, JsonValue, Message, Route

Seconds = Annotated[int, Meta(ge=1, le=100 * 365 * 86400)]


class SessionSummary(Message, kw_only=True):
    session_id: str
    updated_at: str
    total_tokens: int
    archived: bool
    receipt_id: str
    title: str | None = None
    summary: str | None = None
    actor: str | None = None
    expires_at: str | None = None
    archived_at: str | None = None
    archive_reason: str | None = None


class Session(SessionSummary, kw_only=True):
    state: Any


class SaveSession(Message, kw_only=True):
    session_id: str
    state: Annotated[JsonValue, Meta(description="An object; set title and summary so people can find it")]
    ttl_seconds: Seconds | None = None


class SessionId(Message):
    session_id: str


class ArchiveSession(Message):
    session_id: str
    reason: str | None = None


class ListSessions(Message, kw_only=True):
    prefix: str | None = None
    include_archived: bool = False
    include_agents: Annotated[bool, Meta(description="Your own agents' too, without their state")] = False
    cursor: str | None = None
    limit: Count = 200


class SessionPage(Message, kw_only=True):
    """In order of id."""

    sessions: list[SessionSummary]
    total: int
    next_cursor: str | None


class SessionDeleted(Message, kw_only=True):
    deleted: bool
    session_id: str
    receipt_id: str


LIST_SESSIONS = Route("GET", "/v1/sessions", ListSessions, SessionPage)
SAVE_SESSION = Route("PUT", "/v1/sessions/{session_id}/state", SaveSession, Session, body_field="state")
GET_SESSION = Route("GET", "/v1/sessions/{session_id}/state", SessionId, Session)
DELETE_SESSION = Route("DELETE", "/v1/sessions/{session_id}/state", SessionId, SessionDeleted)
ARCHIVE_SESSION = Route("POST", "/v1/sessions/{session_id}/archive", ArchiveSession, Session)
UNARCHIVE_SESSION = Route("POST", "/v1/sessions/{session_id}/unarchive", SessionId, Session)
