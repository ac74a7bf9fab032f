"""Long jobs that an admin submits and then polls."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from corecruxd.wire.base import Message, Route


class SubmitAction(Message, kw_only=True, rename="camel"):
    action_type: str
    action_id: Annotated[str | None, Meta(description="Submitting the same id again runs nothing twice")] = None
    actor: str | None = None
    reason: str | None = None
    params: dict[str, Any] | None = None


class ActionId(Message):
    action_id: str


class Action(Message, kw_only=True, rename="camel"):
    action_id: str
    action_type: str
    status: Literal["submitted", "running", "succeeded", "failed"]
    submitted_at_unix_ms: int
    started_at_unix_ms: int | None = None
    finished_at_unix_ms: int | None = None
    actor: str | None = None
    reason: str | None = None
    params: dict[str, Any] | None = None
    # What a running action is doing, in words.
    progress: str | None = None
    result: dict[str, Any] | None = None
    error: str | None = None


class Accepted(Message):
    accepted: bool
    action: Action


SUBMIT_ACTION = Route("POST", "/v1/admin/actions", SubmitAction, Accepted, status=202)
GET_ACTION = Route("GET", "/v1/admin/actions/{action_id}", ActionId, Action)
