"""Questions about a syntax tree that need no values."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ....core.spans import SourceFile, Span

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_OWN_SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def span_of(file: SourceFile, node: ast.AST | None) -> Span:
    if not isinstance(node, ast.expr | ast.stmt):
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
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
    return names


def mentioned_names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def quoted_words(tree: ast.AST) -> set[str]:
    """The words in a tree's strings, which `eval` may take for names."""
    texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    return set(re.findall(r"\w+", " ".join(texts)))


def declared_global(tree: ast.AST) -> set[str]:
    return {name for node in ast.walk(tree) if isinstance(node, ast.Global) for name in node.names}


@lru_cache(maxsize=4096)
def is_generator(function: ast.FunctionDef) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in walk_scope(function.body))


@lru_cache(maxsize=4096)
def outer_names(generator: ast.FunctionDef | ast.GeneratorExp) -> set[str]:
    """The attributes, and the variables other than its own, that a generator may read between its items."""
    nodes = list(ast.walk(generator))
    if isinstance(generator, ast.GeneratorExp):
        at_once = set(ast.walk(generator.generators[0].iter))
        nodes = [node for node in nodes if node not in at_once]
    variables = [node for node in nodes if isinstance(node, ast.Name)]
    own = {node.id for node in variables if not isinstance(node.ctx, ast.Load)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    return attributes | ({node.id for node in variables} - own)


@lru_cache(maxsize=4096)
def sets_outer_names(function: ast.FunctionDef) -> bool:
    """Whether a function's own code may set an attribute, an item or a variable outside it."""
    for node in walk_scope(function.body):
        if isinstance(node, ast.Global | ast.Nonlocal):
            return True
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            return True
    return False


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
