"""Runs: the checkpoints of a runbook or an agent. The daemon keeps each record without interpreting it."""

from typing import Annotated, Any

from msgspec import Meta

from corecruxd.wire.base import MAX_BULK_BODY_BYTES, Message, Route, Whole

MOST_STEPS = 20_000
MOST_PER_PAGE = 500
TAKEN_OVER = "RUN_TAKEN_OVER"
NO_RUN = "RUN_NOT_FOUND"

Short = Annotated[str, Meta(min_length=1, max_length=255)]
Runner = Annotated[Short | None, Meta(description="The id that last claimed the run, if any has")]
About = Annotated[dict[str, Any], Meta(description="Status, times, usage and the like")]
Data = Annotated[str, Meta(description="Inputs and outputs as JSON text, which may be large and nest to any depth")]
Limit = Annotated[int, Meta(ge=1, le=MOST_PER_PAGE)]


class RunId(Message):
    run_id: Short


class SaveRun(Message, kw_only=True):
    run_id: Short
    about: About
    data: Data = ""
    runner: Runner = None


class ClaimRun(Message, kw_only=True):
    run_id: Short
    runner: Short
    host: Short | None = None


class SaveStep(Message, kw_only=True):
    run_id: Short
    path: str
    about: About
    data: Data = ""
    runner: Runner = None


class DropSteps(Message, kw_only=True):
    run_id: Short
    paths: list[str]
    runner: Runner = None


class Saved(Message):
    # None if there was nothing to drop.
    receipt_id: str | None


class StoredRun(Message, kw_only=True):
    run_id: str
    about: dict[str, Any]
    updated_at: str
    receipt_id: str
    data: str = ""
    runner: str | None = None
    host: str | None = None


class StoredStep(Message, kw_only=True):
    path: str
    about: dict[str, Any]
    receipt_id: str
    data: str = ""


class ListRuns(Message, kw_only=True):
    prefix: Annotated[str, Meta(description="Only ids that begin so")] = ""
    cursor: str | None = None
    limit: Limit = 50


class RunPage(Message, kw_only=True):
    """Newest first, without their `data`."""

    runs: list[StoredRun]
    total: int
    next_cursor: str | None


class ListSteps(Message, kw_only=True):
    run_id: Short
    after: Annotated[Whole, Meta(description="The last page's `next_after`")] = 0
    limit: Limit = MOST_PER_PAGE


class StepPage(Message, kw_only=True):
    """In the order in which they were first saved. A page of large steps has fewer than `limit`."""

    steps: list[StoredStep]
    next_after: int | None


LIST_RUNS = Route("GET", "/v1/runs", ListRuns, RunPage)
GET_RUN = Route("GET", "/v1/runs/{run_id}", RunId, StoredRun)
SAVE_RUN = Route("PUT", "/v1/runs/{run_id}", SaveRun, Saved, max_body=MAX_BULK_BODY_BYTES)
DELETE_RUN = Route("DELETE", "/v1/runs/{run_id}", RunId, Saved)
CLAIM_RUN = Route("POST", "/v1/runs/{run_id}/claim", ClaimRun, Saved)
LIST_STEPS = Route("GET", "/v1/runs/{run_id}/steps", ListSteps, StepPage)
SAVE_STEP = Route("PUT", "/v1/runs/{run_id}/steps", SaveStep, Saved, max_body=MAX_BULK_BODY_BYTES)
DROP_STEPS = Route("POST", "/v1/runs/{run_id}/steps/drop", DropSteps, Saved)
