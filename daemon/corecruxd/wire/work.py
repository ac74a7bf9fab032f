"""Work items, their comments, and the gates that wait for a person."""

from typing import Annotated, Literal

import msgspec

from corecruxd.wire.auth import ApproverSource
from corecruxd.wire.base import Count, Message, Route

State = Literal["planned", "in_progress", "blocked", "complete", "deployed", "archive"]
# Which moves wait for a person: none, those into or out of a finished state, or all.
Gating = Literal["none", "finish", "all"]
GateStatus = Literal["pending", "approved", "rejected", "stale"]

FINISHED: tuple[State, ...] = ("complete", "deployed", "archive")

Line = Annotated[str, msgspec.Meta(max_length=300)]
Note = Annotated[str, msgspec.Meta(max_length=2000)]
Text = Annotated[str, msgspec.Meta(max_length=8000)]


class WorkSummary(Message, kw_only=True):
    id: str
    title: str
    state: State
    project_id: str | None = None
    assignee_passport: str | None = None
    gate: Gating = "none"
    pending_action_id: str | None = None


class Work(WorkSummary, kw_only=True):
    version: int
    created_by: str
    created_at: str
    updated_at: str
    receipt_id: str
    body: str = ""


class Comment(Message, kw_only=True):
    comment_id: str
    work_id: str
    author: str
    body: str
    created_at: str
    receipt_id: str


class Transition(Message, kw_only=True):
    from_state: State
    to_state: State
    by: str
    at: str
    receipt_id: str
    reason: str | None = None
    action_id: str | None = None


class Gate(Message, kw_only=True):
    action_id: str
    work_id: str
    title: str
    from_state: State
    to_state: State
    status: GateStatus
    requested_by: str
    requested_at: str
    receipt_id: str
    reason: str | None = None
    approver_passport: str | None = None
    approver_source: ApproverSource | None = None
    decided_at: str | None = None
    decision_reason: str | None = None


class WorkDetail(Work, kw_only=True):
    """The newest 100 of each list, oldest first."""

    comments: list[Comment]
    comment_count: int
    transitions: list[Transition]
    gates: list[Gate]


class CreateWork(Message, kw_only=True):
    title: Line
    project_id: Line | None = None
    body: Text = ""
    state: State = "planned"
    assignee_passport: Line | None = None
    gate: Gating = "none"


class WorkId(Message, kw_only=True):
    work_id: str


class ListWork(Message, kw_only=True):
    project_id: str | None = None
    state: State | None = None
    assignee_passport: str | None = None
    limit: Count = 50
    cursor: str | None = None


class FindWork(ListWork, kw_only=True):
    work_id: str | None = None


class WorkList(Message, kw_only=True):
    work: list[WorkSummary]
    count: int
    total: int
    next_cursor: str | None = None


class EditWork(WorkId, kw_only=True):
    """What is left out stays; an empty project or assignee clears it."""

    title: Line | None = None
    body: Text | None = None
    project_id: Line | None = None
    assignee_passport: Line | None = None
    gate: Gating | None = None
    # Only so that it is refused rather than ignored: a move has its own route.
    state: State | None = None
    if_version: Count | None = None


class MoveWork(WorkId, kw_only=True):
    state: State
    reason: Note | None = None
    if_version: Count | None = None


class Moved(Message, kw_only=True):
    applied: bool
    work: Work
    gate: Gate | None = None


class AddComment(WorkId, kw_only=True):
    body: Text


class CommentId(WorkId, kw_only=True):
    comment_id: str


class Deleted(Message, kw_only=True):
    deleted: str
    receipt_id: str


class ListGates(Message, kw_only=True):
    project_id: str | None = None
    limit: Count = 200


class Gates(Message, kw_only=True):
    pending: list[Gate]
    count: int
    total: int


class DecideGate(Message, kw_only=True):
    action_id: str
    reason: Note | None = None


class Decided(Moved, kw_only=True):
    approver_passport: str
    approver_source: ApproverSource
    receipt_id: str


CREATE_WORK = Route("POST", "/v1/work", CreateWork, Work, status=201)
LIST_WORK = Route("GET", "/v1/work", ListWork, WorkList)
GET_WORK = Route("GET", "/v1/work/{work_id}", WorkId, WorkDetail)
EDIT_WORK = Route("PATCH", "/v1/work/{work_id}", EditWork, Work)
DELETE_WORK = Route("DELETE", "/v1/work/{work_id}", WorkId, Deleted)
MOVE_WORK = Route("POST", "/v1/work/{work_id}/state", MoveWork, Moved)
ADD_COMMENT = Route("POST", "/v1/work/{work_id}/comments", AddComment, Comment, status=201)
DELETE_COMMENT = Route("DELETE", "/v1/work/{work_id}/comments/{comment_id}", CommentId, Deleted)
LIST_GATES = Route("GET", "/v1/work/gate/pending", ListGates, Gates)
APPROVE_GATE = Route("POST", "/v1/work/gate/{action_id}/approve", DecideGate, Decided)
REJECT_GATE = Route("POST", "/v1/work/gate/{action_id}/reject", DecideGate, Decided)
