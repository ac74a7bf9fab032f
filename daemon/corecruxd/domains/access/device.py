"""The device grant of RFC 8628: a machine shows a code, an admin approves it, the machine gets a credential."""

import re
import secrets
import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path

import msgspec

from corecruxd.auth.caller import ADMIN_WRITE, PUBLIC, Caller
from corecruxd.auth.peers import network_of
from corecruxd.auth.rules import digest_of
from corecruxd.auth.throttle import Throttle
from corecruxd.core.call import Call, Transaction
from corecruxd.core.fold import View
from corecruxd.core.operations import Operations
from corecruxd.core.times import DAY, SECOND
from corecruxd.domains.access import table
from corecruxd.domains.access.credentials import within_own
from corecruxd.domains.access.identity import issuer
from corecruxd.settings import Settings
from corecruxd.wire import auth as wire
from corecruxd.wire.base import Empty
from corecruxd.wire.problems import Problem

RAIL = "device"
FEATURE = "device_grant_enabled"

# No vowels, so that no code spells a word, and no letter that looks like a digit.
_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_MOST_WAITING, _MOST_WAITING_PER_ADDRESS = 1000, 20
_SLOW_DOWN_SECONDS = 5
_WRONG_GUESSES, _SECONDS_PER_GUESS = 10, 30

operation = Operations()


@dataclass
class Request:
    user_code: str
    client_name: str
    address: str
    expires_at: float
    interval: int
    polled_at: float = 0
    denied: bool = False
    approval: tuple[Caller, table.Body] | None = None

    def described(self) -> wire.WaitingDevice:
        return wire.WaitingDevice(
            user_code=self.user_code,
            client_name=self.client_name,
            address=self.address,
            expires_at=int(self.expires_at),
        )


class Waiting(View):
    """Codes are held in memory only, so that strangers cannot write to the journal."""

    def __init__(self, db: sqlite3.Connection, directory: Path, settings: Settings) -> None:
        self._requests: dict[str, Request] = {}
        self.guesses = Throttle(1 / _SECONDS_PER_GUESS, _WRONG_GUESSES, "Too many wrong codes.")

    def requests(self) -> dict[str, Request]:
        """By the digest of their device code."""
        now = time.time()
        self._requests = {digest: request for digest, request in self._requests.items() if request.expires_at > now}
        return self._requests


def _address(call: Call) -> str:
    return call.caller.connection.client if call.caller.connection else ""


def _oauth_error(error: str, description: str, status: int = 400) -> Problem:
    return Problem(status, description, error.upper(), error=error, error_description=description)


@operation(PUBLIC, wire.DEVICE_START, feature=FEATURE)
def device_start(call: Call, request: wire.DeviceStart) -> wire.DeviceCode:
    """Ask for a code that an admin can approve."""
    issuer(call)
    settings, connection, address = call.settings, call.caller.connection, _address(call)
    requests = call.store.view(Waiting).requests()
    from_here = sum(network_of(other.address) == network_of(address) for other in requests.values())
    if len(requests) >= _MOST_WAITING or from_here >= _MOST_WAITING_PER_ADDRESS:
        raise Problem(
            429, "Too many device codes are waiting. Try again in a few minutes.", headers={"retry-after": "60"}
        )
    taken = {other.user_code for other in requests.values()}
    while (user_code := "-".join("".join(secrets.choice(_CODE_LETTERS) for _ in range(4)) for _ in range(2))) in taken:
        pass
    device_code, name = secrets.token_urlsafe(32), "".join(filter(str.isprintable, request.client_name or "")).strip()
    expires_at = time.time() + settings.device_code_seconds
    requests[digest_of(device_code)] = Request(
        user_code, name or "unnamed", address, expires_at, settings.device_poll_seconds
    )
    as_reached = (
        f"{connection.scheme}://{host}" if connection and (host := connection.header(b"host")) else settings.local_url
    )
    page = f"{settings.public_url.rstrip('/') or as_reached}/activate"
    return wire.DeviceCode(
        device_code=device_code,
        user_code=user_code,
        verification_uri=page,
        verification_uri_complete=f"{page}?user_code={user_code}",
        expires_in=settings.device_code_seconds,
        interval=settings.device_poll_seconds,
    )


def _by_user_code(call: Call, typed: str) -> Request:
    waiting, guesser = call.store.view(Waiting), f"approver {call.caller.owner}"
    # Checked first, so that a right guess during the wait is refused like a wrong one.
    waiting.guesses.check(guesser)
    letters = re.sub(r"[\W_]", "", typed).upper()
    for request in waiting.requests().values():
        if request.user_code.replace("-", "") == letters:
            if request.denied or request.approval:
                raise Problem(
                    409, f"{request.user_code} has already been {'denied' if request.denied else 'approved'}."
                )
            return request
    waiting.guesses.spend(guesser)
    raise Problem(404, "No device is waiting with that code. Check it, or have them run `corecruxctl login` again.")


@operation((ADMIN_WRITE,), wire.DEVICE_LOOK_UP, feature=FEATURE)
def device_look_up(call: Call, request: wire.UserCode) -> wire.WaitingDevice:
    """Which device is waiting with this code."""
    return _by_user_code(call, request.user_code).described()


@operation((ADMIN_WRITE,), wire.DEVICES_WAITING, feature=FEATURE)
def devices_waiting(call: Call, request: Empty) -> wire.WaitingDevices:
    """Every undecided code. A device has no tenant yet, so only an admin of all of them may see it."""
    call.caller.require_every_tenant()
    requests = call.store.view(Waiting).requests().values()
    return wire.WaitingDevices([each.described() for each in requests if not (each.denied or each.approval)])


@operation((ADMIN_WRITE,), wire.DEVICE_DECIDE, feature=FEATURE, read_only=False)
def device_decide(call: Call, request: wire.DeviceDecision) -> wire.DeviceDecided:
    """Approve a code, with a tenant and scopes no wider than the approver's own, or deny it."""
    caller, waiting = call.caller, _by_user_code(call, request.user_code)
    decided = wire.DeviceDecided(
        ok=True, user_code=waiting.user_code, client_name=waiting.client_name, decision="denied"
    )
    if request.deny:
        waiting.denied = True
        return decided
    tenant, scopes = within_own(caller, request.tenant_id, request.scopes)
    # The requester chose client_name, so on its own it must never be taken for someone's identity.
    label = re.sub(r"[^\w.@-]+", "-", waiting.client_name, flags=re.ASCII)[:40].strip("-.@_") or "device"
    owner = request.name or f"{label}+{secrets.token_hex(4)}"
    heir = caller.heir and owner == caller.owner
    waiting.approval = (
        caller,
        table.Body(name=waiting.client_name, owner=owner, kind="person", tenant=tenant, scopes=scopes, heir=heir),
    )
    return msgspec.structs.replace(decided, decision="approved", sub=owner, tenant_id=tenant, scopes=scopes)


def _grant(tx: Transaction, body: table.Body) -> wire.Grant:
    tokens, lifetime = issuer(tx), tx.settings.device_grant_days * DAY
    row, refresh_token = table.issue(
        tx, table.GRANT_PREFIX, msgspec.structs.replace(body, expires_at=tx.now + lifetime if lifetime else None)
    )
    grant = tokens.issue(row.caller(), RAIL)
    return msgspec.structs.replace(grant, refresh_token=refresh_token, refresh_expires_in=lifetime // SECOND or None)


@operation(PUBLIC, wire.DEVICE_TOKEN, feature=FEATURE, read_only=False)
async def device_token(call: Call, request: wire.DevicePoll) -> wire.Grant:
    """Collect the credential once the code is approved. A code works once."""
    waiting, digest = call.store.view(Waiting), digest_of(request.device_code)
    if not (found := waiting.requests().get(digest)):
        waiting.guesses.spend(network_of(_address(call)))
        raise _oauth_error("expired_token", "The device code has expired or was used. Run `corecruxctl login` again.")
    if found.denied:
        raise _oauth_error("access_denied", "The request was denied.")
    if found.approval is None:
        now, last = time.monotonic(), found.polled_at
        found.polled_at = now
        # Half a second's grace, since a request that was held up makes the next look early.
        if last and now - last < found.interval - 0.5:
            found.interval += _SLOW_DOWN_SECONDS
            raise _oauth_error("slow_down", f"Ask at most every {found.interval} s.")
        raise _oauth_error("authorization_pending", "The code has not been approved yet.")
    approver, body = found.approval
    del waiting.requests()[digest]
    try:
        return await call.store.write(approver, lambda tx: _grant(tx, body))
    except Problem:
        waiting.requests()[digest] = found
        raise


@operation(PUBLIC, wire.DEVICE_REFRESH, feature=FEATURE)
def device_refresh(call: Call, request: wire.RefreshToken) -> wire.Grant:
    """A new access token. The refresh token stays the same, so parallel commands and crashes cannot lose it."""
    row = table.by_secret(call.db, table.GRANT_PREFIX, request.refresh_token)
    if row is None or row.state != "active":
        why = f"is {row.state}" if row else "is not known here"
        raise _oauth_error("invalid_grant", f"This device's sign-in {why}. Run `corecruxctl login` again.", 401)
    return issuer(call).issue(row.caller(), RAIL)


@operation(PUBLIC, wire.DEVICE_REVOKE, read_only=False)
async def device_revoke(call: Call, request: wire.RefreshToken) -> wire.Revoked:
    """End the grant that this refresh token belongs to. It works even while the device grant is off."""
    row = table.by_secret(call.db, table.GRANT_PREFIX, request.refresh_token)
    if row and not row.revoked:
        await call.store.write(row.caller(), lambda tx: tx.add(table.REVOKE, targets=(row.id,)))
    return wire.Revoked(row is not None)


@operation((ADMIN_WRITE,), wire.OWNER_GRANT, feature=FEATURE)
def owner_grant(tx: Transaction, request: wire.OwnerGrant) -> wire.Grant:
    """Sign in the daemon's owner, who keeps what was stored before it had auth. `daemon init --team` calls this."""
    if not tx.caller.heir:
        raise Problem(403, "Only the daemon's owner may do this: run `corecruxctl daemon init --team` on its machine.")
    tenant, scopes = within_own(tx.caller, wire.EVERY_TENANT, sorted(tx.caller.scopes))
    return _grant(
        tx,
        table.Body(
            name=request.client_name, owner=request.name, kind="person", tenant=tenant, scopes=scopes, heir=True
        ),
    )
