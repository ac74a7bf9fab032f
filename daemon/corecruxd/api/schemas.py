"""The OpenAPI page and the tools' input schemas, both derived from the operations' types."""

from collections.abc import Sequence
from typing import Any

import msgspec

from corecruxd.api.http import Endpoint
from corecruxd.auth.caller import PUBLIC, Scopes
from corecruxd.core.operations import Operation, Tool
from corecruxd.wire import PRODUCT, VERSION
from corecruxd.wire.base import Download, Route

_PROBLEM = {
    "type": "object",
    "required": ["type", "title", "status", "detail", "code"],
    "properties": {name: {"type": "string"} for name in ("type", "title", "detail", "code")}
    | {"status": {"type": "integer"}},
}


def openapi(operations: Sequence[Operation], others: Sequence[Endpoint]) -> dict[str, Any]:
    routed = [(operation, operation.route) for operation in operations if operation.route]
    types = [
        kind for _, route in routed for kind in (route.request, bytes if route.result is Download else route.result)
    ]
    schemas, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    paths: dict[str, dict[str, Any]] = {}
    for (operation, route), request, result in zip(routed, schemas[::2], schemas[1::2], strict=True):
        content = {"*/*": {}} if route.result is Download else {"application/json": {"schema": result}}
        page = _page(operation.description, operation.scopes, route.status, content)
        fields = components[request["$ref"].rpartition("/")[2]]
        paths.setdefault(route.path, {})[route.method.lower()] = {
            "operationId": operation.name,
            **page,
            **_inputs(route, fields),
        }
    for endpoint in others:
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = _page(endpoint.summary, endpoint.scopes, 200, {})
    return {
        "openapi": "3.1.0",
        "info": {"title": PRODUCT, "version": VERSION},
        "paths": paths,
        "components": {
            "schemas": {**components, "Problem": _PROBLEM},
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
        },
    }


def _page(summary: str, scopes: Scopes, status: int, content: dict[str, Any]) -> dict[str, Any]:
    problem = {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {
        "summary": summary,
        "security": [] if scopes == PUBLIC else [{"bearer": [scope]} for scope in scopes],
        "responses": {
            str(status): {"description": "Success", "content": content},
            "default": {"description": "Failure", "content": problem},
        },
    }


def _inputs(route: Route[Any, Any], request: dict[str, Any]) -> dict[str, Any]:
    fields, required = dict(request["properties"]), request["required"]
    body = None
    if route.body_field:
        body = fields.pop(route.body_field)
    elif route.has_body:
        in_body = {name: fields.pop(name) for name in list(fields) if name not in route.path_fields}
        body = {"type": "object", "properties": in_body, "required": [name for name in required if name in in_body]}
    parameters = [
        {
            "name": name,
            "in": "path" if name in route.path_fields else "query",
            "required": name in required,
            "schema": schema,
        }
        for name, schema in fields.items()
    ]
    return {"parameters": parameters} | (
        {"requestBody": {"content": {"application/json": {"schema": body}}}} if body else {}
    )


def tool_schema(operation: Operation, tool: Tool) -> dict[str, Any]:
    """As small as will still guide a model, since every conversation pays for it."""
    (reference,), definitions = msgspec.json.schema_components([operation.request], ref_template="{name}")

    def lean(schema: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in schema:
            return lean({key: value for key, value in definitions[schema["$ref"]].items() if key != "description"})
        choices = [choice for choice in schema.get("anyOf", ()) if choice.get("type") != "null"]
        # One plain type is what every client's schema dialect accepts; the daemon takes the others too.
        wanted = tool.types.get(schema.get("name", ""), "string")
        chosen: dict[str, Any] = next(
            (choice for choice in choices if choice.get("type") == wanted), choices[0] if choices else {}
        )
        kept = (lean(chosen) if chosen else {}) | {
            key: schema[key] for key in ("type", "enum", "description", "required", "default") if schema.get(key)
        }
        if "enum" in kept:
            kept["type"] = "string"
        if schema.get("maximum") == 1:
            kept |= {"minimum": 0, "maximum": 1}
        if "items" in schema:
            kept["items"] = lean(schema["items"])
        if "properties" in schema:
            listed = {name: field for name, field in schema["properties"].items() if name not in tool.unlisted}
            kept["properties"] = {name: lean({**field, "name": name}) for name, field in listed.items()}
        return kept

    return lean(reference)
