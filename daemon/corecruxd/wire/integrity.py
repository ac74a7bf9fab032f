"""Verification, repair, signing keys and receipts."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from corecruxd.wire.base import Count, Download, Empty, Message, Route, Unit

VERIFY_ACTION = "verify-store"
RECEIPT_SCHEMA = "crux.receipt.v1"
HEAD_PATTERN = "^([0-9]{1,18}:)?[0-9a-f]{64}$"
KEY_PATTERN = "^([0-9a-f]{64}|p_[0-9a-f]{32})$"


class StoreKey(msgspec.Struct, kw_only=True):
    public_key: str
    fingerprint: str
    since_seq: int
    # Keys of one epoch are linked by signed hand-overs. Nothing links one epoch to the next.
    epoch: int


class VerifyOptions(Message, kw_only=True, rename="camel"):
    scope: Literal["recent", "all"] = "all"
    mode: Literal["sampled", "full"] = "full"
    sample_rate: Unit = 0.25
    strict: bool = False
    expect_head: Annotated[str, Meta(pattern=HEAD_PATTERN)] | None = None
    expect_key: Annotated[str, Meta(pattern=KEY_PATTERN)] | None = None


class Finding(msgspec.Struct):
    line: int | None
    reason: str
    detail: str


class Counts(msgspec.Struct, kw_only=True, rename="camel"):
    entries: int = 0
    commits: int = 0
    bytes: int = 0
    bodies_checked: int = 0
    bodies_skipped: int = 0
    erased: int = 0
    erasures: int = 0
    signatures_checked: int = 0
    tables_compared: int = 0
    segments_compared: int = 0
    findings: int = 0


class Gap(msgspec.Struct, kw_only=True, rename="camel"):
    """A repair. Ranges are first and last `seq`."""

    seq: int
    at_unix_ms: int
    missing: list[tuple[int, int]]
    unproven: list[tuple[int, int]]


class Shard(Message, kw_only=True, rename="camel"):
    """The whole journal, as scripts written for a sharded store expect to find it."""

    shard_id: int
    epoch: int
    scanned: bool
    ok: bool
    elapsed_ms: int
    stats: dict[str, int]
    strict_stats: dict[str, int] | None = None
    reason: str | None = None
    error: str | None = None


class Report(msgspec.Struct, kw_only=True, rename="camel"):
    ok: bool = False
    data_dir: str
    # Set if the journal lives in PostgreSQL, whose rows were checked.
    database: str | None = None
    scope: str
    mode: str
    strict: bool
    sample_rate: float
    store: str | None = None
    # `seq:hash` of the last whole commit, as --expect-head takes it.
    head: str | None = None
    head_seq: int = 0
    head_hash: str | None = None
    first_seq: int = 1
    public_key: str | None = None
    fingerprint: str | None = None
    epoch: int = 1
    keys: list[StoreKey] = []
    gaps: list[Gap] = []
    set_aside: list[str] = []
    # Bytes after the last whole commit.
    tail_bytes: int = 0
    counts: Counts = msgspec.field(default_factory=Counts)
    covered: list[str] = []
    not_covered: list[str] = []
    notes: list[str] = []
    # At most 10,000; `counts.findings` has the total.
    findings: list[Finding] = []
    next_steps: list[str] = []
    shards_root: str = ""
    scanned_shards: int = 0
    failed_shards: int = 0
    shards: list[Shard] = []


class Loss(msgspec.Struct, kw_only=True):
    """Entries `seq` to `last_seq`, or only their text if the reason is BODY_LOST."""

    reason: str
    detail: str
    line: int | None = None
    seq: int | None = None
    last_seq: int | None = None
    kind: str | None = None
    record: str | None = None


class Repair(msgspec.Struct, kw_only=True):
    data_dir: str
    needed: bool
    repaired: bool = False
    findings: list[Finding] = []
    salvaged: int = 0
    lost: list[Loss] = []
    # Ranges of entries that were kept though their commit's signature is gone.
    unproven: list[tuple[int, int]] = []
    new_epoch: bool = False
    notes: list[str] = []
    warning: str | None = None
    original: str | None = None
    head: str | None = None
    public_key: str | None = None


class Keys(msgspec.Struct, kw_only=True):
    store: str
    public_key: str
    fingerprint: str
    epoch: int
    keys: list[StoreKey]
    private_key_present: bool
    receipt_id: str | None = None


class Handover(Message, kw_only=True):
    """A `key` entry, and the key that signed it."""

    signed_by: str
    header: str
    prev: str
    sig: str


class Receipt(Message, kw_only=True):
    """`header` and `body` are the journal's own bytes, as text, so that the hash can be worked out again."""

    schema: str
    receipt_id: str
    store: str
    seq: int
    hash: str
    header: str
    prev: str
    public_key: str
    signature: str
    digest: str | None = None
    body: str | None = None
    salt: str | None = None
    # Oldest first, ending in `public_key`.
    handovers: list[Handover] = msgspec.field(default_factory=list)


class ShownReceipt(Receipt, kw_only=True):
    """The added fields are for reading. No signature covers them, and verification ignores them."""

    kind: str
    tenant_id: str | None
    occurred_at: str = msgspec.field(name="occurredAt")
    ingested_at: str = msgspec.field(name="ingestedAt")
    content_type: str = msgspec.field(name="contentType")
    payload_base64: str = msgspec.field(name="payloadBase64")
    payload_hash: str = msgspec.field(name="payloadHash")
    # Of a human decision; the signed copy is in the header's `meta`.
    approver_source: str | None = None


class ReceiptSignature(ShownReceipt, kw_only=True):
    alg: str
    signed_by: str
    body_hash: str


class Verdict(msgspec.Struct, kw_only=True):
    """`attested` is the entry's header, given only if the receipt holds."""

    ok: bool
    signature_valid: bool
    error_code: str
    detail: str
    pinned: bool
    receipt_id: str
    store: str
    public_key: str
    attested: dict[str, Any] | None = None
    body: str | None = None


class ReceiptId(Message):
    receipt_id: str


class EntryRange(Message, kw_only=True):
    from_seq: Count = 1
    to_seq: Count | None = None


GET_KEYS = Route("GET", "/v1/admin/keys", Empty, Keys)
ROTATE_KEY = Route("POST", "/v1/admin/keys/rotate", Empty, Keys)
GET_RECEIPT = Route("GET", "/v1/receipts/{receipt_id}", ReceiptId, ShownReceipt)
GET_SIGNATURE = Route("GET", "/v1/receipts/{receipt_id}/signature", ReceiptId, ReceiptSignature)
GET_VERIFICATION = Route("GET", "/v1/receipts/{receipt_id}/verification", ReceiptId, Verdict)
EXPORT_RECEIPT = Route("GET", "/v1/replay/exports/receipts/{receipt_id}", ReceiptId, Receipt)
EXPORT_ENTRIES = Route("GET", "/v1/replay/exports/entries", EntryRange, Download)
