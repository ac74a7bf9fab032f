"""Running an admin action to its end."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Protocol

from corecruxctl.output import progress
from corecruxd.wire.actions import GET_ACTION, SUBMIT_ACTION, Action, ActionId, SubmitAction
from corecruxd.wire.base import RequestT, ResultT, Route


class Calls(Protocol):
    """A daemon's client, or a stopped store opened in this process."""

    def call(self, route: Route[RequestT, ResultT], request: RequestT) -> ResultT: ...

    def pause(self, seconds: float) -> None: ...


def run(target: Calls, request: SubmitAction, show: Callable[[str], None] | None = None) -> Action:
    """The action once it has succeeded or failed. On a daemon it goes on even if this command is interrupted."""
    action, seconds = target.call(SUBMIT_ACTION, request).action, 0.02
    with nullcontext(show) if show else progress() as report:
        while action.status in ("submitted", "running"):
            report(action.progress or "Working")
            target.pause(seconds)
            action, seconds = target.call(GET_ACTION, ActionId(action.action_id)), min(seconds * 1.5, 0.5)
    return action
