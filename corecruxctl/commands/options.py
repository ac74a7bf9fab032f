"""Flags that mean the same on every command."""

from typing import Annotated

import typer

Url = Annotated[
    str | None,
    typer.Option("--url", metavar="URL", help="The daemon. Default: CRUX_HTTP_URL, the current login, localhost."),
]
Token = Annotated[
    str | None,
    typer.Option("--token", metavar="TOKEN", help="Bearer token. Default: CRUX_AGENT_TOKEN, then the stored login."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would happen and change nothing.")]


def new_app() -> typer.Typer:
    """Plain help, because Rich would read brackets as markup and double the start-up time."""
    return typer.Typer(add_completion=False, rich_markup_mode=None, no_args_is_help=True)
