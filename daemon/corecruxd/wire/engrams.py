"""Engrams: named procedures that an agent fetches before it starts on a kind of job."""

from typing import Annotated, Literal

from msgspec import Meta

from corecruxd.wire.base import Message, Route

MOST_NAMES = 20
MOST_CONTENT_BYTES = 16_384


class Summary(Message, kw_only=True):
    id: str
    name: str
    version: str
    intent_bucket: str
    prompt_hash: str
    enabled: bool
    built_in: bool
    applicable_why: str


class Engram(Summary, kw_only=True):
    content: str
    receipt_id: str | None = None


class ListEngrams(Message):
    intent_bucket: str | None = None


class Engrams(Message, kw_only=True):
    schema: str
    total: int
    engrams: list[Summary]


class EngramName(Message):
    name: str


class PutEngram(Message, kw_only=True):
    """What is left out stays as it is."""

    name: str
    content: str | None = None
    intent_bucket: str | None = None
    applicable_why: str | None = None
    enabled: bool | None = None


class EngramRemoved(Message, kw_only=True):
    name: str
    built_in_restored: bool
    receipt_id: str


class Manifest(Message, kw_only=True):
    manifest_hash: str
    engrams: list[Summary]


class SessionInit(Message, kw_only=True):
    agent_id: str | None = None
    model_id: str | None = None


class SessionOpening(Message, kw_only=True):
    schema: str
    passport_id: str | None
    capability_class: str
    session_procedure: str
    session_procedure_hash: str
    engram_manifest: Manifest


class ResolveEngrams(Message, kw_only=True):
    names: list[str]
    manifest_hash: str | None = None


class ResolvedEngrams(Message, kw_only=True):
    schema: str
    capability_class: str
    engrams: list[Engram]
    engram_set_hash: str
    manifest_hash: str
    manifest_status: Literal["current", "stale", "unknown"]


class EngramQuery(Message, kw_only=True):
    names: Annotated[list[str] | None, Meta(description="Each name@version")] = None
    intent_bucket: str | None = None
    model_id: str | None = None


LIST_ENGRAMS = Route("GET", "/v1/engrams", ListEngrams, Engrams)
GET_ENGRAM = Route("GET", "/v1/engrams/{name}", EngramName, Engram)
PUT_ENGRAM = Route("PUT", "/v1/engrams/{name}", PutEngram, Engram)
REMOVE_ENGRAM = Route("DELETE", "/v1/engrams/{name}", EngramName, EngramRemoved)
SESSION_INIT = Route("POST", "/v1/memory/session-init", SessionInit, SessionOpening)
RESOLVE_ENGRAMS = Route("POST", "/v1/memory/engrams/resolve", ResolveEngrams, ResolvedEngrams)
