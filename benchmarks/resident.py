"""Resident memory with a million facts, over a mixed load.

python -m benchmarks.resident [FACTS [SECONDS]]

One client without pause: of 20 requests 16 recall, one lists, one stores a fact, one corrects it and one deletes it.
"""

import itertools
import statistics
import sys
import time

from benchmarks import corpus
from benchmarks.rig import HELLO, Report, serving


def main(facts: int = 1_000_000, duration: int = 600) -> int:
    queries = itertools.cycle(query for four in zip(*corpus.QUERIES.values(), strict=True) for query in four)
    samples = []
    with serving(facts) as rig:
        client, end = rig.client, time.monotonic() + duration
        # A real client's handshake loads the MCP SDK, which then stays in memory.
        client.rpc("initialize", HELLO)
        for fact in corpus.facts(10**9, facts):
            for query in itertools.islice(queries, 8):
                client.recall(query)
                client.rpc("tools/call", {"name": "query_facts", "arguments": {"query": fact["value"][:40]}})
            client.send("GET", "/v1/facts/list")
            client.put(fact)
            client.send("DELETE", f"/v1/facts/{client.put(fact | {'value': 'corrected'})['fact_id']}")
            samples.append(rig.resident_mb())
            if time.monotonic() > end:
                break
    fifth = len(samples) // 5
    early, late = statistics.median(samples[fifth : 2 * fifth]), statistics.median(samples[-fifth:])
    report = Report()
    report.row("resident memory, peak", max(samples), " MB", f"{len(samples) * 20:,} requests", most=600)
    report.row("last fifth against the second", late / early, "x", f"{early:.0f} MB, then {late:.0f}", most=1.1)
    return report.missed


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:3])))
