import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.machine import Machine

pytest.register_assert_rewrite("tests.tui.support")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

INHERITED = ("XDG_", "CLAUDE_", "CODEX_", "GEMINI_", "ANTHROPIC_", "CRUX_", "CORECRUXD_", "DBUS_")


@pytest.fixture(autouse=True)
def scratch_environment(tmp_path, monkeypatch):
    """Code run inside the test process sees the same scratch home as `machine`, never the real one."""
    for name in [name for name in os.environ if name.startswith(INHERITED)]:
        monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path / "home")
    yield machine
    machine.close()


@pytest.fixture
def daemon(machine):
    """A daemon of this test's own, on an empty store."""
    return machine.serve()


@pytest.fixture(scope="module")
def shared_daemon(tmp_path_factory):
    """One daemon for a whole module, for tests that keep to entities of their own."""
    machine = Machine(tmp_path_factory.mktemp("shared") / "home")
    yield machine.serve()
    machine.close()
