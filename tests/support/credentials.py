"""Tokens as an outside issuer would make them."""

import time

import jwt

SECRET = "made-up-secret-for-the-tests-0123456789"
HS256 = {"CORECRUXD_AUTH_MODE": "jwt_hs256", "CORECRUXD_JWT_HS256_SECRET": SECRET}
ADMIN = "admin:read admin:write"
MEMORY = "query:read facts:write sessions:read sessions:write"


def mint(sub="admin", scope=ADMIN, tenant_id="*", *, key=SECRET, algorithm="HS256", headers=None, **claims):
    claims = {"sub": sub, "scope": scope, "tenant_id": tenant_id, "exp": int(time.time()) + 3600, **claims}
    return jwt.encode({name: value for name, value in claims.items() if value is not None}, key, algorithm, headers)


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}
