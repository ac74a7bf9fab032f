"""Every domain of the product. Adding one means writing its module and naming it here."""

from corecruxd.core.operations import model_of
from corecruxd.domains import access, bootstrap, facts, projects, sessions, status

DOMAINS = (facts.DOMAIN, sessions.DOMAIN, projects.DOMAIN, bootstrap.DOMAIN, status.DOMAIN, access.DOMAIN)

MODEL = model_of(DOMAINS)
VIEWS = [view for domain in DOMAINS for view in domain.views]
OPERATIONS = [operation for domain in DOMAINS for operation in domain.operations]
