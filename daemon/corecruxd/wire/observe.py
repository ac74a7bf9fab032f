"""What the daemon tells of itself: playbooks, errors, health, and what its tools cost."""

from typing import Annotated, Literal

from msgspec import Meta

from corecruxd.wire.base import Count, Empty, Message, Route

State = Literal["ok", "failing"]


class Note(Message, kw_only=True):
    """The fields that clients expect of a fact, for something that need not be a stored one."""

    fact_id: str
    entity: str
    key: str
    value: str
    confidence: float
    stored_at: str
    tokens: int
    deleted: bool


class Pull(Message, kw_only=True):
    query: str | None = None
    topic: str | None = None
    top_k: Count = 10
    token_budget: Count | None = None


class Pulled(Message, kw_only=True):
    facts: list[Note]
    total_tokens: int
    total_candidates: int
    source: str


class BootstrapStatus(Message, kw_only=True):
    seeded: bool
    fact_count: int
    categories: dict[str, int]
    last_seed_at: str | None


class Observation(Note, kw_only=True):
    """A change of health, which has `state`, or the failures of one kind. `stored_at` is the time of the last."""

    source: Annotated[str, Meta(description="The component, route, tool or module")]
    state: State | None = None
    status: int | None = None
    count: int | None = None
    first_at: str | None = None
    request_id: str | None = None


class Observe(Message, kw_only=True):
    query: str | None = None
    top_k: Count = 50
    token_budget: Count | None = None
    since: str | None = None


class Observations(Message, kw_only=True):
    facts: list[Observation]
    total_tokens: int
    total_candidates: int


class Health(Message):
    health: list[Observation]


class TokenUsage(Message, kw_only=True):
    passport: str
    used: int
    tokens_in: int
    tokens_out: int
    declared_budget_in: int
    calls: int
    estimator: str
    since: str
    limit: int | None = None
    pct: float | None = None


class TokenUsages(Message):
    callers: list[TokenUsage]


class Arm(Message, kw_only=True):
    calls: int
    tokens: int
    mean_tokens: float | None


class Holdout(Message, kw_only=True):
    """The saving is the unshaped arm's mean less the budgeted arm's; negative if budgets cost tokens."""

    share: float
    estimator: str
    since: str
    budgeted: Arm
    unshaped: Arm
    net_saving_per_call: float | None
    net_saving_pct: float | None
    standard_error: float | None


PULL = Route("POST", "/v1/bootstrap/pull", Pull, Pulled)
BOOTSTRAP_STATUS = Route("GET", "/v1/bootstrap/status", Empty, BootstrapStatus)
OPS_FACTS = Route("GET", "/v1/ops/facts", Observe, Observations)
OPS_ERRORS = Route("GET", "/v1/ops/errors", Observe, Observations)
OPS_HEALTH = Route("GET", "/v1/ops/health", Empty, Health)
OPS_TOKENS = Route("GET", "/v1/ops/tokens", Empty, TokenUsages)
OPS_HOLDOUT = Route("GET", "/v1/ops/holdout", Empty, Holdout)
