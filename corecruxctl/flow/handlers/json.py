"""Reshaping the output of the step before."""

from typing import Any

from msgspec import field

from corecruxctl.flow import dotpath
from corecruxctl.flow.errors import FlowError
from corecruxctl.flow.handlers.base import Args, Call, Handlers

handler = Handlers()


class Pick(Args):
    fields: list[str]


class Merge(Args):
    other: dict[str, Any] = field(name="with")


class Expression(Args):
    expr: str

    def __post_init__(self) -> None:
        dotpath.parse(self.expr)


@handler("json::pick")
async def pick(call: Call, args: Pick) -> dict[str, Any]:
    """Those of the named `fields` that the input object has."""
    given = _object(call.input)
    return {name: given[name] for name in args.fields if name in given}


@handler("json::merge")
async def merge(call: Call, args: Merge) -> dict[str, Any]:
    """The input object, with the fields of `with` added or replaced."""
    return _object({} if call.input is None else call.input) | args.other


@handler("json::jq")
async def jq(call: Call, args: Expression) -> Any:
    """The part of the input at `expr`, a path such as .files[0].name."""
    return dotpath.follow(call.input, dotpath.parse(args.expr), "Its input")


def _object(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise FlowError(f"Its input is {dotpath.kind_of(value)}, not an object. Select one with json::jq first.")
    return value
