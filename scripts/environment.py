"""Make virtual environments with the standard library alone. Run as a script, it makes the developer's one."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

CHECKOUT = Path(__file__).resolve().parents[1]
PINS = CHECKOUT / "constraints.txt"


def fail(message: str) -> NoReturn:
    sys.exit(f"error: {message}")


def succeeds(*argv: str | Path) -> bool:
    try:
        return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0
    except OSError:
        return False


def ensure(venv: Path) -> bool:
    """Leave a working environment with pip at `venv`, and say whether it is new."""
    python = venv / "bin" / "python"
    if succeeds(python, "-I", "-c", "import sys, pip; sys.exit(sys.version_info < (3, 11))"):
        return False
    # An environment stops working when the Python it was made from is removed, and is then made again.
    if venv.exists() and any(venv.iterdir()) and not (venv / "pyvenv.cfg").exists():
        fail(f"{venv} is not a virtual environment. Move it away and try again.")
    make = (sys.executable, "-m", "venv", "--clear", venv)
    if succeeds(*make):
        return True
    # Debian and Ubuntu package ensurepip separately; another installer can put pip in instead.
    if succeeds(*make, "--without-pip") and succeeds(sys.executable, "-m", "pip", "--python", python, "install", "pip"):
        return True
    if shutil.which("uv") and succeeds("uv", "venv", "--seed", "--allow-existing", "--python", sys.executable, venv):
        return True
    if succeeds(sys.executable, "-c", "import venv, ensurepip"):
        fail(f"Cannot make a virtual environment in {venv}. Check that the folder is writable and the disk has room.")
    package = f"python{sys.version_info.major}.{sys.version_info.minor}-venv"
    fail(f"This Python lacks its venv or ensurepip module. On Debian or Ubuntu, run: sudo apt install {package}")


def pip_install(venv: Path, *what: str) -> None:
    # Relative names, because pip reads brackets and spaces in a path as syntax.
    pip = [str(venv / "bin" / "python"), "-I", "-m", "pip", "--disable-pip-version-check"]
    if subprocess.run([*pip, "install", "--quiet", "--constraint", PINS.name, *what], cwd=CHECKOUT).returncode:
        fail("pip could not install corecruxctl; its reason is above. Fix that and run make again.")


def develop(venv: Path) -> None:
    """Install this checkout, editable, unless nothing that decides the install has changed."""
    inputs = bytes(CHECKOUT) + PINS.read_bytes() + (CHECKOUT / "pyproject.toml").read_bytes()
    digest, stamp = hashlib.sha256(inputs).hexdigest(), venv / ".installed"
    if ensure(venv) or not stamp.exists() or stamp.read_text() != digest:
        print(f"Installing the development tools in {venv}", file=sys.stderr)
        pip_install(venv, "--no-compile", "--editable", ".[dev]")
        stamp.write_text(digest)


if __name__ == "__main__":
    develop(Path(sys.argv[1]).expanduser().absolute())
