"""Coordination: live sessions, what they say they work on, and advisory leases."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from corecruxd.wire.base import Count, Message, Route

LONGEST_SECONDS = 86400
MOST_PATHS = 32

Mode = Literal["modify", "deploy"]


class PlanHints(Message):
    max_capabilities: Count | None = None


class PlanRequest(Message, kw_only=True):
    intent: str | None = None
    project_id: str | None = None
    hints: PlanHints | None = None


class Plan(Message, kw_only=True):
    """`receipt` and `session_ttl_s` are null if the session was not put on the board."""

    plan_id: str
    session_id: str
    session_id_hex: str
    passport: dict[str, Any]
    channels: dict[str, int]
    capability_graph: list[dict[str, Any]]
    receipt: str | None
    session_ttl_s: int | None
    budget: dict[str, int]
    minted_at: str


class Focus(Message, kw_only=True):
    execplan_slug: str | None = None
    milestone: str | None = None
    deploy_target: str | None = None
    paths: Annotated[list[str], Meta(max_length=MOST_PATHS)] = field(default_factory=list)
    note: str | None = None


class Announce(Focus, kw_only=True):
    session_id: Annotated[str, Meta(description="From cuecrux_session")]
    project_id: str
    by_passport: str | None = None
    ttl_seconds: Annotated[int, Meta(ge=0, le=LONGEST_SECONDS, description="0 clears")] = 14400


class Intent(Focus, kw_only=True):
    session_id_hex: str
    passport_id: str
    project_id: str
    announced_at_unix_ms: int
    expires_at_unix_ms: int
    receipt_id: str


class Overlap(Message, kw_only=True):
    """Someone else's claim on what the caller asked about."""

    kind: Literal["lease", "intent", "execplan", "deploy_target"]
    passport_id: str
    yours: str
    theirs: str
    expires_at_unix_ms: int
    session_id_hex: str | None = None
    punchcard_id: str | None = None
    note: str | None = None
    same_passport: Annotated[bool, Meta(description="It is under the caller's own identity")] = False


class Announced(Message, kw_only=True):
    intent: Intent | None
    cleared: bool
    live_peer_intents: list[Intent]
    overlaps: list[Overlap]
    receipt_id: str


class Punchcard(Message, kw_only=True):
    id: str
    resource: str
    mode: Mode
    holder_passport: str
    tenant_id: str
    status: Literal["held", "released"]
    acquired_at_unix_ms: int
    expires_at_unix_ms: int
    receipt_acquire: str
    reason: str | None = None
    project_id: str | None = None
    session_id_hex: str | None = None
    receipt_release: str | None = None


class PunchIn(Message, kw_only=True):
    resource: Annotated[str, Meta(description="tree://<dir> or file://<path>")]
    mode: Mode = "modify"
    reason: str | None = None
    ttl_secs: Annotated[int, Meta(ge=1, le=LONGEST_SECONDS)] = 1800
    session_id: str | None = None
    project_id: str | None = None
    holder_passport: str | None = None


class PunchedIn(Punchcard, kw_only=True):
    renewed: bool
    overlaps: list[Overlap]


class PunchOut(Message, kw_only=True):
    id: str | None = None
    resource: str | None = None
    session_id: str | None = None
    holder_passport: str | None = None


class InProject(Message, kw_only=True):
    project_id: str | None = None
    session_id: str | None = None


class Punchcards(Message, kw_only=True):
    punchcards: list[Punchcard]
    total: int


class CheckPunchcard(InProject, kw_only=True):
    resource: str
    include_own: Annotated[bool, Meta(description="Also those under the caller's identity, in any project")] = False


class Checked(Message, kw_only=True):
    resource: str
    held_by_other: bool
    overlaps: list[Overlap]


class LiveSession(Message, kw_only=True):
    session_id_hex: str
    passport_id: str
    tenant_id: str
    project_id: str | None
    last_seen_at_unix_ms: int
    intent: Intent | None
    leases: list[Punchcard]


class Board(Message, kw_only=True):
    now_unix_ms: int
    presence_ttl_secs: int
    active_sessions: list[LiveSession]
    other_leases: Annotated[list[Punchcard], Meta(description="Those of no session listed")]
    work_in_flight: list[Any]
    omitted: Annotated[int, Meta(description="Sessions and leases past the limit of one reply")] = 0


OPEN_SESSION = Route("POST", "/session", PlanRequest, Plan)
ANNOUNCE = Route("POST", "/v1/coord/announce", Announce, Announced)
GET_BOARD = Route("GET", "/v1/coord/status", InProject, Board)
PUNCH_IN = Route("POST", "/v1/punchcards", PunchIn, PunchedIn, status=201)
PUNCH_OUT = Route("POST", "/v1/punchcards/release", PunchOut, Punchcard)
LIST_PUNCHCARDS = Route("GET", "/v1/punchcards", InProject, Punchcards)
CHECK_PUNCHCARD = Route("GET", "/v1/punchcards/check", CheckPunchcard, Checked)
