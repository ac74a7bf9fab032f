"""`{{ input.x }}` and `{{ steps.NAME.output }}`. Text is split once, so what is put in is never expanded again."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from corecruxctl.flow import dotpath
from corecruxctl.flow.errors import FlowError
from corecruxctl.flow.runbook.faults import Faults, suggest
from corecruxctl.flow.runbook.source import Node

_TEMPLATE = re.compile(r"""\{\{\s*+(?:(?P<quote>["'])\{\{(?P=quote)\s*+\}\}|(?P<inside>[^{}\n]{0,1000}+)\}\})?""")
_LITERAL = 'For a literal {{, write {{ "{{" }}.'
_FILTERS = ("trim", "from_json")


@dataclass(frozen=True)
class Reference:
    """Without a `step` it is to the input. For a step, `path` begins with `output` or `confidence`."""

    text: str
    line: int
    step: str | None
    path: dotpath.Path
    filters: tuple[str, ...]

    def taken_from(self, root: Any) -> Any:
        try:
            value = dotpath.follow(root, self.path, "input" if self.step is None else f"steps.{self.step}")
            for name in self.filters:
                value = dotpath.as_text(value).strip() if name == "trim" else _from_json(value)
        except FlowError as error:
            raise FlowError(f"{{{{ {self.text} }}}} has no value: {error}") from None
        return value


@dataclass(frozen=True)
class Template:
    parts: tuple[str | Reference, ...]
    # One that is a single reference keeps the value's type, unless this is set.
    as_text: bool = False

    @property
    def is_whole(self) -> bool:
        return len(self.parts) == 1 and not self.as_text


Lookup = Callable[[Reference], Any]


def compiled(node: Node, faults: Faults) -> Any:
    """Plain data, with a Template for each text that refers to something."""
    if isinstance(node.value, dict):
        for key, child in node.value.items():
            if re.search(r"\{\{\s*(input|steps)\b", key):
                faults.add(child.key_line, "A key cannot hold a template. Put it in a value.")
        return {key: compiled(child, faults) for key, child in node.value.items()}
    if isinstance(node.value, list):
        return [compiled(child, faults) for child in node.value]
    if not isinstance(node.value, str):
        return node.value
    parts: list[str | Reference] = []
    end = 0
    for found in _TEMPLATE.finditer(node.value):
        parts.append(node.value[end : found.start()])
        end, line = found.end(), node.line_at(found.start())
        try:
            parts.append("{{" if found["quote"] else _reference(found["inside"], line))
        except ValueError as error:
            faults.add(line, str(error))
            return Template(("",))
    parts = [part for part in (*parts, node.value[end:]) if part]
    texts = [part for part in parts if isinstance(part, str)]
    return "".join(texts) if len(texts) == len(parts) else Template(tuple(parts))


def references(value: Any) -> Iterator[Reference]:
    if isinstance(value, Template):
        yield from (part for part in value.parts if isinstance(part, Reference))
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from references(child)


def resolved(value: Any, lookup: Lookup) -> Any:
    if isinstance(value, dict):
        return {key: resolved(child, lookup) for key, child in value.items()}
    if isinstance(value, list):
        return [resolved(child, lookup) for child in value]
    if not isinstance(value, Template):
        return value
    found = [lookup(part) if isinstance(part, Reference) else part for part in value.parts]
    return found[0] if value.is_whole else "".join(map(dotpath.as_text, found))


def _reference(inside: str | None, line: int) -> Reference:
    if inside is None:
        raise ValueError(f"This {{{{ is not closed by }}}} on its line. {_LITERAL}")
    text = inside.strip()
    expression, *filters = (part.strip() for part in text.split("|"))
    shown = f"{{{{ {text:.80} }}}}"
    if not re.match(r"(input|steps)($|[.\[])", expression):
        raise ValueError(f"{shown} must begin with `input` or `steps.NAME.output`. {_LITERAL}")
    root, *path = dotpath.parse(expression)
    for name in filters:
        if name not in _FILTERS:
            raise ValueError(f"There is no filter `{name:.40}`. {suggest(name, _FILTERS)}")
    if root == "input":
        return Reference(text, line, None, tuple(path), tuple(filters))
    if len(path) < 2 or not (path[1] == "output" or path[1:] == ["confidence"]):
        name = str(path[0]) if path else "NAME"
        raise ValueError(f"{shown} must begin with `steps.{name}.output`, or be `steps.{name}.confidence`.")
    return Reference(text, line, str(path[0]), tuple(path[1:]), tuple(filters))


def _from_json(value: Any) -> Any:
    try:
        return msgspec.json.decode(dotpath.as_text(value).lstrip("\ufeff"))
    except (msgspec.DecodeError, RecursionError) as error:
        raise FlowError(f"it is not JSON ({error}).") from None
