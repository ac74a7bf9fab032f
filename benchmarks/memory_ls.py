"""`memory ls` against a bare Typer command that makes the same one httpx call: python -m benchmarks.memory_ls"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.machine import BIN, Machine

TARGET = 1.3
ROUNDS = 20
FACTS = 1000

BARE = """\
import httpx
import typer


def main(url: str):
    print(httpx.get(url).raise_for_status().text)


typer.run(main)
"""


def seconds(machine: Machine, command: list[object]) -> float:
    began = time.perf_counter()
    done = machine.run(*command)
    elapsed = time.perf_counter() - began
    assert done.returncode == 0 and "project:shop" in done.stdout, done.stderr
    return elapsed


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        machine = Machine(Path(scratch))
        try:
            facts = [{"entity": "project:shop", "key": f"k{n}", "value": f"note {n} " * 10} for n in range(FACTS)]
            machine.serve().http.put("/v1/facts/bulk", json=facts).raise_for_status()
            machine.ctl("start", "--no-hooks")
            (machine.home / "bare.py").write_text(BARE)
            ours = [BIN / "corecruxctl", "memory", "ls"]
            bare = [sys.executable, "bare.py", f"{machine.url}/v1/facts/list?limit=20"]
            # Interleaved, so that load weighs on both alike; the first round only warms the caches.
            rounds = [(seconds(machine, ours), seconds(machine, bare)) for _ in range(ROUNDS + 1)][1:]
        finally:
            machine.close()
    ours_ms, bare_ms = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
    ratio = statistics.median(first / second for first, second in rounds)
    print(f"memory ls {ours_ms:.0f} ms, bare Typer and httpx {bare_ms:.0f} ms: {ratio:.2f}x (at most {TARGET}x)")
    return int(ratio > TARGET)


if __name__ == "__main__":
    sys.exit(main())
