"""The entity that SessionStart gives a project's folder."""

from pathlib import Path

from corecruxctl.client.http import Client
from corecruxd.wire.facts import LIST_FACTS, ListQuery
from corecruxd.wire.projects import PROJECT_BRIEF, BriefRequest
from cruxhook.project import identify


def entity_of(client: Client, folder: Path, tenant: str | None, notes: list[str], *, dry_run: bool) -> str:
    marks = identify(str(folder.resolve()), notes)
    request = BriefRequest(
        name=marks["name"], path=marks["path"], remote=marks.get("remote"), first_commit=marks.get("first_commit")
    )
    if not dry_run:
        return client.call(PROJECT_BRIEF, request, tenant=tenant).entity
    # Asking for a brief registers the project, so a dry run only looks in the register.
    strongest = f"commit:{request.first_commit}" if request.first_commit else f"path:{request.path}"
    mark = f"remote:{request.remote.lower()}" if request.remote else strongest
    query = ListQuery(
        entity_prefix="__project__::", key=mark, include_reserved=True, include_private=True, include_superseded=False
    )
    if known := client.call(LIST_FACTS, query, tenant=tenant).facts:
        return known[0].value
    notes.append("The daemon does not know this project yet, so the real import may name its entity differently.")
    return f"project:{request.name}"
