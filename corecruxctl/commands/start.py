"""`corecruxctl start`"""

from typing import Annotated

import typer

from corecruxctl.commands.options import Json, Token, Url, new_app
from corecruxctl.output import print_json, say

app = new_app()

_LABELS = {"mcp": "MCP", "round_trip": "Round trip", "claude_code": "Claude Code"}


@app.command()
def start(
    url: Url = None,
    token: Token = None,
    no_hooks: Annotated[bool, typer.Option("--no-hooks", help="Do not install Claude Code's hooks.")] = False,
    as_json: Json = False,
) -> None:
    """Start the daemon, log in, wire Claude Code and check it all.

    Safe to run again at any time. With --url, or while CRUX_HTTP_URL or the current login names another
    daemon, that one is used and none is launched. Exits 1 if a check fails.
    """
    from corecruxctl import onboarding

    summary = onboarding.start(url, token, hooks=not no_hooks)
    if as_json:
        print_json(summary)
    else:
        for check in summary.checks:
            status = "FAILED" if check.status == "failed" else check.status
            say(f"{status:<8} {_LABELS.get(check.name, check.name.capitalize()):<12} {check.detail}")
        say()
        if summary.data_dir:
            say(f"Memory is kept in {summary.data_dir}.")
        for line in summary.notes:
            say(line)
        if summary.ok:
            say("Ready. Open a new Claude Code session and ask it to remember something;")
            say("`corecruxctl memory ls` shows what it stored.")
        else:
            say("Not ready. Fix what failed and run `corecruxctl start` again; `corecruxctl daemon logs` may help.")
    if not summary.ok:
        raise typer.Exit(1)
