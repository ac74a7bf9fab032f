"""Document search over HTTP beside in-process SQLite FTS5 and tantivy alone, and how ingest scales.

python -m benchmarks.document_search [CHUNKS]

Chunks are 120 words: two in five are English stop words, the rest Zipfian over 50,000 made-up words. A question has
four stop words and four content words. FTS5 gets the question's words joined by OR, as a program would send them;
tantivy alone gets only the content words, which is the work that the daemon gives it.
"""

import http.client
import itertools
import json
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from pathlib import Path

import tantivy

from tests.support.machine import Machine

STOP_WORDS = ["the", "of", "and", "to", "in", "is", "how", "do", "we", "what", "for", "with"]
CHUNKS_PER_DOCUMENT, DOCUMENTS_PER_REQUEST = 10, 200


def main(count: int = 100_000) -> int:
    chance = random.Random(1)
    words = ["".join(chance.choices("bcdfgklmnprtvz", k=7)) for _ in range(50_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def text(content: int, stop: int) -> list[str]:
        return chance.choices(words, cum_weights=weights, k=content) + chance.choices(STOP_WORDS, k=stop)

    chunks, questions = [" ".join(text(72, 48)) for _ in range(count)], [text(4, 4) for _ in range(60)]
    with tempfile.TemporaryDirectory() as folder:
        small, machine = Machine(Path(folder, "small")), Machine(Path(folder, "large"))
        try:
            tenth, whole = ingest(small, chunks[: count // 10]), ingest(machine, chunks)
            engines = {"HTTP": over_http(machine), "FTS5": fts5(chunks), "tantivy": tantivy_alone(chunks, folder)}
            times = {name: [] for name in engines}
            for question in questions:
                for name, engine in engines.items():
                    began = time.perf_counter()
                    assert len(engine(question)) == 10
                    times[name].append((time.perf_counter() - began) * 1000)
        finally:
            small.close()
            machine.close()
    ours, sqlite, alone = (statistics.median(times[name]) for name in engines)
    print(
        f"ingest: {count // 10:,} chunks in {tenth:.1f} s, {count:,} in {whole:.1f} s: {whole / tenth / 10:.2f}x linear"
    )
    print(f"search, median ms: HTTP {ours:.2f}, FTS5 {sqlite:.1f}, tantivy alone {alone:.2f}")
    print(f"{ours / sqlite:.3f}x FTS5 (target: at most 1); {ours - alone:+.2f} ms on tantivy (target: at most 3)")
    return ours > sqlite or ours - alone > 3


def ingest(machine: Machine, chunks: list[str]) -> float:
    daemon = machine.serve()
    documents = [
        {"doc_id": str(start), "chunks": [{"text": text} for text in chunks[start : start + CHUNKS_PER_DOCUMENT]]}
        for start in range(0, len(chunks), CHUNKS_PER_DOCUMENT)
    ]
    began = time.perf_counter()
    for start in range(0, len(documents), DOCUMENTS_PER_REQUEST):
        body = {"corpus_id": "docs", "documents": documents[start : start + DOCUMENTS_PER_REQUEST]}
        daemon.http.post("/v1/local/ingest", json=body).raise_for_status()
    return time.perf_counter() - began


def over_http(machine: Machine):
    connection = http.client.HTTPConnection("127.0.0.1", machine.http_port)

    def ask(question):
        connection.request("POST", "/v1/query/text-search", json.dumps({"query": " ".join(question)}).encode())
        return json.load(connection.getresponse())["results"]

    return ask


def fts5(chunks: list[str]):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE chunks USING fts5(text, tokenize=porter)")
    db.executemany("INSERT INTO chunks VALUES (?)", zip(chunks))
    query = "SELECT text FROM chunks WHERE chunks MATCH ? ORDER BY rank LIMIT 10"
    return lambda question: db.execute(query, (" OR ".join(f'"{word}"' for word in question),)).fetchall()


def tantivy_alone(chunks: list[str], folder: str):
    schema = tantivy.SchemaBuilder().add_text_field("text", stored=True, tokenizer_name="en_stem").build()
    Path(folder, "tantivy").mkdir()
    index = tantivy.Index(schema, str(Path(folder, "tantivy")))
    writer = index.writer(num_threads=1)
    for text in chunks:
        writer.add_document(tantivy.Document(text=text))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()

    def ask(question):
        hits = searcher.search(index.parse_query(" ".join(question[:4]), ["text"]), 10).hits
        return [searcher.doc(address)["text"] for _, address in hits]

    return ask


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:2])))
