"""How many entries were written lately."""

import time
from collections import Counter

SECONDS, SPANS = 10, 60


class Activity:
    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()

    def add(self, entries: int) -> None:
        self._counts[int(time.monotonic() // SECONDS)] += entries
        if len(self._counts) > SPANS:
            del self._counts[min(self._counts)]

    def recent(self) -> list[int]:
        now = int(time.monotonic() // SECONDS)
        return [self._counts[span] for span in range(now - SPANS + 1, now + 1)]
