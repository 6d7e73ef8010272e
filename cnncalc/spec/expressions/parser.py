"""Parses an expression with Python's parser, after standing a plain name in for each word and number.

So `010`, `0x3`, `3a` and a variable called `in` all parse, and no text of the user's reaches the parser.
"""

import ast
import re
from fractions import Fraction
from typing import NamedTuple
from unicodedata import normalize

from ...core import limits
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import quoted
from ..parsing.hints import lookalike_hint
from .arithmetic import Number, settled

_OPERAND = (
    r"""(?P<number>(?:\d[\d_]*(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,3})?(?![^\Wx]))|(?P<word>\w+)|(?P<text>'[^']*'|"[^"]*")"""
)
_SIGN = r"(?P<sign>\*\*|//|[=!<>]=|[-+*/%<>()\[\],=])"
_TOKEN = re.compile(rf"\s*(?:{_OPERAND}|{_SIGN})", re.IGNORECASE)
_AFTER_OPERAND = re.compile(r"\s*(?P<by>[xX×])|\.(?P<attribute>\w+)")
_OPERATOR_WORDS = ("and", "or", "not", "if", "else")
_PASTED = str.maketrans("−–‘’“”✕⨯、【】", "--''\"\"××,[]")


class Quoted(str):
    """Text in quotes inside an expression, which is never a variable."""


class Parsed(NamedTuple):
    """In the tree, the name `_3` stands for `atoms[3]`, and `|` for the `x` between sizes."""

    tree: ast.expr
    atoms: list[Number | str]

    def atom(self, name: str) -> Number | str:
        return self.atoms[int(name[1:])]


def parse(typed: str) -> Parsed:
    if len(typed) > limits.EXPRESSION_LENGTH:
        raise SourceError(Code.LIMIT, f"an expression is longer than {limits.EXPRESSION_LENGTH:,} characters")
    # Not all of NFKC: it would read 2² as 22.
    text = re.sub("[\uff01-\uff5e]", lambda match: normalize("NFKC", match[0]), typed).translate(_PASTED).strip()
    atoms: list[Number | str] = []
    pieces: list[str] = []
    position, after_operand = 0, False
    while position < len(text):
        match = (after_operand and _AFTER_OPERAND.match(text, position)) or _TOKEN.match(text, position)
        if not match:
            raise unparsable(typed)
        kind, position = match.lastgroup or "", match.end()
        token = match[kind]
        if kind in ("sign", "by") or (kind == "word" and token.lower() in _OPERATOR_WORDS):
            pieces.append("|" if kind == "by" else token.lower())
            after_operand = token in (")", "]")
        else:
            pieces.append(f"{'.' if kind == 'attribute' else ''}_{len(atoms)}")
            atoms.append(_number(token) if kind == "number" else Quoted(token[1:-1]) if kind == "text" else token)
            after_operand = True
    try:
        return Parsed(ast.parse(" ".join(pieces), mode="eval").body, atoms)
    except (SyntaxError, RecursionError, MemoryError):
        raise unparsable(typed) from None


def _number(token: str) -> Number:
    return settled(int(token) if token.isdigit() else Fraction(token.replace("_", "")))


def unparsable(text: str) -> SourceError:
    hint = "an expression has numbers, names, + - * / // % **, comparisons, and, or, not, and a if c else b"
    if "^" in text:
        hint = "a power is written **"
    elif text.count("(") != text.count(")"):
        hint = "a parenthesis is not closed"
    return SourceError(Code.BAD_EXPRESSION, f"{quoted(text)} is not an expression", lookalike_hint(text) or hint)
