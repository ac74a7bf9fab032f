"""The ways a person may name a node."""

import re

from corecruxd.wire.repos import Node

_SEPARATORS = re.compile(r"[.:/]+")
_PARAMETER = re.compile(r"\{[^}]*\}|<[^>]*>|(?<=/)[:*]\w+")


def last_name(wanted: str) -> str:
    return _SEPARATORS.split(wanted)[-1]


def is_named(node: Node, wanted: str) -> bool:
    """By its name, the end of its qualified name, `path:name`, or a route with or without its method."""
    if wanted in (node.name, node.qualified):
        return True
    if node.kind == "route":
        method, _, path = _PARAMETER.sub("{}", wanted).rpartition(" ")
        own_method, _, own_path = _PARAMETER.sub("{}", node.name).partition(" ")
        return path == own_path and method.upper() in ("", own_method)
    if node.kind in ("file", "manifest", "package") or wanted.startswith("/"):
        return node.qualified.endswith(f"/{wanted}")
    if node.file and wanted.startswith(f"{node.file}:"):
        wanted = wanted.removeprefix(node.file).lstrip(":")
        if wanted == str(node.line):
            return True
    names = _SEPARATORS.split(wanted.removeprefix("crate::"))
    return _SEPARATORS.split(node.qualified)[-len(names) :] == names
