"""Passports: a tenant's register of its identities, and of who vouched for each."""

from typing import Annotated, Literal

import msgspec

from corecruxd.wire.auth import ApproverSource, Kind
from corecruxd.wire.base import Empty, Message, Route

Tier = Literal["unverified", "approved"]
Status = Literal["active", "revoked"]
MintStatus = Literal["pending", "approved", "rejected"]

Name = Annotated[str, msgspec.Meta(max_length=300)]
Note = Annotated[str, msgspec.Meta(max_length=2000)]


class Passport(Message, kw_only=True):
    passport_id: str
    name: str
    kind: Kind
    tier: Tier
    status: Status
    # How many receipted changes it has had.
    receipts: int
    issued_at: str
    receipt_id: str
    sponsor_id: str | None = None
    approved_by: str | None = None
    revoked_by: str | None = None
    revoked_reason: str | None = None


class MintRequest(Message, kw_only=True):
    request_id: str
    passport_id: str
    kind: Kind
    status: MintStatus
    requested_at: str
    receipt_id: str
    reason: str | None = None
    approver_passport: str | None = None
    approver_source: ApproverSource | None = None
    decision_reason: str | None = None


class Standing(Message, kw_only=True):
    """An identity's passport and its latest request, either of which it may lack."""

    passport_id: str
    passport: Passport | None
    mint_request: MintRequest | None = None


class IssuePassport(Message, kw_only=True):
    sponsor_id: Name | None = None


class GetPassport(Message, kw_only=True):
    passport_id: str | None = None


class PassportId(Message, kw_only=True):
    passport_id: str


class RevokePassport(PassportId, kw_only=True):
    reason: Note | None = None


class Passports(Message, kw_only=True):
    passports: list[Passport]
    count: int


class RequestMint(Message, kw_only=True):
    reason: Note | None = None


class MintRequests(Message, kw_only=True):
    pending: list[MintRequest]
    count: int


class DecideMint(Message, kw_only=True):
    request_id: str
    reason: Note | None = None


class MintDecided(Standing, kw_only=True):
    approver_passport: str
    approver_source: ApproverSource
    receipt_id: str


class PassportDeleted(Message, kw_only=True):
    deleted: str
    receipt_id: str


ISSUE_PASSPORT = Route("POST", "/v1/passports", IssuePassport, Passport)
LIST_PASSPORTS = Route("GET", "/v1/passports", Empty, Passports)
GET_PASSPORT = Route("GET", "/v1/passport", GetPassport, Standing)
REVOKE_PASSPORT = Route("POST", "/v1/passports/{passport_id}/revoke", RevokePassport, Passport)
DELETE_PASSPORT = Route("DELETE", "/v1/passports/{passport_id}", PassportId, PassportDeleted)
REQUEST_MINT = Route("POST", "/v1/passport/mint-requests", RequestMint, MintRequest)
LIST_MINTS = Route("GET", "/v1/passport/mint-requests/pending", Empty, MintRequests)
APPROVE_MINT = Route("POST", "/v1/passport/mint-requests/{request_id}/approve", DecideMint, MintDecided)
REJECT_MINT = Route("POST", "/v1/passport/mint-requests/{request_id}/reject", DecideMint, MintDecided)
