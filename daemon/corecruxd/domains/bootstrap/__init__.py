"""Playbooks: facts under `__bootstrap__::` that teach an agent this product. The operator may change any of them."""

import functools
import tomllib
from collections.abc import Iterator
from importlib import resources
from typing import Annotated

from blake3 import blake3
from msgspec import Meta

from corecruxd.auth.caller import LOCAL_OPERATOR, READ
from corecruxd.core.call import Call, Transaction
from corecruxd.core.fold import Changes
from corecruxd.core.operations import Domain, Operations, Tool, ToolReply
from corecruxd.core.store import Store
from corecruxd.core.text import shorten
from corecruxd.domains.facts import lookup, table, writes
from corecruxd.domains.facts.policy import BOOTSTRAP
from corecruxd.journal.entry import Entry
from corecruxd.recall.columns import DELETED, SUPERSEDED
from corecruxd.recall.terms import fold_text, relevance_terms
from corecruxd.wire import DEFAULT_TENANT
from corecruxd.wire.base import Count, Message
from corecruxd.wire.problems import Problem

SEEDED = "bootstrap.seeded"
_SEED_SOURCE = "built-in playbook"
_TOPICS = {"patterns": "pattern", "docs": "doc", "errors": "resolution"}
_MOST_LINES = 100

operation = Operations()


class GetBootstrap(Message, kw_only=True):
    topic: Annotated[str | None, Meta(description="patterns, docs or errors")] = None
    query: str | None = None
    token_budget: Count = 2000


@functools.cache
def built_in() -> dict[tuple[str, str], str]:
    topics = tomllib.loads(resources.files(__name__).joinpath("playbooks.toml").read_text("utf-8"))
    return {
        (f"{BOOTSTRAP}{topic}:{key.lower().replace(' ', '-')}", key): text
        for topic, playbooks in topics.items()
        for key, text in playbooks.items()
    }


def _fold_seeded(changes: Changes, entry: Entry) -> None:
    changes.db.executemany("INSERT OR IGNORE INTO seeded_playbooks VALUES (?)", zip((entry.header.meta or {})["names"]))


def _seed(tx: Transaction) -> None:
    """Each playbook is offered once, so a deleted one stays deleted; one left untouched follows the release."""
    seeded = {name for (name,) in tx.db.execute("SELECT name FROM seeded_playbooks")}
    offered = []
    for (entity, key), text in built_in().items():
        name = blake3(entity.encode()).hexdigest(6)
        last = table.latest(tx.db, DEFAULT_TENANT, None, entity, key)
        outdated = last and last.current and last.source == _SEED_SOURCE and last.value != text
        if outdated or (last is None and name not in seeded):
            writes.store(tx, table.Body(entity=entity, key=key, value=text, tenant=DEFAULT_TENANT, source=_SEED_SOURCE))
        if name not in seeded:
            offered.append(name)
    if offered:
        tx.add(SEEDED, meta={"names": offered})


async def _on_start(store: Store) -> None:
    if store.settings.seed_bootstrap:
        await store.write(LOCAL_OPERATOR, _seed)


def _playbooks(call: Call, prefix: str) -> Iterator[str]:
    # Only the default tenant is seeded; the others read the built-in text wherever they have none of their own.
    unseeded = call.caller.tenant != DEFAULT_TENANT and call.settings.seed_bootstrap
    texts = {name: text for name, text in built_in().items() if unseeded and name[0].startswith(prefix)}
    stored = lookup.selection(call, without=DELETED | SUPERSEDED, prefix=prefix).rows().tolist()
    texts |= {(row.entity, row.key): row.value for row in lookup.fetch(call, stored)}
    return (f"[{entity}] {key} = {text}" for (entity, key), text in texts.items())


@operation(READ, tool=Tool("get_bootstrap", core=True))
def get_bootstrap(call: Call, request: GetBootstrap) -> ToolReply:
    """Playbooks for this memory: how to use it well, set it up, upgrade it, and get past its errors."""
    topic = (request.topic or "").lower()
    if topic and topic not in (*_TOPICS, *_TOPICS.values()) and not any(_playbooks(call, f"{BOOTSTRAP}{topic}:")):
        raise Problem(400, f"There is no topic {shorten(topic, 40)!r}. Use patterns, docs or errors.")
    lines = list(_playbooks(call, f"{BOOTSTRAP}{_TOPICS.get(topic, topic)}:" if topic else BOOTSTRAP))
    if terms := relevance_terms(lookup.checked_query(request.query)):

        def score(line: str) -> int:
            name, _, text = fold_text(line.lower()).partition(" = ")
            return sum(2 * any(form in name for form in forms) + any(form in text for form in forms) for forms in terms)

        lines = sorted(filter(score, lines), key=score, reverse=True)

    def reply(shown: list[str]) -> ToolReply:
        left_out = len(lines) - len(shown)
        ending = [f"({left_out} more: raise token_budget)"] if left_out else []
        return ToolReply("\n".join([*shown, *ending]) or "no playbooks found")

    shown: list[str] = []
    for line in lines[:_MOST_LINES]:
        if reply([*shown, line]).size() <= request.token_budget * 4:
            shown.append(line)
    return reply(shown)


DOMAIN = Domain(
    schema="CREATE TABLE seeded_playbooks (name TEXT PRIMARY KEY);",
    folds={SEEDED: _fold_seeded},
    on_start=_on_start,
    operations=operation,
)
