"""Constraints: standing rules that an agent or a CI job checks an action against before taking it."""

from corecruxd.core.operations import Domain
from corecruxd.domains.constraints import checking, declaring, patterns
from corecruxd.domains.ledger import domain_parts

DOMAIN = Domain(
    **domain_parts(declaring.CONSTRAINTS),
    views=[patterns.Patterns],
    operations=[*declaring.operation, *checking.operation],
)
