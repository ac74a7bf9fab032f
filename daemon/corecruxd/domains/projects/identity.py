"""Which project a checkout is: its remote, else its first commit, else its path. Its name only labels it.

What is known of `project:shop` is kept as facts on `__project__::project:shop`, one key for each mark, so it is
backed up and erased like any other fact.
"""

import re
from typing import NamedTuple

from blake3 import blake3

from corecruxd.core.call import Call, Transaction
from corecruxd.core.text import check_name, prefix_range
from corecruxd.domains.facts import policy, table, writes
from corecruxd.recall.columns import DELETED, SUPERSEDED
from corecruxd.wire.projects import Checkout

ENTITY_PREFIX = "project:"
REGISTRY_PREFIX = policy.PROJECT_REGISTRY
_STRONGEST_FIRST = ("remote", "commit", "path")
_CURRENT = f"tenant = ? AND NOT state & {DELETED | SUPERSEDED}"


class Identity(NamedTuple):
    entity: str
    unrecorded: list[str]


def identify(call: Call, request: Checkout) -> Identity:
    given = {"remote": request.remote and request.remote.lower(), "commit": request.first_commit, "path": request.path}
    check_name(request.path, "path")
    marks = {kind: f"{kind}:{value}" for kind in _STRONGEST_FIRST if (value := given[kind])}
    for kind, mark in marks.items():
        check_name(mark, kind)
    entity = _known_project(call, marks)
    if entity is None:
        return Identity(_unused_name(call, request.name, next(iter(marks.values()))), list(marks.values()))
    recorded = _marks_of(call, entity)
    # A path is only worth recording while the project has nothing better, and would otherwise grow with every clone.
    useful = [mark for kind, mark in marks.items() if kind != "path" or len(marks) == 1]
    return Identity(entity, [mark for mark in useful if mark not in recorded])


def record(tx: Transaction, request: Checkout) -> str:
    entity, unrecorded = identify(tx, request)
    for mark in unrecorded:
        writes.store(tx, table.Body(entity=REGISTRY_PREFIX + entity, key=mark, value=entity, tenant=tx.caller.tenant))
    return entity


def _known_project(call: Call, marks: dict[str, str]) -> str | None:
    """A weaker mark carries a project over only if the project has nothing stronger that says otherwise.

    So a repository that gains a remote keeps its memory, while a fork, or a new repository in an old folder, does not.
    """
    for kind, mark in marks.items():
        stronger = _STRONGEST_FIRST[: _STRONGEST_FIRST.index(kind)]
        condition = f"key = ? AND +entity BETWEEN ? AND ? AND {_CURRENT} ORDER BY row"
        candidates = [
            row.value
            for row in table.select(call.db, condition, mark, *prefix_range(REGISTRY_PREFIX), call.caller.tenant)
        ]
        for entity in candidates:
            if not any(known.partition(":")[0] in stronger for known in _marks_of(call, entity)):
                return entity
        if candidates and kind == "commit" and "remote" not in marks:
            # A copy without a remote, of a repository that has one.
            return candidates[0]
    return None


def _marks_of(call: Call, entity: str) -> set[str]:
    return {
        row.key
        for row in table.select(call.db, f"entity = ? AND {_CURRENT}", REGISTRY_PREFIX + entity, call.caller.tenant)
    }


def _unused_name(call: Call, name: str, mark: str) -> str:
    plain = ENTITY_PREFIX + (re.sub(r"[^\w.-]+", "-", name).strip("-")[:60] or "unnamed")
    digest = blake3(mark.encode()).hexdigest()
    names = (plain, *(f"{plain}-{digest[:length]}" for length in range(6, 65)))
    return next(entity for entity in names if not _marks_of(call, entity))
