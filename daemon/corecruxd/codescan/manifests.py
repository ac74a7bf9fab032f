"""The dependencies that manifests declare, and the settings that say where imports lead."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(<>=!~;@#\\])")
_COMMENT_OR_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/|,(?=\s*[}\]])', re.S)
_ECOSYSTEMS = {"pyproject.toml": "python", "Cargo.toml": "rust", "package.json": "typescript"}


def ecosystem_of(path: str) -> str | None:
    if re.search(r"(^|/)(requirements[^/]*|[^/]*-requirements|requirements/[^/]+)\.txt$", path):
        return "python"
    return "typescript" if is_tsconfig(path) else _ECOSYSTEMS.get(path.rpartition("/")[2])


def is_tsconfig(path: str) -> bool:
    return re.search(r"(^|/)[tj]sconfig[^/]*\.json$", path) is not None


def parse(path: str, text: str) -> dict[str, Any]:
    """Raises ValueError."""
    if path.endswith(".txt"):
        return {"project": {"dependencies": text.splitlines()}}
    if path.endswith(".toml"):
        return tomllib.loads(text)
    for _ in ("comments", "the commas that they hid"):
        text = _COMMENT_OR_LAST_COMMA.sub(lambda found: found[1] or "", text)
    return table(json.loads(text))


def table(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []


def dependencies(ecosystem: str, manifest: dict[str, Any]) -> Iterator[str]:
    if ecosystem == "typescript":
        for section in ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies"):
            yield from table(manifest, section)
    elif ecosystem == "rust":
        for holder in (manifest, table(manifest, "workspace"), *table(manifest, "target").values()):
            for section in ("dependencies", "dev-dependencies", "build-dependencies"):
                yield from (str(table(how).get("package", name)) for name, how in table(holder, section).items())
    else:
        poetry = table(manifest, "tool", "poetry")
        lists = [
            table(manifest, "project").get("dependencies"),
            *table(manifest, "project", "optional-dependencies").values(),
            *table(manifest, "dependency-groups").values(),
            *(list(table(holder, "dependencies")) for holder in (poetry, *table(poetry, "group").values())),
        ]
        found = (_REQUIREMENT.match(line) for each in lists for line in strings(each))
        yield from (match[1] for match in found if match and match[1] != "python")
