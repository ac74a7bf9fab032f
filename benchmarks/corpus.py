"""Made-up facts and queries, the same on every run.

A value is 6 to 20 words drawn by Zipf's law from 50,000, and one in five ends in an id of its own.
"""

import itertools
import random
from collections.abc import Iterator

_chance = random.Random(1)
_SYLLABLES = [first + second for first in "bcdfghklmnprstvwz" for second in ("a", "e", "i", "o", "u", "ar", "en", "ol")]
_made = ("".join(_chance.choices(_SYLLABLES, k=_chance.randint(3, 4))) for _ in range(60_000))
WORDS = list(dict.fromkeys(_made))[:50_000]
_WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))

# Of a million facts, a rare word is in about 30, a common one in 100,000 to 200,000, and one of four terms in 30,000.
QUERIES = {
    "rare": WORDS[38_000:38_007],
    "common": WORDS[4:11],
    "four terms": [" ".join(WORDS[rank : rank + 4]) for rank in range(130, 158, 4)],
    "two characters": ["ba", "ke", "mi", "ro", "tu", "vo", "zi"],
}


def words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=_WEIGHTS, k=count))


def facts(count: int, first: int = 0) -> Iterator[dict]:
    chance = random.Random(first)
    for number in range(first, first + count):
        own_id = f" #{chance.getrandbits(40):010x}" if number % 5 == 0 else ""
        yield {
            "entity": f"project:service-{number // 200}",
            "key": f"note-{number % 200}",
            "value": words(chance, chance.randint(6, 20)) + own_id,
            "confidence": chance.choice((0.5, 0.8, 0.9, 1.0, 1.0)),
        }
