"""Matching, counting and ranking rows. Everything is counted among the rows that the caller may see."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from corecruxd.recall.columns import Columns, Floats, Indices, Mask
from corecruxd.recall.index import TermIndex
from corecruxd.recall.terms import fold_word, literal_terms, relevance_terms

_NONE: Indices = np.empty(0, np.intp)
_PAGE_SCAN = 8192
_LATE_ROWS = 1024


@dataclass
class Ranking:
    rows: list[int]
    scores: list[float] | None
    total: int
    below_floor: int


@dataclass
class Selection:
    """The rows in the admitted `groups`, among `within` if given, that were valid at `as_of` if given."""

    columns: Columns
    index: TermIndex
    groups: Mask
    within: Indices | None = None
    as_of: int | None = None

    def count(self) -> int:
        if self.within is None and self.as_of is None:
            return self.columns.count(self.groups)
        return len(self.rows())

    def rows(self) -> Indices:
        if self.within is not None:
            return self._admit(self.within)
        return self._admit_range(0, self.columns.size)

    def newest(self, before: int, limit: int) -> list[int]:
        """The last `limit` rows numbered below `before`, newest first, without visiting the rest."""
        if self.within is not None:
            rows = self.rows()
            return list(rows[rows < before][::-1][:limit].tolist())
        found: list[int] = []
        end = min(before, self.columns.size)
        while end > 0 and len(found) < limit:
            start = max(end - _PAGE_SCAN, 0)
            found += self._admit_range(start, end)[::-1][:limit].tolist()
            end = start
        return found[:limit]

    def containing(self, term: str, *, folded: bool) -> Indices:
        rows = self.index.find(term, folded=folded).astype(np.intp)
        if self.within is not None:
            rows = rows[np.isin(rows, self.within, assume_unique=True)]
        return self._admit(rows)

    def containing_any(self, query: str) -> Indices:
        found = [self.containing(term, folded=False) for term in literal_terms(query)]
        return _accumulate(found, None, self.columns.size)[0]

    def containing_all(self, query: str) -> "Selection":
        narrowed = self
        for term in filter(None, map(fold_word, literal_terms(query))):
            narrowed = Selection(
                self.columns, self.index, self.groups, narrowed.containing(term, folded=True), self.as_of
            )
        return narrowed

    def rank(self, query: str, *, by_relevance: bool, now: int, floor: float | None, limit: int) -> Ranking:
        columns, scores = self.columns, None
        if not query.split():
            rows = self.rows()
        elif by_relevance:
            rows, scores = self.score(query)
        else:
            rows = self.containing_any(query)
        matched = len(rows)
        if floor:
            kept = columns.effective_confidence(rows, now) >= floor
            rows, scores = rows[kept], None if scores is None else scores[kept]
        total = len(rows)
        rows, scores = self._contenders(rows, scores, now, limit)
        keys: list[_Key] = [
            lambda at: columns.effective_confidence(rows[at], now),
            lambda at: columns.stored_at.take(rows[at]),
            rows.__getitem__,
        ]
        best = _top(len(rows), keys if scores is None else [scores.__getitem__, *keys], limit)
        best_scores = None if scores is None else scores[best].tolist()
        return Ranking(rows[best].tolist(), best_scores, total, matched - total)

    def _contenders(self, rows: Indices, scores: Floats | None, now: int, limit: int) -> tuple[Indices, Floats | None]:
        """Drop rows that cannot win: once `limit` late rows have full confidence, an older one needs a higher score."""
        if len(rows) <= 2 * _LATE_ROWS or not 0 < limit <= _LATE_ROWS:
            return rows, scores
        late = rows[-_LATE_ROWS:]
        sure = self.columns.effective_confidence(late, now) >= 1
        if np.count_nonzero(sure) < limit:
            return rows, scores
        times = self.columns.stored_at.take(late[sure])
        late_scores = np.zeros(len(times)) if scores is None else scores[-_LATE_ROWS:][sure]
        last_in = np.lexsort((times, late_scores))[-limit]
        start = np.searchsorted(rows, self.columns.first_stored_since(times[last_in]))
        if scores is None:
            return rows[start:], None
        kept = np.concatenate([np.flatnonzero(scores[:start] > late_scores[last_in]), np.arange(start, len(rows))])
        return rows[kept], scores[kept]

    def score(self, query: str) -> tuple[Indices, Floats | None]:
        """Each term adds the rarity of the rarest of its forms that the row contains."""
        population = self.count()
        found, weights = [], []
        for forms in relevance_terms(query):
            by_form = sorted((self.containing(form, folded=True) for form in forms), key=len, reverse=True)
            # The stem is part of every other form, so the longest list holds all the rest.
            rows = by_form[0]
            weight = np.full(len(rows), rarity(len(rows), population))
            for rarer in by_form[1:]:
                if len(rarer) < len(rows):
                    weight[np.searchsorted(rows, rarer)] = rarity(len(rarer), population)
            found.append(rows)
            weights.append(weight)
        return _accumulate(found, weights, self.columns.size)

    def _admit(self, rows: Indices) -> Indices:
        admitted = self.groups.take(self.columns.group.take(rows))
        return self._valid(rows if admitted.all() else rows[admitted])

    def _admit_range(self, start: int, end: int) -> Indices:
        return self._valid(np.flatnonzero(self.groups.take(self.columns.group[start:end])) + start)

    def _valid(self, rows: Indices) -> Indices:
        if self.as_of is None:
            return rows
        return rows[(self.columns.since.take(rows) <= self.as_of) & (self.as_of < self.columns.until.take(rows))]


def rarity(matches: int, population: int) -> float:
    return math.log(1 + (max(population - matches, 0) + 0.5) / (matches + 0.5))


def _accumulate(found: list[Indices], weights: list[Floats] | None, size: int) -> tuple[Indices, Floats | None]:
    """The union of ordered row lists, and each row's summed weight."""
    if len(found) <= 1:
        return (found[0], weights[0] if weights else None) if found else (_NONE, None)
    if sum(map(len, found)) * 8 > size:
        seen = np.zeros(size, np.bool_)
        for rows in found:
            seen[rows] = True
        union = np.flatnonzero(seen)
        if weights is None:
            return union, None
        return union, np.bincount(np.concatenate(found), np.concatenate(weights), size).astype(np.float64)[union]
    # A stable sort merges the ordered runs, and keeps each row's weights in the order of the terms.
    joined = np.concatenate(found)
    order = np.argsort(joined, kind="stable")
    joined = joined[order]
    is_first = np.diff(joined, prepend=-1) != 0
    if weights is None:
        return joined[is_first], None
    return joined[is_first], np.bincount(np.cumsum(is_first) - 1, np.concatenate(weights)[order]).astype(np.float64)


_Key = Callable[[Indices], npt.NDArray[Any]]


def _top(count: int, keys: Sequence[_Key], limit: int) -> Indices:
    """Positions of the `limit` greatest by the keys in turn. A later key is computed only for the ties."""
    chosen, tied = [], np.arange(count)
    wanted = limit
    for key in keys:
        if len(tied) <= max(wanted, 256):
            break
        values = key(tied)
        greatest = values.max()
        # Selection is slow on many equal values, which is just the usual case for confidence and score.
        if np.count_nonzero(at_cut := values == greatest) < wanted:
            cut = np.partition(values, -wanted)[-wanted]
            chosen.append(tied[values > cut])
            wanted -= len(chosen[-1])
            at_cut = values == cut
        tied = tied[at_cut]
    finalists = np.concatenate([*chosen, tied])
    return finalists[np.lexsort([key(finalists) for key in reversed(keys)])[::-1][:limit]]
