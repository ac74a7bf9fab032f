"""The substrate: versioned entities of any kind, labelled edges between them, and the kinds' schemas."""

from typing import Annotated, Any

from msgspec import Meta, field

from corecruxd.wire.base import Count, Empty, Message, Route, Whole

IfVersion = Annotated[Whole | None, Meta(description="Write only over this version; 0 if new")]


class Version(Message, kw_only=True):
    created_at: str
    updated_at: str
    version: int
    deleted: bool
    actor: str | None
    receipt_id: str


class Entity(Version, kw_only=True):
    kind: str
    id: str
    payload: Any


class EntityKey(Message, kw_only=True):
    kind: str
    id: str


class PutEntity(EntityKey, kw_only=True):
    payload: dict[str, Any]
    if_version: IfVersion = None


class GetEntity(EntityKey, kw_only=True):
    include_deleted: bool = False


class DeleteEntity(EntityKey, kw_only=True):
    if_version: IfVersion = None


class EntityHistory(EntityKey, kw_only=True):
    cursor: str | None = None
    limit: Count = 100


class ListEntities(Message, kw_only=True):
    kind: str | None = None
    limit: Count = 100
    include_deleted: bool = False
    cursor: str | None = None


class OneEntity(Message):
    entity: Entity | None


class Page(Message, kw_only=True):
    count: int
    next_cursor: str | None


class Entities(Page, kw_only=True):
    entities: list[Entity]


class EntityVersions(Page, kw_only=True):
    versions: list[Entity]


class Edge(Version, kw_only=True):
    edge_id: str
    from_kind: str
    from_id: str
    edge_kind: str
    to_kind: str
    to_id: str
    payload: Any


class EdgeKey(Message, kw_only=True):
    from_kind: str
    from_id: str
    edge_kind: str
    to_kind: str
    to_id: str


class PutEdge(EdgeKey, kw_only=True):
    payload: dict[str, Any] | None = None
    if_version: IfVersion = None


class GetEdge(EdgeKey, kw_only=True):
    include_deleted: bool = False


class DeleteEdge(EdgeKey, kw_only=True):
    if_version: IfVersion = None


class EdgeHistory(EdgeKey, kw_only=True):
    cursor: str | None = None
    limit: Count = 100


class ListEdges(Message, kw_only=True):
    from_kind: str | None = None
    from_id: str | None = None
    edge_kind: str | None = None
    to_kind: str | None = None
    to_id: str | None = None
    limit: Count = 100
    include_deleted: bool = False
    cursor: str | None = None


class OneEdge(Message):
    edge: Edge | None


class Edges(Page, kw_only=True):
    edges: list[Edge]


class EdgeVersions(Page, kw_only=True):
    versions: list[Edge]


class KindSummary(Message, kw_only=True):
    """An empty list of edge kinds allows any."""

    kind: str
    description: str
    allowed_outgoing_edges: list[str]
    allowed_incoming_edges: list[str]
    built_in: bool


class Kind(KindSummary, kw_only=True):
    json_schema: dict[str, Any]
    version: int
    deleted: bool = False
    created_at: str | None = None
    updated_at: str | None = None
    actor: str | None = None
    receipt_id: str | None = None


class KindName(Message, kw_only=True):
    kind: str


class PutKind(KindName, kw_only=True):
    json_schema: dict[str, Any]
    description: str = ""
    allowed_outgoing_edges: list[str] = field(default_factory=list)
    allowed_incoming_edges: list[str] = field(default_factory=list)
    if_version: IfVersion = None


class KindHistory(KindName, kw_only=True):
    cursor: str | None = None
    limit: Count = 100


class OneKind(Message):
    registration: Kind | None


class Kinds(Message, kw_only=True):
    kinds: list[KindSummary]
    count: int


class KindVersions(Page, kw_only=True):
    versions: list[Kind]


LIST_ENTITIES = Route("GET", "/v1/entities", ListEntities, Entities)
PUT_ENTITY = Route("PUT", "/v1/entities/{kind}/{id}", PutEntity, OneEntity, spanning="id")
GET_ENTITY = Route("GET", "/v1/entities/{kind}/{id}", GetEntity, OneEntity, spanning="id")
DELETE_ENTITY = Route("DELETE", "/v1/entities/{kind}/{id}", DeleteEntity, OneEntity, spanning="id")
ENTITY_HISTORY = Route("GET", "/v1/entities/{kind}/{id}/history", EntityHistory, EntityVersions, spanning="id")
LIST_EDGES = Route("GET", "/v1/edges", ListEdges, Edges)
PUT_EDGE = Route("PUT", "/v1/edges", PutEdge, OneEdge)
DELETE_EDGE = Route("DELETE", "/v1/edges", DeleteEdge, OneEdge, delete_body=True)
EDGE_HISTORY = Route("GET", "/v1/edges/history", EdgeHistory, EdgeVersions)
LIST_KINDS = Route("GET", "/v1/kinds", Empty, Kinds)
PUT_KIND = Route("PUT", "/v1/kinds/{kind}", PutKind, OneKind)
GET_KIND = Route("GET", "/v1/kinds/{kind}", KindName, OneKind)
DELETE_KIND = Route("DELETE", "/v1/kinds/{kind}", KindName, OneKind)
KIND_HISTORY = Route("GET", "/v1/kinds/{kind}/history", KindHistory, KindVersions)
