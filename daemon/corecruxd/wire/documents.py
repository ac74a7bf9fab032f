"""Documents: ingested in chunks, and searched by their words and, given a model, their meaning."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from corecruxd.wire.base import Count, Empty, Message, Route, Whole

MOST_DOCUMENTS = 4096
MOST_CHUNKS = 65_536
DenseStatus = Literal["ok", "partial", "pending", "skipped", "not_configured", "not_applicable"]
Micros = Annotated[int, Meta(ge=0, le=2**62)]


class Chunk(Message, kw_only=True):
    """Lines count from 1. For a PDF they count within `page`."""

    text: str
    chunk_id: str | None = None
    chunk_index: Whole | None = None
    heading: str | None = None
    start_line: Count | None = None
    end_line: Count | None = None
    page: Count | None = None
    metadata: dict[str, Any] | None = None
    dense_vector: Annotated[list[float] | None, Meta(description="Kept if made by the daemon's own model")] = None


class Document(Message, kw_only=True):
    doc_id: Annotated[str, Meta(description="Unique in its corpus; sending it again replaces the document")]
    chunks: list[Chunk]
    title: str | None = None
    url: Annotated[str | None, Meta(description="Its path or address, shown with each passage")] = None
    source_timestamp: str | int | float | None = None
    source: Annotated[str | None, Meta(description="What it was ingested from, so a re-run finds its own")] = None
    content_hash: str | None = None


class SemanticProfile(Message, kw_only=True):
    model: Annotated[str | None, Meta(description="The model that made each dense_vector")] = None


class Ingest(Message, kw_only=True):
    corpus_id: str
    documents: list[Document] = field(default_factory=list)
    remove: Annotated[list[str], Meta(description="Ids of documents to delete")] = field(default_factory=list)
    semantic_profile: SemanticProfile | None = None


class Ingested(Message, kw_only=True):
    """`ingested` counts the chunks sent, including those of `unchanged` documents."""

    ingested: int
    documents: int
    unchanged: int
    removed: int
    frame_count: int
    sealed: bool
    segment_seq: int
    receipt_id: str | None
    dense_vectors: int
    dense_dim: int | None
    dense_expected: int
    dense_status: DenseStatus
    dense_note: str | None = None


class Corpus(Message, kw_only=True):
    corpus_id: str
    documents: int
    chunks: int
    tokens: int
    updated_at: str


class Corpora(Message):
    corpora: list[Corpus]


class ListDocuments(Message, kw_only=True):
    corpus_id: str
    source: str | None = None
    cursor: str | None = None
    limit: Count = 5000


class DocumentInfo(Message, kw_only=True):
    doc_id: str
    title: str | None
    url: str | None
    source: str | None
    content_hash: str | None
    chunks: int
    stored_at: str


class DocumentPage(Message):
    documents: list[DocumentInfo]
    next_cursor: str | None


class CorpusId(Message):
    corpus_id: str


class CorpusRemoved(Message, kw_only=True):
    corpus_id: str
    documents: int
    receipt_id: str | None


class Search(Message, kw_only=True):
    query: str
    token_budget: Count | None = None
    limit: Count | None = None
    top_k: Count | None = None
    corpus_id: str | None = None
    min_score: float | None = None
    mode: Literal["full", "scan"] = "full"
    highlight: Annotated[bool, Meta(description="Give the places in each text that matched")] = False


class Hit(Message, kw_only=True):
    """`result_id` is `segment_index:doc_id`, and stays valid for as long as this version of the document does."""

    result_id: str
    rank: int
    score: float
    score_space: str
    segment_index: int
    segment_seq: int
    # The chunk's position, as the original names it; `document_id` is the id it was ingested under.
    doc_id: int
    document_id: str
    artifact_id: int
    corpus_id: str
    source_label: str
    frame_offset: int
    token_count: int
    title: str | None
    path: str | None
    chunk_id: str | None = None
    heading: str | None = None
    start_line: int | None = None
    end_line: int | None = None
    page: int | None = None
    # Absent from a scan, and from a pointer.
    text: str | None = None
    highlights: list[tuple[int, int]] | None = None


class Coverage(Message, kw_only=True):
    """`score` is the share of the query's words found in any document; `gaps` and `missing_tokens` list the rest."""

    score: float
    gaps: list[str]
    missing_tokens: list[str]
    below_floor: int


class SearchMeta(Message, kw_only=True):
    backend: str
    took_ms: float
    segments_searched: int
    total_docs: int
    total_candidates: int
    score_space: str
    dense_lane_active: bool
    degraded: Annotated[str | None, Meta(description="Why the search was by words alone")] = None
    unembedded: Annotated[int, Meta(description="Passages searched that have no vector")] = 0


class Found(Message, kw_only=True):
    results: list[Hit]
    pointers: list[Hit]
    coverage: Coverage
    meta: SearchMeta
    tokens_used: int
    results_omitted: int
    tokens_available: int | None = None
    scan_mode: bool = False


class Address(Message):
    segment_index: Whole
    doc_id: Whole


class Expand(Message, kw_only=True):
    result_ids: Annotated[list[str | Address], Meta(min_length=1, max_length=100)]
    token_budget: Count | None = None


class Unexpanded(Message, kw_only=True):
    result_id: str
    error: str
    error_kind: Literal["invalid_format", "evicted", "over_budget"]


class Expanded(Message, kw_only=True):
    chunks: list[Hit]
    tokens_loaded: int
    errors: list[Unexpanded]
    meta: dict[str, int]


class TimeRange(Message, kw_only=True):
    start_micros: Micros
    end_micros: Micros
    artifact_ids: list[Whole] | None = None
    limit: Count = 100


class Changed(Message, kw_only=True):
    artifact_id: int
    corpus_id: str
    document_id: str
    title: str | None
    path: str | None
    living_status: Literal["active"]
    confidence: float
    updated_at_micros: int


class Changes(Message):
    artifacts_changed: list[Changed]
    scan_stats: dict[str, int]


class GapsQuery(Message):
    query: str | None = None


class Gap(Message, kw_only=True):
    """`searched`: words of a recent or given query that no document has. `recorded`: a fact in `coverage-gaps`."""

    source: Literal["searched", "recorded"]
    query_terms: list[str]
    match_quality: str
    suggestion: str


class Gaps(Message, kw_only=True):
    gaps: list[Gap]
    coverage: Coverage | None


INGEST = Route("POST", "/v1/local/ingest", Ingest, Ingested, status=202)
LIST_CORPORA = Route("GET", "/v1/corpora", Empty, Corpora)
LIST_DOCUMENTS = Route("GET", "/v1/corpora/{corpus_id}/documents", ListDocuments, DocumentPage)
REMOVE_CORPUS = Route("DELETE", "/v1/corpora/{corpus_id}", CorpusId, CorpusRemoved)
TEXT_SEARCH = Route("POST", "/v1/query/text-search", Search, Found)
EXPAND = Route("POST", "/v1/query/text-search/expand", Expand, Expanded)
TIME_RANGE = Route("POST", "/v1/query/time-range", TimeRange, Changes)
GAPS = Route("GET", "/v1/gaps", GapsQuery, Gaps)
