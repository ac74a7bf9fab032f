"""A million facts: recall beside a scan, growth from 100,000, and restart beside parsing the journal.

python -m benchmarks.scale [FACTS]
"""

import heapq
import json
import statistics
import sys

from benchmarks import corpus
from benchmarks.rig import Report, Rig, medians, seconds, serving

FASTER_THAN_SCAN = {"rare": 25, "common": 25, "four terms": 25, "two characters": 5}


def main(facts: int = 1_000_000) -> int:
    report = Report()
    with serving(facts) as large:
        against_scan(report, large, facts)
        with serving(facts // 10) as small:
            growth(report, small, large, facts)
        with serving(0) as empty:
            restart(report, empty, large)
    return report.missed


def against_scan(report: Report, rig: Rig, count: int) -> None:
    facts = list(corpus.facts(count))
    texts = [f"{fact['entity']} {fact['key']} {fact['value']}".lower() for fact in facts]
    confidences = [fact["confidence"] for fact in facts]
    del facts

    def scan(query):
        found = [[row for row, text in enumerate(texts) if term in text] for term in query.split()]
        rows = found[0] if len(found) == 1 else sorted(set().union(*found))
        return len(rows), heapq.nlargest(20, reversed(rows), key=confidences.__getitem__)

    for kind, queries in corpus.QUERIES.items():
        for query in queries:
            (total, best), reply = scan(query), rig.client.recall(query, rank="confidence")
            assert total == reply["total_candidates"]
            assert [texts[row] for row in best] == ["{entity} {key} {value}".format_map(f) for f in reply["facts"]]
        scanned, ours = medians([scan, rig.client.recall], queries * 3)
        report.row(
            f"recall, {kind}", scanned / ours, "x", f"{ours:.2f} ms, scan {scanned:.0f}", least=FASTER_THAN_SCAN[kind]
        )


def growth(report: Report, small: Rig, large: Rig, count: int) -> None:
    before, after = medians([small.client.recall, large.client.recall], corpus.QUERIES["rare"] * 60)
    report.row("rare recall at 10x the facts", after / before, "x", f"{before:.2f} ms, then {after:.2f}", most=2.5)
    before, after = medians([small.client.put, large.client.put], list(corpus.facts(3000, count)))
    report.row("one write at 10x the facts", after / before, "x", f"{before:.2f} ms, then {after:.2f}", most=1.3)


def restart(report: Report, empty: Rig, large: Rig) -> None:
    def back_after_kill(rig):
        rig.client.put({"entity": "benchmark", "key": "last", "value": "written before the kill"})
        rig.daemon.kill()
        return seconds(lambda: (rig.start(), rig.client.recall("kill")["facts"][0]))

    def parse():
        with (large.machine.data_dir / "journal.jsonl").open("rb") as file:
            for line in file:
                json.loads(line)

    rounds = [(back_after_kill(large) - back_after_kill(empty), seconds(parse)) for _ in range(3)]
    added, parsed = map(statistics.median, zip(*rounds, strict=True))
    report.row("added to restart after SIGKILL", added / parsed, "x", f"{added:.2f} s, json {parsed:.1f}", most=0.5)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:2])))
