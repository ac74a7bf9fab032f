"""The caller that every operation receives."""

import re

import msgspec

from corecruxd.wire import DEFAULT_TENANT
from corecruxd.wire.problems import Problem

ADMIN_READ = "admin:read"
ADMIN_WRITE = "admin:write"

# An operation lists the scopes that open it; any one of them will do.
Scopes = tuple[str, ...]
PUBLIC: Scopes = ()
SIGNED_IN: Scopes = ("any credential",)
READ: Scopes = ("query:read", "facts:read", ADMIN_READ)
WRITE: Scopes = ("facts:write", ADMIN_WRITE)
READ_SESSIONS: Scopes = ("sessions:read", "query:read", ADMIN_READ)
WRITE_SESSIONS: Scopes = ("sessions:write", ADMIN_WRITE)

EVERY_TENANT = "*"
# Owns what is written on a daemon without auth, where nobody has a name.
LOCAL_OWNER = ""

_TENANT = re.compile(r"[^\s*,]{1,128}")


class Caller(msgspec.Struct, frozen=True, kw_only=True):
    tenant: str = DEFAULT_TENANT
    tenants: frozenset[str] = frozenset((DEFAULT_TENANT,))
    actor: str | None = None
    scopes: frozenset[str] = frozenset()
    is_agent: bool = False

    @property
    def owner(self) -> str:
        """Whose namespace this caller's private facts and sessions go in."""
        return self.actor or LOCAL_OWNER

    def owns(self, owner: str | None) -> bool:
        return owner == self.owner

    def may(self, scopes: Scopes) -> bool:
        return scopes in (PUBLIC, SIGNED_IN) or not self.scopes.isdisjoint(scopes)

    def administers(self, scope: str) -> bool:
        return scope in self.scopes and not self.is_agent

    def require(self, scopes: Scopes) -> None:
        if not self.may(scopes):
            detail = f"This needs the scope {' or '.join(scopes)}. Ask the daemon's admin for a credential that has it."
            raise Problem(403, detail, "MISSING_SCOPE", missingAnyScope=list(scopes))

    def in_tenant(self, tenant: object) -> "Caller":
        if not isinstance(tenant, str) or not _TENANT.fullmatch(tenant):
            raise Problem(400, "A tenant's name is 1 to 128 characters without spaces, commas or `*`.")
        if tenant not in self.tenants and EVERY_TENANT not in self.tenants:
            raise Problem(403, f"This credential is not valid for the tenant {tenant!r}.", "TENANT_FORBIDDEN")
        return msgspec.structs.replace(self, tenant=tenant)


LOCAL_OPERATOR = Caller(tenants=frozenset((EVERY_TENANT,)), scopes=frozenset((ADMIN_READ, ADMIN_WRITE)))
