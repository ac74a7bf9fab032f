"""Recall's p99 while the daemon imports, ingests or compacts, beside its p99 when idle.

python -m benchmarks.under_load [FACTS]

One client asks without pause, rare and common words by turns. The heavy work comes from another process, in the
batches that the commands send.
"""

import itertools
import json
import multiprocessing
import random
import sys
import time

from benchmarks import corpus
from benchmarks.rig import Client, Report, Rig, p99, seconds, serving
from corecruxd.wire.transfer import BATCH_RECORDS

MOST_ADDED_MB = 300
QUERIES = [query for pair in zip(corpus.QUERIES["rare"], corpus.QUERIES["common"], strict=True) for query in pair]


def imports(count: int) -> list[tuple[str, dict]]:
    firsts = range(count, count + 40_000, BATCH_RECORDS)
    return [("/v1/memory/import/records", {"facts": list(corpus.facts(BATCH_RECORDS, first))}) for first in firsts]


def ingests() -> list[tuple[str, dict]]:
    chance = random.Random(1)

    def documents(first: int) -> list[dict]:
        return [
            {"doc_id": str(number), "chunks": [{"text": corpus.words(chance, 120)} for _ in range(10)]}
            for number in range(first, first + 200)
        ]

    return [("/v1/local/ingest", {"corpus_id": "docs", "documents": documents(at)}) for at in range(0, 4000, 200)]


def send_all(port: int, requests: list[tuple[str, bytes]]) -> None:
    client = Client(port)
    for path, body in requests:
        if action := client.send("POST", path, body).get("action"):
            while not (action := client.send("GET", f"{path}/{action['actionId']}")).get("finishedAtUnixMs"):
                time.sleep(0.2)
            assert action["result"]["factsDropped"], action


def during(rig: Rig, requests: list[tuple[str, dict]]) -> tuple[list[float], float]:
    """How long each recall took, and the most memory that the daemon gained."""
    encoded = [(path, json.dumps(body).encode()) for path, body in requests]
    sender = multiprocessing.get_context("fork").Process(target=send_all, args=(rig.machine.http_port, encoded))
    times, before = [], rig.resident_mb()
    peak = before
    sender.start()
    for query in itertools.cycle(QUERIES):
        if not sender.is_alive():
            break
        times.append(seconds(rig.client.recall, query))
        peak = peak if len(times) % 20 else max(peak, rig.resident_mb())
    assert sender.exitcode == 0
    return times, peak - before


def main(facts: int = 1_000_000) -> int:
    report = Report()
    compaction = [("/v1/admin/actions", {"actionType": "compact-facts", "reason": "benchmark"})]
    with serving(facts, deleted_share=0.1) as rig:
        for name, requests in (("compaction", compaction), ("import", imports(facts)), ("ingest", ingests())):
            idle = p99([seconds(rig.client.recall, query) for query in QUERIES * 150])
            times, added = during(rig, requests)
            detail = f"{p99(times) * 1000:.1f} ms, idle {idle * 1000:.1f}, longest {max(times) * 1000:.0f}"
            report.row(f"recall p99 during {name}", p99(times) / idle, "x", detail, most=10)
            if name == "compaction":
                report.row("memory added by compaction", added, " MB", f"{sum(times):.0f} s", most=MOST_ADDED_MB)
    return report.missed


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:2])))
