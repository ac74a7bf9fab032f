"""The features lens: reports over `capability` entities."""

from typing import Annotated, Any, Literal

import msgspec

from corecruxd.wire.base import Count, Empty, Message, Route

AuditStatus = Literal["audited", "gap", "waived", "blocked"]
SuggestionKind = Literal["fix_gap", "add_tests", "audit", "missing_dependency", "weakest_promise"]


class SearchFiles(Message, kw_only=True):
    path: Annotated[str, msgspec.Meta(min_length=1, max_length=4096)]


class Capability(Message, kw_only=True):
    id: str
    name: str
    system: str
    files: list[str]


class Capabilities(Message, kw_only=True):
    """`files` are those that matched. `count` is of all the matches, even if fewer are listed."""

    capabilities: list[Capability]
    count: int


class SystemCoverage(Message, kw_only=True):
    system: str
    capabilities: int
    tested: int
    audited: int
    shipped: int


class Coverage(Message, kw_only=True):
    total_capabilities: int
    total_tested: int
    total_audited: int
    total_shipped: int
    maturity: dict[str, int]
    systems: list[SystemCoverage]


class CoverageReport(Message, kw_only=True):
    report: Coverage


class Audit(Message, kw_only=True):
    id: str
    status: AuditStatus
    auditor: Annotated[str, msgspec.Meta(max_length=300)] | None = None
    notes: Annotated[str, msgspec.Meta(max_length=8000)] | None = None


class Audited(Message, kw_only=True):
    capability: dict[str, Any]
    version: int
    receipt_id: str


class SuggestNext(Message, kw_only=True):
    limit: Count = 5


class Suggestion(Message, kw_only=True):
    kind: SuggestionKind
    rationale: str
    capability_id: str | None = None
    promise: str | None = None


class Suggestions(Message, kw_only=True):
    suggestions: list[Suggestion]
    count: int


SEARCH_FILES = Route("GET", "/v1/features/capabilities", SearchFiles, Capabilities)
COVERAGE = Route("GET", "/v1/features/coverage", Empty, CoverageReport)
AUDIT = Route("POST", "/v1/features/capabilities/{id}/audit", Audit, Audited, spanning="id")
SUGGEST_NEXT = Route("GET", "/v1/features/suggestions", SuggestNext, Suggestions)
