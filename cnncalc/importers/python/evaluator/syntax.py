"""Questions about a syntax tree that need no values."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ....core.spans import SourceFile, Span

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_OWN_SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def span_of(file: SourceFile, node: ast.AST | None) -> Span:
    if not isinstance(node, ast.expr | ast.stmt) or not node.lineno:
        return Span(file)
    end_line = node.end_lineno or node.lineno
    column = _column(file, node.lineno, node.col_offset)
    return Span(file, node.lineno, column, end_line, _column(file, end_line, node.end_col_offset or 0))


def _column(file: SourceFile, line: int, byte_offset: int) -> int:
    """Converts the parser's offset in UTF-8 bytes to a column."""
    text = file.lines[line - 1] if line <= len(file.lines) else ""
    if text.isascii():
        return byte_offset + 1
    return len(text.encode(errors="replace")[:byte_offset].decode(errors="ignore")) + 1


def walk_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yields nodes and their descendants, but nothing inside a function, class or comprehension."""
    pending = list(nodes)
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, _OWN_SCOPES):
            pending.extend(ast.iter_child_nodes(node))


def assigned_names(statement: ast.AST) -> set[str]:
    """The variables that a statement may set in its own scope."""
    names = set()
    for node in walk_scope([statement]):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, (*DEFINITIONS, ast.MatchAs, ast.MatchStar)) and node.name:
            names.add(node.name)
        elif isinstance(node, ast.MatchMapping) and node.rest:
            names.add(node.rest)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
    return names


def mentioned_names(tree: ast.AST) -> set[str]:
    """The variables that some code reads or sets."""
    return set(_mentioned_names(tree))


@lru_cache(maxsize=1024)  # each build of a script asks again
def _mentioned_names(tree: ast.AST) -> list[str]:
    return [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]


def outer_names(function: ast.FunctionDef | ast.Lambda) -> set[str]:
    """The variables that a function mentions, and that are not its own."""
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    own_variables = parameters.union(*map(assigned_names, ast.iter_child_nodes(function)))
    return mentioned_names(function) - own_variables


def field_names(definition: ast.ClassDef) -> list[str]:
    """The annotated names of a class that a dataclass takes for its fields."""
    names = []
    for statement in definition.body:
        match statement:
            case ast.AnnAssign(ast.Name(name), annotation) if "ClassVar" not in ast.unparse(annotation):
                names.append(name)
    return names


def called_name(call: ast.Call) -> str:
    """The last name before a call's parentheses."""
    if isinstance(call.func, ast.Attribute):
        return call.func.attr
    return call.func.id if isinstance(call.func, ast.Name) else ""


def quoted_words(tree: ast.AST) -> set[str]:
    """The words in a tree's strings, which `eval` may take for names."""
    texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    return set(re.findall(r"\w+", " ".join(texts)))


def declared_global(tree: ast.AST) -> set[str]:
    return {name for node in ast.walk(tree) if isinstance(node, ast.Global) for name in node.names}


def has_yield(nodes: Iterable[ast.AST]) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in walk_scope(nodes))


def is_main_guard(statement: ast.If) -> bool:
    match statement.test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
    return False


def ends_the_program(block: list[ast.stmt]) -> bool:
    """Whether a block's last statement raises an exception or exits."""
    match block[-1:]:
        case [ast.Raise()]:
            return True
        case [ast.Expr(ast.Call(ast.Name("exit" | "quit") | ast.Attribute(ast.Name("sys"), "exit")))]:
            return True
    return False
