"""What a language's reader makes of a file: nested scopes, the names bound in them, and the calls made there."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

Names = tuple[str, ...]
HTTP_METHODS = ("get", "post", "put", "patch", "delete", "head", "options")


class Ref(NamedTuple):
    """`path` inside `module`; without a module, `path` as seen from `scope`."""

    scope: "Scope"
    module: str | None
    path: Names = ()


class Local(NamedTuple):
    """A variable, which hides other meanings of its name between two offsets."""

    start: int = -1
    end: int = sys.maxsize


class Call(NamedTuple):
    path: Names
    line: int
    offset: int
    note: str | None = None


@dataclass(eq=False, repr=False)
class Scope:
    """A `block` or an `impl` is no node of the graph: what it holds belongs to the scope around it."""

    file: str
    language: str
    kind: str
    name: str
    line: int = 1
    parent: "Scope | None" = None
    children: list["Scope"] = field(default_factory=list)
    names: dict[str, list["Scope | Ref | Local"]] = field(default_factory=dict)
    exports: dict[str, list["Scope | Ref | Local"]] = field(default_factory=dict)
    stars: list[Ref] = field(default_factory=list)
    bases: list[Ref] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    imports: list[tuple[Ref, int]] = field(default_factory=list)
    # Python's `__all__`.
    public: set[str] | None = None

    def bind(self, name: str, meaning: "Scope | Ref | Local") -> None:
        self.names.setdefault(name, []).append(meaning)

    def open(self, kind: str, name: str, node: "Node", *, bound: bool = True) -> "Scope":
        child = Scope(self.file, self.language, kind, name, line_of(node), self)
        self.children.append(child)
        if bound and name:
            self.bind(name, child)
        return child

    def call(self, path: Names, node: "Node", note: str | None = None) -> None:
        self.calls.append(Call(path, line_of(node), node.start_byte, note))

    def outward(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def inward(self) -> Iterator["Scope"]:
        waiting = [self]
        while waiting:
            yield (scope := waiting.pop())
            waiting += reversed(scope.children)


Visits = Iterable[tuple["Node | None", Scope]]


class Reader:
    """Walks a syntax tree without recursion. `on_<type>` handles a node and names what to visit next."""

    def read(self, root: "Node", scope: Scope) -> None:
        waiting = [(root, scope)]
        while waiting:
            node, scope = waiting.pop()
            visits = getattr(self, f"on_{node.type}", inside)(node, scope)
            waiting += reversed([(child, within) for child, within in visits if child is not None])


def inside(node: "Node | None", scope: Scope) -> Visits:
    return [(child, scope) for child in parts(node)]


def parts(node: "Node | None") -> list["Node"]:
    return [child for child in node.named_children if not child.type.endswith("comment")] if node else []


def part(node: "Node | None", name: str) -> "Node | None":
    return node.child_by_field_name(name) if node else None


def text(node: "Node | None") -> str:
    return (node.text or b"")[:300].decode(errors="replace") if node else ""


def literal(node: "Node | None") -> str:
    """The content of a plain string, else nothing."""
    if node is None or node.type not in ("string", "string_literal", "template_string"):
        return ""
    return "".join(text(piece) for piece in parts(node) if piece.type not in ("string_start", "string_end"))


def line_of(node: "Node") -> int:
    return node.start_point[0] + 1


def dotted(node: "Node | None", chain: str, left: str, right: str) -> Names:
    """`a.b.c` as names. The first is empty if it is some other expression."""
    names = []
    while node and node.type == chain:
        names.append(text(part(node, right)))
        node = part(node, left)
    plain = node and node.type in ("identifier", "type_identifier", "this", "self", "super", "crate")
    return (text(node) if plain else "", *reversed(names))


def pattern_names(pattern: "Node | None", skipped: Names) -> Iterator[str]:
    """The variables that a pattern binds, leaving out the fields and node types in `skipped`."""
    waiting = [pattern] if pattern else []
    while waiting:
        node = waiting.pop()
        if node.type in ("identifier", "shorthand_property_identifier_pattern", "shorthand_field_identifier"):
            yield text(node)
        elif node.type not in skipped:
            waiting += [c for at, c in enumerate(node.children) if node.field_name_for_child(at) not in skipped]
