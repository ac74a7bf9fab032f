"""Checking schemas and payloads in a child process, which starts when it is first needed."""

import asyncio
import contextlib
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from corecruxd.core.fold import View
from corecruxd.settings import Settings
from corecruxd.wire.problems import Problem

_SECONDS = 3
_WORKER = Path(__file__).with_name("schema_worker.py")


class Validator(View):
    def __init__(self, db: sqlite3.Connection, directory: Path, settings: Settings) -> None:
        self._worker: subprocess.Popen[bytes] | None = None
        # One thread, so that a caller who gives up never leaves an answer for the next to read.
        self._thread = ThreadPoolExecutor(1, "schemas")

    async def check(self, refusal: str, **request: object) -> None:
        """`request` is a `schema`, with or without a `payload`."""
        line = msgspec.json.encode(request) + b"\n"
        if faults := await asyncio.get_running_loop().run_in_executor(self._thread, self._ask, line):
            raise Problem(422, f"{refusal}: {'; '.join(faults)}.", "SCHEMA_VIOLATION", errors=faults)

    def _ask(self, line: bytes) -> list[str]:
        if self._worker is None or self._worker.poll() is not None:
            self._stop()
            command = [sys.executable, "-P", str(_WORKER), str(_SECONDS)]
            self._worker = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
        assert self._worker.stdin and self._worker.stdout
        began = time.monotonic()
        with contextlib.suppress(OSError, msgspec.DecodeError):
            self._worker.stdin.write(line)
            self._worker.stdin.flush()
            return msgspec.json.decode(self._worker.stdout.readline(), type=list[str])
        self._stop()
        if time.monotonic() - began < _SECONDS:
            raise Problem(503, "The process that checks schemas stopped; nothing was stored. Try again.")
        detail = f"The schema took over {_SECONDS} seconds to check. Simplify its patterns, or send a smaller payload."
        raise Problem(422, detail, "SCHEMA_TOO_SLOW")

    def _stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            with contextlib.suppress(OSError), worker:
                worker.kill()

    async def close(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._stop)
        self._thread.shutdown()
