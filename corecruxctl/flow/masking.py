"""Redacting what a run prints, as its stored trace is."""

from typing import Any

from msgspec.structs import replace

from corecruxctl.flow.engine import SCOPE
from corecruxctl.flow.secrecy import Redactor
from corecruxctl.flow.trace import Trace


def masked(value: Any) -> Any:
    """Without secrets, among them those that the current run has met so far."""
    scope = SCOPE.get(None)
    return (_knowing(scope.run.trace) if scope else Redactor()).clean(value)


def masked_trace(trace: Trace[Any]) -> Trace[Any]:
    redactor, key = _knowing(trace), bytes(32)
    steps = [replace(redactor.step(step, key), sealed=None) for step in trace.steps]
    return replace(redactor.header(trace, key), steps=steps, sealed=None)


def _knowing(trace: Trace[Any]) -> Redactor:
    redactor = Redactor()
    redactor.clean(trace.input)
    for step in list(trace.steps):
        redactor.clean(step.output, step.name)
    return redactor
