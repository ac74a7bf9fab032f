"""The prompt-cache clock and cost reports. Neither has a field for text, so none that is sent can be kept."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from corecruxd.wire.base import MIB, Count, Message, Route, Whole
from corecruxd.wire.sessions import SessionId

SOURCES = ("prefix", "user_prompt", "assistant_text", "thinking", "tool_use", "tool_result", "injected", "unattributed")

Ratio = Annotated[float, Meta(ge=0, le=2**53)]
ConversationId = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_.:-]{1,128}$")]


class Observe(Message, kw_only=True):
    session_id: str
    # Of an object, only the fields of `RequestFigures` are read.
    payload: Any = None


class RequestFigures(Message, kw_only=True):
    # An age and not a time, so that the two machines' clocks need not agree.
    request_age_seconds: Annotated[float, Meta(ge=0, le=1e9)] = 0
    context_tokens: Whole | None = None
    cache_ttl_seconds: Annotated[int, Meta(ge=1, le=86_400)] | None = None


class CacheClock(Message, kw_only=True):
    session_id: str
    warm: bool
    ttl_seconds_remaining: int
    last_request_at: str
    est_rewrite_tokens: int | None
    ttl_policy: Literal["1h", "5m", "unknown"]
    ttl_policy_basis: Literal["env", "measured", "assumed"]
    ttl_seconds: int
    note: str | None = None


class Measured(Message, kw_only=True, omit_defaults=False):
    input: Whole = 0
    output: Whole = 0
    cache_read: Whole = 0
    cache_creation: Whole = 0


class Headline(Message, kw_only=True, omit_defaults=False):
    assistant_turns: Whole = 0
    tasks: Whole = 0
    segments: Whole = 0
    measured_context_total: Whole = 0
    context_tokens_per_turn: Ratio = 0.0
    cache_read_to_output_ratio: Ratio = 0.0
    prefix_pct: Ratio = 0.0


class CacheFigures(Message, kw_only=True, omit_defaults=False):
    lapses: Whole = 0
    near_misses: Whole = 0
    rewritten_tokens: Whole = 0


class Bucket(Message, kw_only=True):
    # One of SOURCES; the daemon drops a bucket with any other name.
    source: str
    carried_cost: Ratio
    pct: Ratio


class CostFigures(Message, kw_only=True):
    session_id: ConversationId
    generated_at: str | None = None
    started_at: str | None = None
    ended_at: str | None = None
    measured: Measured
    headline: Headline = field(default_factory=Headline)
    cache: CacheFigures = field(default_factory=CacheFigures)
    buckets: list[Bucket] = field(default_factory=list)
    schema: Literal["crux.cost.report.v1"] | None = None


class PostCost(Message, kw_only=True):
    report: CostFigures
    tenant_id: str | None = None


class StoredCost(CostFigures, kw_only=True):
    received_at: str
    receipt_id: str
    owner: str


class ListCosts(Message, kw_only=True):
    session_id: str | None = None
    limit: Count = 200
    offset: Whole = 0


class CostPage(Message, kw_only=True):
    sessions: list[StoredCost]
    total: int


class CostDeleted(Message, kw_only=True):
    deleted: bool
    session_id: str
    receipt_id: str


OBSERVE = Route("POST", "/v1/sessions/{session_id}/observations", Observe, CacheClock, status=201)
GET_CACHE_CLOCK = Route("GET", "/v1/sessions/{session_id}/cache", SessionId, CacheClock)
POST_COST = Route("POST", "/v1/cost/report", PostCost, StoredCost, status=201, max_body=MIB)
LIST_COSTS = Route("GET", "/v1/cost/report", ListCosts, CostPage)
DELETE_COST = Route("DELETE", "/v1/cost/report", SessionId, CostDeleted)
