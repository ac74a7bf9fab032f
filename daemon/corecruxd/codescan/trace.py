"""The calls that follow from one function or route."""

from collections import defaultdict, deque
from pathlib import Path
from typing import NamedTuple

from corecruxd.codescan.names import is_named
from corecruxd.codescan.sources import require_parsers
from corecruxd.wire.repos import Edge, Node, Step


class Traced(NamedTuple):
    """Only a root with exactly one match is followed. `steps` includes the terminations, in call order."""

    matches: list[Node]
    steps: list[Step]
    problems: dict[str, str]


def _step(node: Node, depth: int, note: str | None = None) -> Step:
    where = {"name": node.name, "qualified": node.qualified, "file": node.file or ""}
    return Step(**where, line=node.line or 0, depth=depth, kind="termination" if note else "call", note=note)


def trace_calls(folder: Path, root: str, max_depth: int) -> Traced:
    require_parsers()
    from corecruxd.codescan.scan import scan

    files = scan(folder.resolve(), "")
    problems = {file.path: file.problem for file in files if file.problem}
    nodes = {node.id: node for file in files for node in file.nodes}
    matches = [node for node in nodes.values() if node.kind in ("function", "method", "route") and is_named(node, root)]
    if len(matches) != 1:
        note = f"ambiguous({len(matches)})" if matches else "root not found"
        only = Step(name=root, qualified=root, file="", line=0, depth=0, kind="termination", note=note)
        return Traced(matches, [only], problems)
    calls: defaultdict[int, list[Edge]] = defaultdict(list)
    for edge in (edge for file in files for edge in file.edges):
        if edge.kind == "calls":
            calls[edge.source].append(edge)
        elif edge.kind == "defines" and edge.target and nodes[edge.target].name in ("__init__", "constructor"):
            # Calling a class runs its constructor.
            calls[edge.source].append(edge)
    # Each function is opened once, under its nearest caller, so that the depth limit hides nothing within reach.
    start = matches[0].id
    depths, callers, queue = {start: 0}, {}, deque([start])
    while queue:
        source = queue.popleft()
        for edge in calls[source] if depths[source] < max_depth else ():
            if edge.target and edge.target not in depths:
                depths[edge.target], callers[edge.target] = depths[source] + 1, source
                queue.append(edge.target)
    steps: list[Step] = []
    waiting: list[int | Step] = [start]
    while waiting:
        if isinstance(item := waiting.pop(), Step):
            steps.append(item)
            continue
        node, depth = nodes[item], depths[item]
        cut = depth >= max_depth and calls[item]
        steps.append(_step(node, depth, "boundary" if cut else None))
        for edge in () if cut else reversed(calls[item]):
            if edge.target is None:
                name = edge.name or ""
                short = name.replace("::", ".").rpartition(".")[2]
                outside = Node(id=0, kind="", name=short, qualified=name, file=node.file, line=edge.line)
                waiting.append(_step(outside, depth + 1, edge.note))
            else:
                waiting.append(
                    edge.target if callers.get(edge.target) == item else _step(nodes[edge.target], depth + 1)
                )
    return Traced(matches, steps, problems)
