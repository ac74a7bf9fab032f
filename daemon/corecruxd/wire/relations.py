"""Typed relations between artifacts, which have integer ids, and walks over them."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from corecruxd.wire.base import Count, Message, Route, Unit

MOST_HOPS, MOST_NODES = 16, 5000

ArtifactId = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Direction = Literal["out", "in", "both"]
EdgeType = Literal[
    "supports",
    "contradicts",
    "supersedes",
    "duplicates",
    "elaborates",
    "derived_from",
    "cites",
    "about_same_entity",
    "calls",
    "imports",
    "defines",
    "depends_on",
]


class RelationKey(Message, kw_only=True):
    from_id: ArtifactId
    to_id: ArtifactId
    edge_type: EdgeType


class PutRelation(RelationKey, kw_only=True):
    confidence: Unit = 1.0


class Relation(RelationKey, kw_only=True):
    """One that was not stored but derived, as from a repository's code, has no times and no receipt."""

    tenant_id: str
    confidence_bp: int
    created_at_micros: int | None = None
    updated_at_micros: int | None = None
    receipt_id: str | None = None


class RelationDeleted(Message, kw_only=True):
    deleted: bool
    receipt_id: str


class Listing(Message, kw_only=True):
    edge_type: EdgeType | None = None
    cursor: str | None = None
    limit: Count = 500


class Outgoing(Listing, kw_only=True):
    from_id: ArtifactId


class Incoming(Listing, kw_only=True):
    to_id: ArtifactId


class Relations(Message, kw_only=True):
    edges: list[Relation]
    next_cursor: str | None


class Expand(Message, kw_only=True):
    seed_artifact_ids: Annotated[list[ArtifactId], Meta(min_length=1, max_length=1000)]
    edge_types: list[EdgeType] | None = None
    max_hops: Annotated[int, Meta(ge=0, le=MOST_HOPS)] = 2
    budget: Annotated[int, Meta(ge=1, le=MOST_NODES)] = 50
    min_confidence: Unit = 0.0
    direction: Direction = "both"
    include_state: bool = False


class EdgeUsed(Message, kw_only=True):
    from_id: int
    to_id: int
    edge_type: str
    confidence: float


class Artifact(Message, kw_only=True):
    artifact_id: int
    score: float
    hop_distance: int
    edge_types_used: list[str]
    edges: list[EdgeUsed]
    description: dict[str, Any] | None
    state: dict[str, str] | None = None


class Stats(Message, kw_only=True):
    nodes_visited: int
    hops_used: int
    budget_remaining: int
    edges_traversed: int
    truncated: bool


class Expansion(Message, kw_only=True):
    artifacts: list[Artifact]
    stats: Stats


class GraphExpansion(Message, kw_only=True):
    artifacts: list[Artifact]
    traversal_stats: Stats


PUT_RELATION = Route("POST", "/v1/relations", PutRelation, Relation, status=201)
DELETE_RELATION = Route("DELETE", "/v1/relations", RelationKey, RelationDeleted, delete_body=True)
OUTGOING = Route("GET", "/v1/relations", Outgoing, Relations)
INCOMING = Route("GET", "/v1/relations/incoming", Incoming, Relations)
EXPAND = Route("POST", "/v1/relations/expand", Expand, Expansion)
GRAPH_EXPAND = Route("POST", "/v1/query/graph-expand", Expand, GraphExpansion)
