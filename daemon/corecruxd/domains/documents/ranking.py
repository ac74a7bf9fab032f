"""BM25 over a tenant's chunks.

tantivy finds the leading chunks, and they are scored again from the tables. Its own statistics go on counting deleted
chunks, so without this the order would depend on the index's past.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from corecruxd.core.call import Call
from corecruxd.domains.documents import table
from corecruxd.domains.documents.index import DocumentIndex
from corecruxd.domains.facts.lookup import checked_query
from corecruxd.recall.analysis import is_covered, query_terms
from corecruxd.wire import documents as wire
from corecruxd.wire.base import MAX_QUERY_TERMS
from corecruxd.wire.problems import Problem

SCORE_SPACE = "bm25_lexical"
_K1, _B = 1.2, 0.75
_SPARE_CANDIDATES = 20
_HIT = f"""SELECT c.id, d.doc_id, d.artifact_id, d.corpus, d.title, d.url, c.tokens, c.chunk_id, c.heading,
    c.start_line, c.end_line, c.page, c.text FROM chunks c JOIN documents d ON d.seq = c.id / {wire.MOST_CHUNKS}
    WHERE c.id = ? AND d.tenant = ?"""


@dataclass
class Ranked:
    # Chunk ids and scores, best first.
    scored: list[tuple[int, float]]
    terms: set[str]
    coverage: wire.Coverage
    candidates: int
    chunks: int
    segments: int


def _rarity(holding: int, chunks: int) -> float:
    return math.log(1 + (max(chunks - holding, 0) + 0.5) / (holding + 0.5))


async def rank(call: Call, query: str, corpus: str | None, limit: int, floor: float | None = None) -> Ranked:
    if not query.strip():
        raise Problem(400, "The query is blank. Give it some words.")
    words = query_terms(checked_query(query))
    terms = list(dict.fromkeys(term for each in words.values() for term in each))
    if len(terms) > 4 * MAX_QUERY_TERMS:
        raise Problem(400, "The query is too long. Keep its distinctive words.")
    ranked = Ranked([], set(), _coverage(words, set()), 0, 0, 0)
    if not table.totals(call.db, call.caller.tenant)[0]:
        return ranked
    index = await call.store.view(DocumentIndex).of(call.store, call.caller.tenant)
    chunks, length = table.totals(call.db, call.caller.tenant)
    weights = {term: _rarity(holding, chunks) for term in terms if (holding := index.holding(term))}
    ranked.terms = {term for term in weights if corpus is None or index.holding(term, corpus)}
    ranked.coverage, ranked.chunks, ranked.segments = (
        _coverage(words, ranked.terms),
        chunks,
        index.searcher.num_segments,
    )
    if not (ranked.terms and limit and chunks):
        return ranked
    boosts = dict.fromkeys(weights, 1.0)
    if index.mark.dirty:
        stored = {term: index.searcher.doc_freq("terms", term) for term in weights}
        everything = max(chunks, *stored.values())
        boosts = {term: weight / _rarity(stored[term], everything) for term, weight in weights.items()}
    ids, ranked.candidates = index.best(boosts, corpus, 2 * limit + _SPARE_CANDIDATES)
    scored = sorted(_scored(call, ids, weights, max(length, 1) / chunks), key=lambda pair: (-pair[1], pair[0]))[:limit]
    ranked.scored = [pair for pair in scored if floor is None or pair[1] >= floor]
    ranked.coverage.below_floor = len(scored) - len(ranked.scored)
    return ranked


def _scored(
    call: Call, ids: Sequence[int], weights: dict[str, float], usual_length: float
) -> Iterator[tuple[int, float]]:
    spaced = [(f" {term} ", weight * (_K1 + 1)) for term, weight in weights.items()]
    query = "SELECT id, term_count, terms FROM chunks WHERE id IN (SELECT value FROM json_each(?))"
    for chunk_id, length, terms in call.db.execute(query, (str(list(ids)),)).fetchall():
        damping = _K1 * (1 - _B + _B * length / usual_length)
        yield (
            chunk_id,
            round(sum(weight * (count := terms.count(term)) / (count + damping) for term, weight in spaced), 5),
        )


def _coverage(words: dict[str, list[str]], present: set[str]) -> wire.Coverage:
    missing = [word for word, terms in words.items() if not is_covered(word, terms, present)]
    score = round(1 - len(missing) / len(words), 4) if words else 0.0
    return wire.Coverage(score=score, gaps=missing, missing_tokens=missing, below_floor=0)


def hit(call: Call, chunk_id: int, place: int = 0, score: float = 0.0) -> wire.Hit | None:
    """None if the chunk is gone, or is another tenant's."""
    if not (row := call.db.execute(_HIT, (chunk_id, call.caller.tenant)).fetchone()):
        return None
    seq, position = divmod(row[0], wire.MOST_CHUNKS)
    return wire.Hit(
        result_id=f"{seq}:{position}",
        rank=place,
        score=score,
        score_space=SCORE_SPACE,
        segment_index=seq,
        segment_seq=seq,
        doc_id=position,
        document_id=row[1],
        artifact_id=row[2],
        corpus_id=row[3],
        source_label=row[5] or row[4] or row[1],
        frame_offset=position,
        token_count=row[6],
        title=row[4],
        path=row[5],
        chunk_id=row[7],
        heading=row[8],
        start_line=row[9],
        end_line=row[10],
        page=row[11],
        text=row[12],
    )


def hits(call: Call, ranked: Ranked) -> Iterator[wire.Hit]:
    found = (hit(call, chunk_id, place, score) for place, (chunk_id, score) in enumerate(ranked.scored, 1))
    return filter(None, found)
