"""Registered repositories, their code graph, and call chains."""

from typing import Annotated, Literal

import msgspec

from corecruxd.wire.base import Count, Empty, Message, Route, Whole

LANGUAGES = ("python", "rust", "typescript", "vue")
Relation = Literal["callers", "callees", "imports", "importers", "defines", "defined_in", "depends_on", "dependents"]
Limit = Annotated[int, msgspec.Meta(ge=1, le=1000)]


class Node(Message):
    """`kind` is file, module, class, type, function, method, route, manifest or package. A package has no file."""

    id: int
    kind: str
    name: str
    qualified: str
    file: str | None
    line: int | None


class Edge(msgspec.Struct, array_like=True):
    """A call that was not resolved has no target; `note` says why."""

    kind: str
    source: int
    target: int | None
    line: int
    name: str | None = None
    note: str | None = None


class FileGraph(Message):
    """What one file defines, and the edges that start in it."""

    path: str
    nodes: list[Node] = msgspec.field(default_factory=list)
    edges: list[Edge] = msgspec.field(default_factory=list)
    problem: str | None = None


class Repo(Message):
    repo_id: str
    tenant_id: str
    root_path: str | None
    clone_url: str | None
    languages: list[str]
    enabled: bool
    added_at_unix_ms: int
    last_scan_id: str | None


class RepoStatus(Repo, kw_only=True):
    files: int
    nodes: int
    edges: int
    unresolved: int
    scanning: bool
    scan_error: str | None


class RegisterRepo(Message):
    root_path: str | None = None
    clone_url: str | None = None
    repo_id: str | None = None
    languages: list[str] = msgspec.field(default_factory=list)


class RepoId(Message):
    repo_id: str


class Scanned(Message):
    """The last scan's figures, once `repo.scanning` is false. `problems` holds the first 100, by path."""

    repo: RepoStatus
    job_id: str | None
    note: str
    written: int
    removed: int
    problems: dict[str, str]


class Repos(Message):
    repos: list[RepoStatus]


class RepoRemoved(Message):
    repo_id: str
    files: int
    receipt_id: str


class FindNodes(Message):
    """`name` is a name, the end of a qualified name, a path, `path:name` or a route; `q` is any part of one."""

    repo_id: str
    name: str | None = None
    q: str | None = None
    kind: str | None = None
    limit: Limit = 100
    offset: Whole = 0


class NodePage(Message):
    nodes: list[Node]
    next_offset: int | None


class ListLinks(Message):
    repo_id: str
    node_id: Count
    relation: Relation = "callees"
    limit: Limit = 100
    offset: Whole = 0


class Link(Message):
    """`file` and `line` are where the edge is written. Without a `node`, `note` says why."""

    name: str
    node: Node | None
    file: str
    line: int
    note: str | None = None


class LinkPage(Message):
    node: Node
    links: list[Link]
    next_offset: int | None


class Step(Message):
    name: str
    qualified: str
    file: str
    line: int
    depth: int
    kind: Literal["call", "termination"]
    note: str | None = None


class Chain(Message):
    schema: str
    repo: str
    root: str
    commit_sha: str
    steps: list[Step]
    terminations: list[Step]


REGISTER_REPO = Route("POST", "/v1/repos", RegisterRepo, Scanned)
LIST_REPOS = Route("GET", "/v1/repos", Empty, Repos)
GET_REPO = Route("GET", "/v1/repos/{repo_id}", RepoId, Scanned)
REMOVE_REPO = Route("DELETE", "/v1/repos/{repo_id}", RepoId, RepoRemoved)
SCAN_REPO = Route("POST", "/v1/repos/{repo_id}/scan", RepoId, Scanned)
FIND_NODES = Route("GET", "/v1/repos/{repo_id}/nodes", FindNodes, NodePage)
LIST_LINKS = Route("GET", "/v1/repos/{repo_id}/links", ListLinks, LinkPage)
