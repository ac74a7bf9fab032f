"""Cutting notes, in Markdown or plain text, into sentences and shell commands."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

# Rules see nothing longer, which bounds the work of every pattern.
LONGEST = 400
# A line this long that ends without a full stop was probably wrapped.
_WRAPPED = 55
_SHELLS = ("", "sh", "bash", "zsh", "fish", "shell", "console", "powershell", "ps1", "cmd")

_FENCE = re.compile(r"(?:```++|~~~++) *+(\w*+)")
_HEADING = re.compile(r"#{1,6} ++(.++)|(?:\*\*)?+([^\W\d][\w /&-]{0,40}+)(?::\*\*|\*\*:?|:)\Z")
_RULER = re.compile(r"[-=*_|: ]{3,}+\Z")
_BULLET = re.compile(r"(?:[-*+•–]|\d{1,3}[.)]) ++")
_SPEAKER = re.compile(r"(?:user|human|assistant|note|nb|important): ++", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.) (?=[A-Z`\"])")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u200b\u2060\ufeff]")


class Statement(NamedTuple):
    line: int
    text: str
    heading: str
    is_command: bool = False
    is_item: bool = False


def _sentences(block: Statement) -> Iterator[Statement]:
    for sentence in _SENTENCE_END.split(block.text):
        text = sentence if "`" in sentence and "/**" in sentence else sentence.replace("**", "")
        yield block._replace(text=text if len(text) <= LONGEST else "")


def _command(number: int, line: str, heading: str) -> Statement:
    text = line.removeprefix("$ ")
    return Statement(number, text if len(text) <= LONGEST else "", heading, is_command=True)


def statements(text: str) -> Iterator[Statement]:
    """One with no text stands for what was passed over, so that a caller can pause between any two lines."""
    heading, fence, nothing = "", None, Statement(0, "", "")
    block, parts, continued = nothing, list[str](), ""
    for number, raw in enumerate([*re.split(r"\r\n?|\n", text), ""], 1):
        line = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", raw)).split()).lstrip("> ")
        opening, bullet = _FENCE.match(line), _BULLET.match(line)
        title = _HEADING.match(line)
        plain = line and not (opening or bullet or title or line.startswith(("|", "$ ")) or _RULER.match(line))
        if parts and plain and _goes_on(parts[-1], line, indented=block.is_item and raw[:1].isspace()):
            parts.append(line)
            yield nothing
            continue
        if parts:
            yield from _sentences(block._replace(text=" ".join(parts)))
        parts = []
        yield nothing
        if opening:
            fence, continued = opening[1].lower() if fence is None else None, ""
        elif fence is not None:
            if line.endswith("\\"):
                continued = (continued + line[:-1])[: LONGEST + 1]
            elif fence in _SHELLS and line and not line.startswith("#"):
                yield _command(number, continued + line, heading)
                continued = ""
        elif line.startswith("$ "):
            yield _command(number, line, heading)
        elif title:
            heading = (title[1] or title[2])[:80].lower()
        elif line and not _RULER.match(line):
            line = line[bullet.end() :] if bullet else line
            if line.startswith("|"):
                line = ": ".join(cell.strip() for cell in line.strip("|").split("|"))
            speaker = _SPEAKER.match(line)
            block = Statement(number, "", heading, is_item=bool(bullet))
            parts = [line[speaker.end() :] if speaker else line.removeprefix("[x] ")]


def _goes_on(before: str, line: str, *, indented: bool) -> bool:
    if indented:
        return True
    unfinished = len(before) >= _WRAPPED and before[-1] not in ".!?:"
    return unfinished and not re.match(r"[\w ]{1,30}+: |(?:Always|Never|We|Use|Do|Don't|The|Run)\b", line)
