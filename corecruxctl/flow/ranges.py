"""Ranges of confidence, written as in mathematics: "[0.3, 0.7)"."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

_NUMBER = r"\s*(\d+\.?\d*|\.\d+)\s*"
_RANGE = re.compile(rf"\s*([\[(]){_NUMBER},{_NUMBER}([\])])\s*", re.ASCII)


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    has_low: bool
    has_high: bool

    @classmethod
    def parse(cls, text: str) -> "Range":
        if not (isinstance(text, str) and (found := _RANGE.fullmatch(text))):
            raise ValueError(f'{text!r:.60} is not a range. Write it like "[0.3, 0.7)".')
        parsed = cls(float(found[2]), float(found[3]), found[1] == "[", found[4] == "]")
        if parsed.high > 1 or (parsed.low + parsed.high) / 2 not in parsed:
            raise ValueError(f"The range {text} is empty, or goes past 1.")
        return parsed

    @classmethod
    def parse_apart(cls, texts: Sequence[str]) -> list["Range"]:
        ranges = [cls.parse(text) for text in texts]
        for (first, one), (second, other) in itertools.combinations(zip(texts, ranges, strict=True), 2):
            middle = (max(one.low, other.low) + min(one.high, other.high)) / 2
            if middle in one and middle in other:
                raise ValueError(f"The ranges {first} and {second} overlap.")
        return ranges

    def __contains__(self, value: object) -> bool:
        if isinstance(value, bool) or not isinstance(value, int | float):
            return False
        above = value >= self.low if self.has_low else value > self.low
        return above and (value <= self.high if self.has_high else value < self.high)
