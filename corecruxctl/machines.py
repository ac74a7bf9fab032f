"""This machine's identity, and its record on a daemon."""

import hashlib
import ipaddress
import platform
import re
import secrets
import shutil
import socket
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from corecruxctl.agents import claude
from corecruxctl.client import credentials
from corecruxctl.client.http import Client
from corecruxctl.errors import CommandError, Refused
from corecruxctl.files import exclusive, read_text, replace_file
from corecruxctl.paths import config_dir
from corecruxd.wire import VERSION
from corecruxd.wire.infra import GET_ITEM, PUT_ITEM, GetItem, Item, MachineRow, PutItem

FORMAT = 1
_SYSTEMS = {"darwin": "macos"}
_ARCHITECTURES = {"amd64": "x86_64", "arm64": "aarch64"}


class _File(msgspec.Struct):
    version: int
    id: str
    # Differs when the config directory has been copied to another machine, which must then get an id of its own.
    place: str


def hostname() -> str:
    return socket.gethostname() or "unknown"


def known_id() -> str | None:
    """None until this machine has registered anywhere."""
    with suppress(CommandError, msgspec.DecodeError):
        stored = msgspec.json.decode(read_text(config_dir() / "machine.json") or "", type=_File)
        return stored.id if stored.place == _place() else None
    return None


def machine_id() -> str:
    """The host's name, for people, and a random part that keeps namesakes apart. It outlasts a change of name."""
    if known := known_id():
        return known
    with exclusive("machine"):
        name = known_id() or f"{re.sub(r'[^A-Za-z0-9._-]+', '-', hostname())[:60]}-{secrets.token_hex(3)}"
        replace_file(config_dir() / "machine.json", msgspec.json.encode(_File(FORMAT, name, _place())) + b"\n")
    return name


def _place() -> str:
    system_id = b""
    with suppress(OSError):
        system_id = Path("/etc/machine-id").read_bytes()
    return hashlib.sha256(system_id + bytes(config_dir().absolute())).hexdigest()[:16]


def register(client: Client, *, logging_in: bool = False, bundle: tuple[str, int] | None = None) -> Item:
    """Store what this machine is now. `bundle` is the name and version that it has just pushed or pulled."""
    name, before = machine_id(), {}
    try:
        before = client.call(GET_ITEM, GetItem(shelf="machines", name=name)).value or {}
    except Refused as refusal:
        if refusal.status != 404:
            raise
    bundles = before["bundles"] if isinstance(before.get("bundles"), dict) else {}
    login, now = credentials.load().get(client.url), int(time.time() * 1000)
    record: dict[str, Any] = before | {
        "hostname": hostname(),
        "tailnet_ip": _tailnet_address(),
        "os": _SYSTEMS.get(system := platform.system().lower(), system),
        "arch": _ARCHITECTURES.get(architecture := platform.machine().lower(), architecture),
        "ctl_version": VERSION,
        "rail": login.rail if login else "static_token" if client.source else "loopback",
        "hooks_installed": _hooks_installed(),
        "http_url": client.url,
        "last_login_unix_ms": now if logging_in else before.get("last_login_unix_ms", now),
        "bundles": bundles | dict([bundle] if bundle else []),
    }
    return client.call(PUT_ITEM, PutItem(shelf="machines", name=name, value=record))


def note_change(client: Client, bundle: tuple[str, int] | None = None) -> None:
    """Bring the record up to date, if this machine is registered there. The caller's own work is already done."""
    with suppress(CommandError):
        if name := known_id():
            client.call(GET_ITEM, GetItem(shelf="machines", name=name))
            register(client, bundle=bundle)


def _hooks_installed() -> bool:
    with suppress(CommandError):
        return claude.hooks_installed()
    return False


def _tailnet_address() -> str | None:
    if program := shutil.which("tailscale"):
        with suppress(OSError, ValueError, subprocess.SubprocessError):
            done = subprocess.run(
                [program, "ip", "-4"], capture_output=True, text=True, timeout=2, stdin=subprocess.DEVNULL
            )
            return str(ipaddress.ip_address(done.stdout.strip().partition("\n")[0]))
    return None


def describe_bundles(machine: MachineRow, latest: Mapping[tuple[str, str], int]) -> str:
    """The bundle versions that a machine has, and where they lag. `latest` is keyed by owner and name."""
    bundles = machine.record.get("bundles")
    parts = []
    for name, version in bundles.items() if isinstance(bundles, dict) else ():
        newest = latest.get((machine.owner, name))
        parts.append(
            f"{name} v{version}" + ("" if newest == version else f" (now v{newest})" if newest else " (removed)")
        )
    return ", ".join(parts) or "-"
