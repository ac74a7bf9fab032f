"""How the outcome of signing in and wiring an agent is shown."""

from typing import TYPE_CHECKING

from corecruxctl.output import one_line, say

if TYPE_CHECKING:
    from corecruxctl.onboarding import Summary

_LABELS = {"mcp": "MCP", "round_trip": "Round trip", "claude_code": "Claude Code"}


def print_summary(summary: "Summary") -> None:
    """Each check, then the notes."""
    for check in summary.checks:
        status = "FAILED" if check.status == "failed" else check.status
        say(f"{status:<8} {_LABELS.get(check.name, check.name.capitalize()):<12} {one_line(check.detail)}")
    say()
    if summary.data_dir:
        say(f"Memory is kept in {summary.data_dir}.")
    for line in summary.notes:
        say(line)
