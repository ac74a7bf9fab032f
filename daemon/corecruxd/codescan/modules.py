"""Which file an import means, by each language's rules."""

import posixpath
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from corecruxd.codescan.manifests import is_tsconfig, strings, table
from corecruxd.codescan.outline import Scope

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".vue", ".d.ts")


def _join(*pieces: str) -> str:
    path = posixpath.normpath(posixpath.join(*pieces))
    return "" if path == "." else path


def _folders_above(path: str) -> Iterator[str]:
    while path:
        yield (path := posixpath.dirname(path))


class Modules:
    def __init__(self, files: dict[str, Scope], manifests: dict[str, dict[str, Any]]) -> None:
        self.files = files
        python = [path for path in files if path.endswith(".py")]
        self._folders = {name: Scope(name, "python", "folder", name) for p in python for name in _folders_above(p)}
        self._packages: defaultdict[str, list[Scope]] = defaultdict(list)
        self._crates: defaultdict[str, list[Scope]] = defaultdict(list)
        self._workspaces: defaultdict[str, list[Scope]] = defaultdict(list)
        self._tsconfigs: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        for folder in self._folders:
            if folder and self._is_package(folder) and not self._is_package(posixpath.dirname(folder)):
                self._packages[posixpath.basename(folder)] += self._python_at(folder)
        for path, manifest in manifests.items():
            folder, name = posixpath.split(path)
            if name == "Cargo.toml":
                library = table(manifest, "package") | table(manifest, "lib")
                if root := files.get(_join(folder, str(library.get("path", "src/lib.rs")))):
                    self._crates[str(library.get("name")).replace("-", "_")].append(root)
            elif name == "package.json":
                entries = strings([manifest.get(key) for key in ("source", "module", "main", "types")])
                found = [file for each in (*entries, "index") for file in self._script_at(_join(folder, each))]
                self._workspaces[str(manifest.get("name"))] += found[:1]
            elif is_tsconfig(path):
                self._tsconfigs[folder].append(table(manifest, "compilerOptions"))
        # The Rust module in which each file is declared.
        self.declared_in: dict[Scope, Scope] = {}
        for scope in (scope for file in files.values() if file.language == "rust" for scope in file.inward()):
            for ref, _ in scope.imports:
                for file in self._rust(scope, ref.module) if ref.module else ():
                    self.declared_in.setdefault(file, scope)

    def find(self, scope: Scope, module: str) -> list[Scope]:
        return {"python": self._python, "rust": self._rust}.get(scope.language, self._script)(scope, module)

    def crate(self, name: str) -> list[Scope]:
        return self._crates.get(name, [])

    def submodule(self, package: Scope, name: str) -> list[Scope]:
        if package.kind == "folder":
            return self._python_at(_join(package.file, name))
        folder, file = posixpath.split(package.file)
        return self._python_at(_join(folder, name)) if package.kind == "file" and file == "__init__.py" else []

    def _is_package(self, folder: str) -> bool:
        return _join(folder, "__init__.py") in self.files

    def _python_at(self, path: str) -> list[Scope]:
        found = self.files.get(_join(path, "__init__.py")) or self.files.get(f"{path}.py") or self._folders.get(path)
        return [found] if found else []

    def _python(self, scope: Scope, module: str) -> list[Scope]:
        names = module.lstrip(".").split(".")
        if dots := len(module) - len(module.lstrip(".")):
            return self._python_at(_join(posixpath.dirname(scope.file), *[".."] * (dots - 1), *names))
        if names[0] in sys.stdlib_module_names:
            return []
        own = next((folder for folder in _folders_above(scope.file) if not self._is_package(folder)), "")
        near = [top for root in (own, "", "src") for top in self._python_at(_join(root, names[0]))]
        # As in Python, a folder without __init__.py counts only when nothing else has the name.
        tops = [top for top in near if top.kind == "file"][:1] or self._packages.get(names[0]) or near[:1]
        for name in names[1:]:
            tops = [found for top in tops for found in self.submodule(top, name)]
        return tops

    def _rust(self, scope: Scope, module: str) -> list[Scope]:
        folder, file = posixpath.split(scope.file)
        inline = [each.name for each in scope.outward() if each.kind == "module"][::-1]
        if module.startswith("./"):
            paths = [_join(folder, *inline, module)]
        else:
            is_root = posixpath.basename(folder) in ("bin", "tests", "examples", "benches")
            homes = [folder] if file in ("mod.rs", "lib.rs", "main.rs", "build.rs") else [scope.file[:-3]]
            homes += [folder] if is_root else []
            paths = [_join(home, *inline, module + ending) for home in homes for ending in (".rs", "/mod.rs")]
        return [self.files[path] for path in paths if path in self.files][:1]

    def _script_at(self, path: str) -> list[Scope]:
        stem, ending = posixpath.splitext(path)
        paths = [path, *(path + each for each in _ENDINGS), *(_join(path, f"index{each}") for each in _ENDINGS)]
        paths += [stem + ending.replace("j", "t"), f"{stem}.tsx"] if "js" in ending else []
        return [self.files[each] for each in paths if each in self.files][:1]

    def _script(self, scope: Scope, module: str) -> list[Scope]:
        if module.startswith("."):
            return self._script_at(_join(posixpath.dirname(scope.file), module))
        for folder in _folders_above(scope.file):
            for options in self._tsconfigs.get(folder, ()):
                targets = []
                for pattern, replacements in sorted(table(options, "paths").items(), key=lambda item: -len(item[0])):
                    head, star, tail = pattern.partition("*")
                    if module == pattern or (star and module.startswith(head) and module.endswith(tail)):
                        middle = module[len(head) :].removesuffix(tail)
                        targets += [each.replace("*", middle) for each in strings(replacements)]
                for target in targets + ([module] if "baseUrl" in options else []):
                    if found := self._script_at(_join(folder, str(options.get("baseUrl", "")), target)):
                        return found
        return self._workspaces.get(module, [])
