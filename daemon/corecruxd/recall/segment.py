"""An immutable slice of the term index: a run of rows, their distinct words, and where each word occurs.

Every position in the vocabulary is also kept in order of the eight bytes that start there, so a substring of any
word is found by binary search, however large the vocabulary grows.
"""

import bisect
import itertools
import mmap
import os
import struct
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import numpy.typing as npt
from blake3 import blake3

from corecruxd.files import create_private, sync_file
from corecruxd.recall.terms import fold_word

Rows = npt.NDArray[np.uint32]
NO_ROWS: Rows = np.empty(0, np.uint32)

_WINDOW = 8
# Starts the accent-free copy of a word. The byte never occurs in UTF-8, so no query can match it.
_FOLDED = b"\xff"
# First and end row, then the lengths of the text and of the four arrays.
_FOOTER = struct.Struct("<7Q")
_CHECKSUM_BYTES = 32
_FEW = 32


@dataclass(frozen=True)
class Segment:
    first: int
    end: int
    # The words, each followed by a newline, then padding; `word_starts` ends with the length of that text.
    text: bytes | mmap.mmap
    word_starts: Rows
    suffixes: Rows
    posting_starts: Rows
    postings: Rows

    @property
    def rows(self) -> int:
        return self.end - self.first

    @property
    def text_bytes(self) -> int:
        return int(self.word_starts[-1])

    @classmethod
    def build(cls, first: int, texts: Sequence[str]) -> Self:
        """`texts` are lower-cased, one for each row from `first` on."""
        rows_of: defaultdict[str, list[int]] = defaultdict(list)
        for row, text in enumerate(texts, first):
            for word in set(text.split()):
                rows_of[word].append(row)
        words = [word.encode() for word in rows_of]
        lists = list(rows_of.values())
        for word, rows in rows_of.items():
            if not word.isascii() and (folded := fold_word(word)) != word:
                words.append(_FOLDED + folded.encode())
                lists.append(rows)
        counts = np.fromiter(map(len, lists), np.int64, len(lists))
        postings = np.fromiter(itertools.chain.from_iterable(lists), np.uint32)
        return cls._assemble(first, first + len(texts), words, counts, postings)

    @classmethod
    def merge(cls, parts: Sequence["Segment"], without: Rows = NO_ROWS) -> Self:
        """Join neighbouring segments. Words that only the rows in `without` held are gone from the result."""
        numbers: defaultdict[bytes, int] = defaultdict(itertools.count().__next__)
        word_of_posting = []
        for part in parts:
            renumbered = np.array([numbers[word] for word in part.text[: part.text_bytes].split(b"\n")[:-1]], np.uint32)
            word_of_posting.append(np.repeat(renumbered, np.diff(part.posting_starts)))
        word_numbers, postings = np.concatenate(word_of_posting), np.concatenate([part.postings for part in parts])
        if len(without):
            kept = ~np.isin(postings, without)
            word_numbers, postings = word_numbers[kept], postings[kept]
        counts = np.bincount(word_numbers, minlength=len(numbers))
        words = list(itertools.compress(numbers, counts.tolist()))
        postings = postings[np.argsort(word_numbers, kind="stable")]
        return cls._assemble(parts[0].first, parts[-1].end, words, counts[counts > 0], postings)

    @classmethod
    def _assemble(cls, first: int, end: int, words: list[bytes], counts: npt.NDArray[np.int64], postings: Rows) -> Self:
        text = b"\n".join([*words, b""])
        length = len(text)
        text += b"\n" * (_WINDOW + -length % 4)
        is_break = np.frombuffer(text, np.uint8, length) == ord("\n")
        positions = np.flatnonzero(~is_break).astype(np.uint32)
        windows = np.ndarray((length,), ">u8", text, strides=(1,))
        suffixes = positions[np.argsort(windows[positions].astype(np.uint64))]
        word_starts = np.concatenate(([0], np.flatnonzero(is_break) + 1)).astype(np.uint32)
        posting_starts = np.concatenate(([0], np.cumsum(counts))).astype(np.uint32)
        return cls(first, end, text, word_starts, suffixes, posting_starts, postings)

    def find(self, term: bytes, *, folded: bool) -> Rows:
        """The rows, in order, with a word that contains `term`; with `folded`, accent-free copies count too."""
        positions = self._positions(term)
        if not len(positions):
            return NO_ROWS
        words = np.searchsorted(self.word_starts, np.sort(positions), "right") - 1
        if not folded:
            words = words[np.frombuffer(self.text, np.uint8)[self.word_starts[words]] != _FOLDED[0]]
        starts, ends = self.posting_starts[words], self.posting_starts[words + 1]
        if len(words) == 1:
            return self.postings[starts[0] : ends[0]]
        lengths = (ends - starts).astype(np.int64)
        offsets = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
        return self._distinct(self.postings[offsets + np.arange(len(offsets))])

    def _distinct(self, rows: Rows) -> Rows:
        if len(rows) * 32 < self.rows:
            return np.array(sorted(set(rows.tolist())), np.uint32)
        seen = np.zeros(self.rows, np.bool_)
        seen[rows - self.first] = True
        return (np.flatnonzero(seen) + self.first).astype(np.uint32)

    def _positions(self, term: bytes) -> Rows:
        if len(term) <= _WINDOW:
            return self._starting_with(term)
        # Narrow by the rarer end of the term, then compare the rest.
        shift, positions = 0, self._starting_with(term[:_WINDOW])
        if len(positions) > _FEW and len(by_end := self._starting_with(term[-_WINDOW:])) < len(positions):
            shift, positions = len(term) - _WINDOW, by_end
        if len(positions) > _FEW or shift:
            positions = positions[positions >= shift] - shift
            positions = positions[positions <= max(self.text_bytes - len(term), 0)]
            text = np.frombuffer(self.text, np.uint8)
            for index, byte in enumerate(term[:64]):
                if len(positions) <= _FEW:
                    break
                positions = positions[text[positions + index] == byte]
        return np.array([at for at in positions.tolist() if self.text[at : at + len(term)] == term], np.uint32)

    def _starting_with(self, prefix: bytes) -> Rows:
        text, size, suffixes = self.text, len(prefix), self.suffixes.data

        def key(at: int) -> bytes:
            return text[at : at + size]

        low = bisect.bisect_left(suffixes, prefix, key=key)
        if low == len(suffixes) or key(suffixes[low]) != prefix:
            return NO_ROWS
        return self.suffixes[low : bisect.bisect_right(suffixes, prefix, low, key=key)]

    def save(self, path: Path) -> None:
        arrays = (self.word_starts, self.suffixes, self.posting_starts, self.postings)
        footer = _FOOTER.pack(self.first, self.end, len(self.text), *map(len, arrays))
        scratch, checksum = path.with_suffix(".tmp"), blake3()
        with open(create_private(scratch), "wb") as file:
            for block in (self.text[:], *(array.tobytes() for array in arrays), footer):
                file.write(block)
                checksum.update(block)
            file.write(checksum.digest())
            file.flush()
            sync_file(file.fileno())
        os.replace(scratch, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Map a saved segment, so that only the pages in use take memory. Raises ValueError if it is damaged."""
        with path.open("rb") as file:
            remaining, checksum = os.fstat(file.fileno()).st_size - _CHECKSUM_BYTES, blake3()
            while remaining > 0 and (block := file.read(min(remaining, 1 << 20))):
                checksum.update(block)
                remaining -= len(block)
            if checksum.digest() != file.read():
                raise ValueError(f"{path.name} does not match its checksum")
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        first, end, offset, *lengths = _FOOTER.unpack_from(mapped, len(mapped) - _CHECKSUM_BYTES - _FOOTER.size)
        arrays = []
        for length in lengths:
            arrays.append(np.frombuffer(mapped, np.uint32, length, offset))
            offset += 4 * length
        return cls(first, end, mapped, *arrays)
