"""Finds the top-level statements that a name needs, so that running a model does not run its training."""

import ast
from collections.abc import Iterator

from ...core.spans import SourceFile
from .evaluator.syntax import DEFINITIONS, assigned_names, declared_global, is_main_guard, mentioned_names, walk_scope
from .script import Script

# Methods that use a model or a container, and leave its architecture as it is.
_USING_METHODS = frozenset(
    "state_dict load_state_dict parameters named_parameters zero_grad train eval to cuda cpu fit predict evaluate "
    "summary compile save save_weights load_weights backward step forward items keys values get format".split()
)
# Functions that change nothing that they are given.
_READING_FUNCTIONS = frozenset("print summary save len repr str display plot_model export dump".split())


def needed_statements(script: Script, name: str) -> list[tuple[SourceFile, ast.stmt]]:
    """Lists the statements that define a name, or may change it or something that it is made from, in their order.

    The block under `if __name__ == "__main__"` counts only if the name is defined nowhere else.
    """
    root = name.partition(".")[0]
    statements = list(_top_level_statements(script, with_main_block=False))
    if not any(root in assigned_names(statement) for _, statement in statements):
        statements = list(_top_level_statements(script, with_main_block=True))
    functions = {node.name: node for _, node in statements if isinstance(node, ast.FunctionDef)}
    affected = [assigned_names(node) | _changed_names(node, functions) for _, node in statements]
    modules = set().union(*[assigned_names(node) for _, node in statements if isinstance(node, _IMPORTS)])

    needed_names = {root}
    needed = {position for position, (_, node) in enumerate(statements) if _affects_every_name(node)}
    while True:
        for position in needed:
            needed_names |= _free_names(statements[position][1])
        more = set()
        for position, (_, node) in enumerate(statements):
            names = affected[position] & needed_names
            # A call such as `torch.save(...)` does not change `torch`.
            if names - modules or names & (assigned_names(node) | _stored_into(node)):
                more.add(position)
        if more <= needed:
            return [statements[position] for position in sorted(needed)]
        needed |= more


_IMPORTS = (ast.Import, ast.ImportFrom)


def _top_level_statements(script: Script, with_main_block: bool) -> Iterator[tuple[SourceFile, ast.stmt]]:
    for block in script.blocks:
        for statement in block.statements:
            if isinstance(statement, ast.If) and is_main_guard(statement):
                yield from ((block.file, inner) for inner in (statement.body if with_main_block else statement.orelse))
            else:
                yield block.file, statement


def _affects_every_name(statement: ast.stmt) -> bool:
    """Whether a statement is a star import, or changes how imports or the code itself are read."""
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__" or statement.names[0].name == "*"
    return isinstance(statement, ast.Expr) and ast.unparse(statement).startswith(("sys.path.", "torch.set_default"))


def _free_names(tree: ast.AST) -> set[str]:
    """The names that code takes from the top level of its file."""
    if isinstance(tree, ast.Name):
        return {tree.id}
    names = set().union(*map(_free_names, ast.iter_child_nodes(tree)))
    if isinstance(tree, ast.FunctionDef):
        parameters = {node.arg for node in ast.walk(tree.args) if isinstance(node, ast.arg)}
        declared = declared_global(tree)
        local_names = parameters.union(*map(assigned_names, tree.body)) - declared
        return (names - local_names) | mentioned_names(tree.args)
    return names


def _root_name(node: ast.expr) -> set[str]:
    """The variable at the start of an expression such as `model.layers[0].parameters()`, if there is one."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call | ast.Starred):
        node = node.func if isinstance(node, ast.Call) else node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _stored_into(statement: ast.stmt) -> set[str]:
    """The variables whose attributes or items a statement sets."""
    names = set()
    for node in walk_scope([statement]):
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            names |= _root_name(node)
    return names


def _changed_names(statement: ast.stmt, functions: dict[str, ast.FunctionDef]) -> set[str]:
    """The variables whose objects a statement may change in place."""
    if isinstance(statement, DEFINITIONS):
        return set().union(*map(_root_name, statement.decorator_list))
    names = _stored_into(statement)
    nodes = list(walk_scope([statement]))
    for node in nodes:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            names |= _changed_by_call(node.value, functions)
    for node in nodes:
        if isinstance(node, ast.For) and names & mentioned_names(node.target):
            names |= mentioned_names(node.iter)
    return names


def _changed_by_call(call: ast.Call, functions: dict[str, ast.FunctionDef]) -> set[str]:
    """The variables that a call may change, given that its result is not used."""
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    given = set().union(*[_root_name(argument) for argument in arguments if not isinstance(argument, ast.Call)])
    if isinstance(call.func, ast.Attribute):
        if call.func.attr in _USING_METHODS or call.func.attr in _READING_FUNCTIONS:
            return set()
        return _root_name(call.func) | given
    if not isinstance(call.func, ast.Name) or call.func.id in _READING_FUNCTIONS:
        return set()
    function = functions.get(call.func.id)
    if function is None:
        return given
    others = {name: other for name, other in functions.items() if other is not function}
    changed = set().union(*[_changed_names(statement, others) for statement in function.body])
    declared = declared_global(function)
    changes_parameters = any(isinstance(node, ast.arg) and node.arg in changed for node in ast.walk(function.args))
    return declared | (changed & _free_names(function)) | (given if changes_parameters else set())
