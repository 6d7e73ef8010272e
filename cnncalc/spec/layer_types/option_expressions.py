"""Compiles what a step writes for a layer's option. A few forms mean something special to some kinds of option."""

import re

from ...core.options import Option
from ...core.shapes import AXES
from ..expressions.compiler import ExpressionCompiler
from ..expressions.operations import Expression, constant
from ..expressions.values import NamedNumber, Value, ValueList
from ..parsing.items import Item, Scalar
from .options import keywords_of
from .value_only import compile_value_only

_THOUSANDS = re.compile(r"\d{1,3}(?:, ?\d{3}){1,5}")


def compile_option(compiler: ExpressionCompiler, item: Item, option: Option) -> Expression:
    if option.value_only:
        return compile_value_only(compiler, item, option)
    if isinstance(item, Scalar):
        if option.kind == "count" and _THOUSANDS.fullmatch(item.text):  # 1,024 would read as a list
            return constant(int(re.sub("[, ]", "", item.text)))
        if "nearest-exact" in option.synonyms and item.text.lower() == "nearest-exact":
            return lambda scope: scope.word("nearest_exact")  # PyTorch's word would read as a subtraction
    expression = compiler.value(item, keywords_of(option))
    if option.kind in ("axis", "order"):
        return lambda scope: _with_axis_names(expression(scope))
    return expression


def _with_axis_names(value: Value) -> Value:
    """Turns an argument that was written as `height` back from that axis's size into its name."""
    if isinstance(value, ValueList) and value.depth == 1:
        return ValueList([_with_axis_names(axis) for axis in value])
    if isinstance(value, NamedNumber) and value.word in AXES:
        return value.word
    return value
