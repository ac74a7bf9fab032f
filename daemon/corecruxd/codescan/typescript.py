"""Outlines of TypeScript, TSX and JavaScript files, and of the script blocks of Vue files."""

import re

from tree_sitter import Node

from corecruxd.codescan import outline as o
from corecruxd.codescan.outline import Local, Names, Ref, Scope, Visits, inside, literal, part, parts, text

_NOT_BOUND = ("type", "right", "value_default", "key", "decorator", "member_expression", "call_expression")
_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_SCRIPT = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<script\b((?>(?:"[^"]*"|'[^']*'|[^'">]++)*))>(.*?)(?:</script\s*>|\Z)""", re.S
)


def vue_scripts(source: bytes) -> tuple[bytes, bool]:
    """The script blocks alone, on the lines they had, and whether they hold JSX."""
    kept, end, jsx = [], 0, False
    for block in _SCRIPT.finditer(source):
        if block[2] is not None:
            kept += [b"\n" * source.count(b"\n", end, block.start(2)), block[2], b";"]
            end, jsx = block.end(2), jsx or bool(re.search(rb"lang=.?[jt]sx", block[1]))
    return b"".join(kept), jsx


def _path(node: Node | None) -> Names:
    return o.dotted(node, "member_expression", "object", "property")


def _bind(pattern: Node | None, scope: Scope) -> None:
    for name in o.pattern_names(pattern, _NOT_BOUND):
        scope.bind(name, Local())


def _function(node: Node, function: Scope, this: Scope | None = None) -> Visits:
    if node.type != "arrow_function":
        function.bind("this", this or Local())
    for parameter in (*parts(part(node, "parameters")), part(node, "parameter")):
        _bind(part(parameter, "pattern") or parameter, function)
    body = part(node, "body")
    within = inside(body, function) if body and body.type == "statement_block" else [(body, function)]
    return [(part(node, "parameters"), function), *within]


class TypeScriptReader(o.Reader):
    def on_function_declaration(self, node: Node, scope: Scope) -> Visits:
        return _function(node, scope.open("function", text(part(node, "name")), node))

    on_generator_function_declaration = on_function_declaration

    def on_arrow_function(self, node: Node, scope: Scope) -> Visits:
        block = scope.open("block", "", node)
        _bind(part(node, "name"), block)
        return _function(node, block)

    on_function_expression = on_generator_function = on_arrow_function

    def on_statement_block(self, node: Node, scope: Scope) -> Visits:
        block = scope.open("block", "", node)
        _bind(part(node, "left") or part(node, "parameter"), block)
        return inside(node, block)

    on_for_statement = on_for_in_statement = on_catch_clause = on_statement_block

    def on_class_declaration(self, node: Node, scope: Scope, name: str = "") -> Visits:
        name = name or text(part(node, "name"))
        defined = scope.open("class", name or "(class)", node, bound=bool(name))
        clauses = [clause for each in parts(node) if each.type == "class_heritage" for clause in parts(each)]
        defined.bases = [Ref(scope, None, _path(part(c, "value"))) for c in clauses if c.type == "extends_clause"]
        return inside(part(node, "body"), defined)

    on_abstract_class_declaration = on_class = on_class_declaration

    def on_interface_declaration(self, node: Node, scope: Scope) -> Visits:
        # Types have their own names, which no call can mean.
        scope.open("type", text(part(node, "name")), node, bound=False)
        return []

    on_type_alias_declaration = on_enum_declaration = on_interface_declaration

    def on_internal_module(self, node: Node, scope: Scope) -> Visits:
        return inside(part(node, "body"), scope.open("module", text(part(node, "name")), node))

    def on_method_definition(self, node: Node, scope: Scope) -> Visits:
        in_class = scope.kind == "class" and node.parent is not None and node.parent.type == "class_body"
        method = scope.open("method", text(part(node, "name")), node, bound=in_class)
        return _function(node, method, scope if in_class else None)

    def on_variable_declarator(self, node: Node, scope: Scope) -> Visits:
        name, value = part(node, "name"), part(node, "value")
        if value and value.type in _FUNCTIONS:
            function = scope.open("method" if scope.kind == "class" else "function", text(name), node)
            if scope.kind == "class" and value.type == "arrow_function":
                function.bind("this", scope)
            return _function(value, function)
        if name and text(part(value, "function")) == "require":
            module = literal(next(iter(parts(part(value, "arguments"))), None))
            if module and name.type == "identifier":
                scope.bind(text(name), Ref(scope, module))
                return [(value, scope)]
            if module and all(each.type.startswith("shorthand") for each in parts(name)):
                for each in parts(name):
                    scope.bind(text(each), Ref(scope, module, (text(each),)))
                return [(value, scope)]
        home = scope
        if node.parent and node.parent.type == "variable_declaration":
            home = next(each for each in scope.outward() if each.kind != "block" or "this" in each.names)
        _bind(name, home)
        return [(value, scope)]

    on_public_field_definition = on_variable_declarator

    def on_import_statement(self, node: Node, scope: Scope) -> Visits:
        module = literal(part(node, "source"))
        scope.imports.append((Ref(scope, module), o.line_of(node)))
        for each in (each for clause in parts(node) if clause.type == "import_clause" for each in parts(clause)):
            if each.type == "identifier":
                scope.bind(text(each), Ref(scope, module, ("default",)))
            elif each.type == "namespace_import":
                scope.bind(text(parts(each)[0]), Ref(scope, module))
            else:
                for item in parts(each):
                    name = text(part(item, "name"))
                    scope.bind(text(part(item, "alias")) or name, Ref(scope, module, (name,)))
        return []

    def on_export_statement(self, node: Node, scope: Scope) -> Visits:
        module, declared, value = literal(part(node, "source")) or None, part(node, "declaration"), part(node, "value")
        words = {child.type for child in node.children}

        def export(name: str, *path: str) -> None:
            scope.exports.setdefault(name, []).append(Ref(scope, module, path))

        if module:
            scope.imports.append((Ref(scope, module), o.line_of(node)))
            if "*" in words:
                scope.stars.append(Ref(scope, module))
        for clause in parts(node):
            if clause.type == "namespace_export":
                export(text(parts(clause)[0]))
            for item in parts(clause) if clause.type == "export_clause" else ():
                export(text(part(item, "alias") or part(item, "name")), text(part(item, "name")))
        if declared and declared.type not in ("interface_declaration", "type_alias_declaration"):
            for each in [declared] if part(declared, "name") else parts(declared):
                name = text(part(each, "name"))
                export("default" if "default" in words else name, name)
        if value and value.type in (*_FUNCTIONS, "class"):
            export("default", "default")
            if value.type == "class":
                return self.on_class_declaration(value, scope, "default")
            return _function(value, scope.open("function", "default", value))
        if value:
            export("default", *_path(value))
        return inside(node, scope)

    def on_assignment_expression(self, node: Node, scope: Scope) -> Visits:
        """CommonJS exports."""
        target, value = _path(part(node, "left")), part(node, "right")
        if scope.kind == "file" and value and target == ("module", "exports"):
            for each in parts(value) if value.type == "object" else ():
                meaning = _path(part(each, "value")) if each.type == "pair" else (text(each),)
                scope.exports[text(part(each, "key") or each)] = [Ref(scope, None, meaning)]
        elif scope.kind == "file" and value and target[:-1] in (("exports",), ("module", "exports")):
            if value.type in _FUNCTIONS:
                scope.exports[target[-1]] = [function := scope.open("function", target[-1], node, bound=False)]
                return _function(value, function)
            scope.exports[target[-1]] = [Ref(scope, None, _path(value))]
        return inside(node, scope)

    def on_call_expression(self, node: Node, scope: Scope) -> Visits:
        function, arguments = part(node, "function") or part(node, "constructor"), parts(part(node, "arguments"))
        path, first = _path(function), literal(arguments[0]) if arguments else ""
        if text(function) in ("require", "import") and first:
            scope.imports.append((Ref(scope, first), o.line_of(node)))
            return []
        scope.call(("super", "constructor") if path == ("super",) else path, node)
        verb = len(path) > 1 and path[-1] in (*o.HTTP_METHODS, "all") and first.startswith("/") and len(arguments) > 1
        # An HTTP client's `post("/x", body)` looks the same, so the receiver's name or an inline handler must agree.
        if verb and (re.search("(?i)(app|router|routes|server)$", path[-2]) or arguments[-1].type in _FUNCTIONS):
            route = scope.open("route", f"{path[-1].upper()} {first}", node, bound=False)
            for handler in arguments[1:]:
                if handler.type in ("identifier", "member_expression"):
                    route.call(_path(handler), handler)
            return [(function, scope), *((handler, route) for handler in arguments[1:])]
        return inside(node, scope)

    on_new_expression = on_call_expression

    def on_jsx_opening_element(self, node: Node, scope: Scope) -> Visits:
        if (path := _path(part(node, "name")))[-1][:1].isupper():
            scope.call(path, node)
        return inside(node, scope)

    on_jsx_self_closing_element = on_jsx_opening_element
