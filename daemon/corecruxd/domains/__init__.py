"""Every domain of the product. Adding one means writing its module and naming it here."""

from corecruxd.core.operations import model_of
from corecruxd.domains import (
    access,
    actions,
    backup,
    bootstrap,
    codehealth,
    documents,
    erasure,
    facts,
    infra,
    integrity,
    meaning,
    overview,
    projects,
    relations,
    repos,
    sessions,
    status,
    substrate,
    sync,
    transfer,
    usage,
)

DOMAINS = (
    facts.DOMAIN,
    sessions.DOMAIN,
    projects.DOMAIN,
    bootstrap.DOMAIN,
    status.DOMAIN,
    access.DOMAIN,
    integrity.DOMAIN,
    erasure.DOMAIN,
    transfer.DOMAIN,
    backup.DOMAIN,
    infra.DOMAIN,
    usage.DOMAIN,
    documents.DOMAIN,
    substrate.DOMAIN,
    relations.DOMAIN,
    codehealth.DOMAIN,
    repos.DOMAIN,
    meaning.DOMAIN,
    sync.DOMAIN,
    overview.DOMAIN,
    # Last, so that its jobs are stopped first.
    actions.DOMAIN,
)

MODEL = model_of(DOMAINS)
OPERATIONS = [operation for domain in DOMAINS for operation in domain.operations]
