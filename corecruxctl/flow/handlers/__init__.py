"""The built-in handlers. Each namespace is a module with a `handler` table, loaded when a runbook names it."""

import importlib

from corecruxctl.flow.handlers.base import Handler

NAMESPACES = ("shell", "fs", "git", "json", "ctrl", "crux", "llm", "container", "harness", "rx")


def in_namespace(namespace: str) -> dict[str, Handler]:
    return dict(importlib.import_module(f"{__name__}.{namespace}").handler) if namespace in NAMESPACES else {}


def built_in(name: str) -> Handler | None:
    return in_namespace(name.partition("::")[0]).get(name)
