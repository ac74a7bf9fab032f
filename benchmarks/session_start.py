"""A whole SessionStart against a real daemon, as a multiple of `python -c pass`, and a hook's worst case.

Run as `python -m benchmarks.session_start`. Exits 1 past 3x, or past 2 s with a daemon that never answers.
"""

import json
import shlex
import socket
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.machine import Machine

ROUNDS = 31
FACTS = 200
MAX_RATIO = 3
MAX_SECONDS = 2
BARE = "python -c pass"


def timed(machine: Machine, command: list[str], event: str, env: dict[str, str] | None = None) -> tuple[float, str]:
    started = time.perf_counter()
    done = machine.run(*command, stdin=event, env=env, timeout=None)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - started, done.stdout


def measure(machine: Machine) -> bool:
    daemon = machine.serve()
    project = machine.home / "app"
    for words in (
        "init app",
        "-C app -c user.name=Test -c user.email=test@example.invalid commit --allow-empty -m first",
        "-C app remote add origin git@example.com:team/app.git",
    ):
        machine.run("git", *words.split()).check_returncode()
    settings = Path(machine.ctl_json("hooks", "install", "--user", "--endpoint", machine.url)["path"])
    installed = json.loads(settings.read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    event = json.dumps({"session_id": "benchmark", "cwd": str(project), "source": "startup"})
    commands = {
        BARE: [sys.executable, "-c", "pass"],
        "crux-hook session-start": ["crux-hook", "session-start"],
        "installed hook, through sh": ["sh", "-c", installed],
    }
    for command in commands.values():
        timed(machine, command, event)
    for number in range(FACTS):
        daemon.put("project:app", f"decision-{number}", f"Service {number} retries twice, then pages the owner.")

    samples: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(ROUNDS):
        for name, command in commands.items():
            seconds, output = timed(machine, command, event)
            assert name == BARE or "pages the owner" in output, f"{name} gave no memory"
            samples[name].append(seconds)
    medians = {name: statistics.median(times) for name, times in samples.items()}
    for name, median in medians.items():
        print(f"{name:<28}{median * 1000:7.1f} ms  {median / medians[BARE]:.2f}x")

    with socket.create_server(("127.0.0.1", 0)) as silent:
        env = {"CRUX_HTTP_URL": f"http://127.0.0.1:{silent.getsockname()[1]}"}
        worst = max(timed(machine, shlex.split(installed), event, env)[0] for _ in range(3))
    print(f"{'daemon never answers':<28}{worst * 1000:7.1f} ms")
    return max(medians.values()) <= MAX_RATIO * medians[BARE] and worst < MAX_SECONDS


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder) / "home")
        try:
            return 0 if measure(machine) else 1
        finally:
            machine.close()


if __name__ == "__main__":
    sys.exit(main())
