"""Read an imported program without running it."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import Any

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)


def uses(*nodes: ast.AST) -> list[str]:
    """Return each name that the code reads, as often as it does."""
    names = (each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Load)]


def writes(node: ast.AST) -> set[str]:
    """Return the names that a statement binds, assigns into, or calls a method of for effect."""
    if isinstance(node, DEFINITIONS):
        return {node.name}
    if isinstance(node, _IMPORTS):
        return {(alias.asname or alias.name).partition(".")[0] for alias in node.names}
    if isinstance(getattr(node, "ctx", None), ast.Store) and not isinstance(
        node, (ast.Tuple, ast.List)
    ):
        return _root(node)
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return _root(node.value.func) if isinstance(node.value.func, ast.Attribute) else set()
    if isinstance(node, (ast.comprehension, ast.Lambda, ast.List)) and not isinstance(
        getattr(node, "ctx", None), ast.Store
    ):
        return set()
    return set().union(*map(writes, ast.iter_child_nodes(node)))


def _root(node: ast.AST) -> set[str]:
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Starred)):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def is_call(node: ast.AST | None, name: str) -> bool:
    """Whether this is a call of `name`, or a statement that is only that call."""
    node = node.value if isinstance(node, ast.Expr) else node
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name


def _needed(body: list[ast.stmt], names: Iterable[str], entry: str) -> list[ast.stmt]:
    """Return the statements that `names` depend on, without looking into the entry function."""
    rest = [(statement, writes(statement)) for statement in body]
    wanted, found = set(names), set()
    while fresh := [s for s, w in rest if w & wanted and entry not in w and s not in found]:
        found.update(fresh)
        wanted.update(uses(*fresh))
    return [statement for statement in body if statement in found]


def surroundings(source: str, entry: str) -> tuple[str, list[str], bool]:
    """Return the code around the entry function, the names it sets, and whether N is read.

    Data that no function uses stays out, because it may be the checks' table of answers.
    """
    body = ast.parse(source).body
    own = [statement for statement in body if entry in writes(statement)]
    defined = [statement.name for statement in body if isinstance(statement, DEFINITIONS)]
    needed = _needed(body, ["N", *defined, *uses(*own)], entry)
    kept = [
        statement
        for statement in body
        if (statement in needed or isinstance(statement, _IMPORTS))
        and getattr(statement, "module", None) != "__future__"
    ]
    text = "".join(f"{ast.unparse(statement)}\n" for statement in kept)
    return text, sorted(set().union(*map(writes, kept))), "N" in uses(*own, *kept)


def survey(sources: list[str], checks: str, entry: str) -> dict[str, Any]:
    """Say how the stages and their checks use `N`, the entry function and each other."""
    stages, tree = [ast.parse(source) for source in sources], ast.parse(checks)
    read = uses(tree)
    helpers = [
        {
            ast.dump(statement): min(writes(statement))
            for statement in _needed(stage.body, read, entry)
            if not isinstance(statement, _IMPORTS)
        }
        for stage in stages
    ]
    indexes = (
        node.slice
        for part in (tree, *stages)
        for node in ast.walk(part)
        if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice)
    )
    return {
        "direct": _is_direct(tree, entry),
        "n_in_source": "N" in uses(*stages),
        "n_in_checks": "N" in read,
        "n_indexes": "N" in uses(*indexes),
        "unsteady": sorted(
            {name for one in helpers for k, name in one.items() if any(k not in h for h in helpers)}
        ),
    }


def _is_direct(tree: ast.Module, entry: str) -> bool:
    """Whether every check compares the untouched result of one call, by `==`."""
    if not _compares_plainly(tree.body[0]):
        return False
    direct, results, read = 0, [], uses(*tree.body[1:])
    for node in ast.walk(tree):
        if isinstance(node, (ast.Try, ast.With)) and "check" in uses(node):
            return False
        body = node.body if isinstance(node, (ast.Module, ast.For, ast.If, ast.FunctionDef)) else []
        for before, statement in zip([None, *body], body):
            actual = _checked(statement)
            if is_call(actual, entry):
                direct += 1
            elif isinstance(actual, ast.Name) and _takes_result(before, actual.id, entry):
                results.append(actual.id)
    untouched = all(read.count(name) == results.count(name) for name in set(results))
    return untouched and read.count("check") == read.count(entry) == direct + len(results)


def _checked(statement: Any) -> ast.expr | None:
    arguments = statement.value.args if is_call(statement, "check") else []
    return arguments[1] if len(arguments) == 3 else None


def _compares_plainly(check: Any) -> bool:
    names = [parameter.arg for parameter in check.args.args]
    call = getattr(check.body[0], "value", None)
    if len(names) != 3 or len(check.body) != 1 or not isinstance(call, ast.Call) or not call.args:
        return False
    fields = map(ast.unparse, getattr(call.args[0], "values", []))
    return list(fields) == [*names, f"{names[1]} == {names[2]}"]


def _takes_result(statement: ast.stmt | None, name: str, entry: str) -> bool:
    """Whether this sets `name` to the call's result, or to `error:` and the type it raised."""
    if isinstance(statement, ast.Try):
        return (
            len(statement.body) == 1
            and not (statement.orelse or statement.finalbody)
            and _takes_result(statement.body[0], name, entry)
            and all(
                list(map(ast.unparse, handler.body))
                == [f"{name} = 'error:' + type({handler.name}).__name__"]
                for handler in statement.handlers
            )
        )
    return (
        isinstance(statement, ast.Assign)
        and list(map(ast.unparse, statement.targets)) == [name]
        and is_call(statement.value, entry)
    )
