"""Constraints: a tenant's standing rules, and checking an action against them."""

from typing import Annotated, Any, Literal

import msgspec

from corecruxd.wire.base import Message, Route

ConstraintType = Literal["boundary", "relationship", "policy", "context_flag", "shell_pattern"]
Severity = Literal["critical", "high", "medium", "low"]
Verdict = Literal["pass", "warn", "block"]


class Constraint(Message, kw_only=True):
    constraint_id: str
    constraint_type: ConstraintType
    severity: Severity
    assertion: str
    hash: str
    declared_by: str
    by_agent: bool
    declared_at: str
    receipt_id: str


class DeclareConstraint(Message, kw_only=True):
    constraint_type: ConstraintType
    assertion: Annotated[str, msgspec.Meta(max_length=1000)]
    severity: Severity = "medium"


class ListConstraints(Message, kw_only=True):
    constraint_type: ConstraintType | None = None


class Constraints(Message, kw_only=True):
    constraints: list[Constraint]
    count: int


class ConstraintId(Message, kw_only=True):
    constraint_id: str


class Retired(Message, kw_only=True):
    retired: Constraint
    receipt_id: str


class CheckConstraints(Message, kw_only=True):
    action_description: str | None = None
    tool_name: str | None = None
    tool_parameters: dict[str, Any] | None = None


class Finding(Message, kw_only=True):
    constraint_id: str
    constraint_type: ConstraintType
    severity: Severity
    assertion: str
    verdict: Verdict
    reason: str


class Checked(Message, kw_only=True):
    """`unchecked` are the patterns that could not be tried to the end; each makes the verdict at least warn."""

    verdict: Verdict
    total: int
    matches: list[Finding]
    unchecked: list[Finding]


DECLARE_CONSTRAINT = Route("POST", "/v1/constraints", DeclareConstraint, Constraint, status=201)
LIST_CONSTRAINTS = Route("GET", "/v1/constraints", ListConstraints, Constraints)
CHECK_CONSTRAINTS = Route("POST", "/v1/constraints/check", CheckConstraints, Checked)
RETIRE_CONSTRAINT = Route("DELETE", "/v1/constraints/{constraint_id}", ConstraintId, Retired)
