"""Projects: which entity a checkout stores under, and what an agent is told when it starts there."""

from typing import Annotated

from msgspec import Meta

from corecruxd.wire.base import Message, Route

DEFAULT_BRIEF_BUDGET = 800


class BriefRequest(Message, kw_only=True):
    name: Annotated[str, Meta(description="The repository's or folder's name; only suggests the entity name")]
    path: Annotated[str, Meta(description="host:path of the main work tree or folder")]
    remote: Annotated[str | None, Meta(description="Canonical host/owner/repo, without credentials")] = None
    first_commit: str | None = None
    token_budget: Annotated[int, Meta(ge=100, le=2400)] = DEFAULT_BRIEF_BUDGET
    recover_session: Annotated[str | None, Meta(description="A session whose recovery record to include")] = None
    dry_run: Annotated[bool, Meta(description="Do not record a project that is new")] = False


class Brief(Message, kw_only=True):
    entity: str
    text: str
    tokens: int
    shown: int
    omitted: int


PROJECT_BRIEF = Route("POST", "/v1/projects/brief", BriefRequest, Brief)
