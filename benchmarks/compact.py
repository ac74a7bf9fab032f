"""What compaction adds to a running daemon's memory, and how long requests wait meanwhile.

python -m benchmarks.compact [FACTS [DELETED_SHARE]]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks import big_store
from tests.support.machine import Machine

MOST_ADDED_MB = 300


def main(facts: int = 1_000_000, deleted_share: float = 0.1) -> int:
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder))
        big_store.build(machine.data_dir, facts, deleted_share)
        # The first start folds the whole journal; the one measured finds derived/ as a restart would.
        fold = "import sys, pathlib, corecruxd.offline as o\nwith o.opened(pathlib.Path(sys.argv[1])): pass"
        subprocess.run([sys.executable, "-c", fold, machine.data_dir], env=machine.env, check=True)
        try:
            return measure(machine, facts)
        finally:
            machine.close()


def measure(machine: Machine, facts: int) -> int:
    daemon = machine.serve()
    process = psutil.Process(daemon.process.pid)

    def waits(number: int) -> tuple[float, float]:
        began = time.perf_counter()
        daemon.recall(f"{facts - 1 - number * 7919 % (facts // 2)})")
        read = time.perf_counter()
        daemon.put("benchmark", f"k{number}", "written meanwhile")
        return read - began, time.perf_counter() - read

    daemon.http.post(daemon.mcp_url, json={"jsonrpc": "2.0", "id": 1, "method": "ping"})
    idle = [waits(number) for number in range(500)]
    before = peak = process.memory_info().rss
    body = {"actionType": "compact-facts", "reason": "benchmark"}
    path = f"/v1/admin/actions/{daemon.http.post('/v1/admin/actions', json=body).json()['action']['actionId']}"
    busy = []
    while not (action := daemon.get(path)).get("finishedAtUnixMs"):
        busy.append(waits(len(idle) + len(busy)))
        peak = max(peak, process.memory_info().rss)
    result, added = action["result"], (peak - before) / 2**20
    print(f"{facts:,} facts, {result['factsDropped']:,} erased in {result['tookMs'] / 1000:.0f} s")
    print(f"memory: {before / 2**20:.0f} MB before, at most {added:.0f} MB more (target: under {MOST_ADDED_MB})")
    for column, name in enumerate(("recall", "write")):
        calm, during = ([pair[column] for pair in pairs] for pairs in (idle, busy))
        ratio = statistics.quantiles(during, n=100)[98] / statistics.quantiles(calm, n=100)[98]
        print(f"{name}: p99 {ratio:.1f}x idle, longest {max(during) * 1000:.0f} ms")
    return added >= MOST_ADDED_MB


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:2]), *map(float, sys.argv[2:3])))
