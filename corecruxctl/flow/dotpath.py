"""Paths into JSON data, such as `.files[0].name` or `.["a key"]`."""

import re
from typing import Any

import msgspec

from corecruxctl.flow.errors import FlowError

Path = tuple[str | int, ...]
_PART = re.compile(r"""\.([\w-]+)|\.?\[(-?[0-9]{1,9})\]|\.?\[(?:"([^"]*)"|'([^']*)')\]|\."([^"]*)\"""")
_KINDS = {dict: "an object", list: "a list", str: "text", bool: "true or false", type(None): "null"}


def parse(text: str) -> Path:
    """The first dot may be left out, and a lone dot is the whole value. Raises ValueError."""
    dotted = text.strip() if text.strip().startswith((".", "[")) else f".{text.strip()}"
    path: list[str | int] = []
    at = int(dotted == ".")
    while at < len(dotted):
        if not (found := _PART.match(dotted, at)):
            raise ValueError(f'`{text:.80}` is not a path. Write it like a.b[0] or a["some key"].')
        path.append(int(found[2]) if found[2] else found[found.lastindex or 1])
        at = found.end()
    return tuple(path)


def follow(value: Any, path: Path, name: str) -> Any:
    """`name` is what to call `value` if the path leads nowhere."""
    for part in path:
        if isinstance(value, dict):
            if part not in value:
                keys = ", ".join(f"{key:.40}" for key in list(value)[:12]) + ", …" * (len(value) > 12)
                raise FlowError(f"{name} has no `{part}`. " + (f"It has: {keys}." if value else "It is empty."))
            value = value[part]
        elif isinstance(value, list) and re.fullmatch(r"-?[0-9]{1,9}", str(part)):
            if not -len(value) <= int(part) < len(value):
                raise FlowError(f"{name} has no item {part}, since its length is {len(value)}.")
            value = value[int(part)]
        else:
            raise FlowError(f"{name} is {kind_of(value)}, so it has no `{part}`.")
        name += f"[{part}]" if isinstance(part, int) else f".{part}"
    return value


def kind_of(value: Any) -> str:
    return _KINDS.get(type(value), "a number")


def as_text(value: Any) -> str:
    """Text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
