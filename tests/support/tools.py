"""Outside programs. Without one, a developer's test is skipped; in CI it fails, so that nothing goes untested."""

import os
import shutil
import subprocess
from pathlib import Path

import filelock
import pytest

from tests.support.machine import REPO

CACHE = REPO / ".cache"

# Read on import, before any test replaces HOME. Only install steps get these: they say how to reach the registries.
_PREFIXES = ("PIP_", "NPM_CONFIG_", "SSL_", "NODE_EXTRA_CA_")
_SUFFIXES = ("_PROXY", "_CA_BUNDLE")
INSTALL_ENV = {
    "PATH": os.environ["PATH"],
    "NPM_CONFIG_USERCONFIG": str(Path.home() / ".npmrc"),
    **{
        name: value
        for name, value in os.environ.items()
        if name.upper().startswith(_PREFIXES) or name.upper().endswith(_SUFFIXES)
    },
}


def unavailable(reason):
    if os.environ.get("CI"):
        pytest.fail(f"{reason} (.ci/run must install what the tests need)", pytrace=False)
    pytest.skip(reason)


def require(program):
    """The path of an outside program."""
    return shutil.which(program) or unavailable(f"{program} is not installed")


def npm_package(name, version):
    """The folder of exactly this version of an npm package, installed once per checkout."""
    require("node")
    prefix = CACHE / "npm" / f"{name.replace('/', '+')}@{version}"
    prefix.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(prefix / "install.lock"):
        if not (prefix / "installed").exists():
            flags = ["--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
            done = subprocess.run(
                [require("npm"), "install", *flags, f"{name}@{version}"],
                env={**INSTALL_ENV, "HOME": str(CACHE / "npm")},
                cwd=prefix,
                capture_output=True,
                text=True,
                timeout=600,
            )
            if done.returncode:
                unavailable(f"npm could not install {name}@{version}: {done.stderr[-2000:]}")
            (prefix / "installed").touch()
    return prefix / "node_modules" / name
