"""Products of any number of tensors, by an equation such as `bij,bjk->bik`."""

import re
from collections import Counter
from collections.abc import Sequence
from math import prod
from string import ascii_letters
from typing import NamedTuple

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import quoted
from ...core.shapes import Shape
from ...layers.imported.functions import AnyFunction, Function
from .builder import GraphBuilder
from .stated_ops import operation, result_order
from .tensors import AxisOrder, Tensor
from .views import as_node

_ELLIPSIS = "..."
_TERM = re.compile(r"[A-Za-z]*(\.\.\.[A-Za-z]*)?")


class Equation(NamedTuple):
    """An equation that is written out, with a letter for every axis."""

    operands: tuple[str, ...]
    result: str

    def __str__(self) -> str:
        return f"{','.join(self.operands)}->{self.result}"


def parse_equation(name: str, text: str, ranks: Sequence[int]) -> Equation:
    """Reads the equation of the layer `name`, for operands of these ranks. Spare letters stand for any ellipsis."""
    text = text.replace(" ", "")
    left_side, arrow, result = text.partition("->")
    terms = left_side.split(",")
    if not all(_TERM.fullmatch(term) for term in (*terms, result)):
        raise SourceError(Code.BAD_VALUE, f"{name} has the equation {quoted(text)}, which does not parse")
    if len(terms) != len(ranks):
        raise SourceError(Code.BAD_VALUE, f"{name} has an equation of {len(terms)} tensors, but is given {len(ranks)}")

    hidden_counts = [_hidden_axis_count(name, term, rank) for term, rank in zip(terms, ranks)]
    spare_letters = [letter for letter in ascii_letters if letter not in text]
    if max(hidden_counts) > len(spare_letters):
        raise SourceError(Code.LIMIT, f"the equation of {name} has more than {len(ascii_letters)} axes")
    hidden = "".join(spare_letters[: max(hidden_counts)])
    operands = [term.replace(_ELLIPSIS, hidden[len(hidden) - count :]) for term, count in zip(terms, hidden_counts)]

    if not arrow:
        counts = Counter(left_side)
        result = _ELLIPSIS + "".join(sorted(letter for letter in counts if letter.isalpha() and counts[letter] == 1))
    result = result.replace(_ELLIPSIS, hidden)
    if not set(result) <= set("".join(operands)):
        raise SourceError(Code.BAD_VALUE, f"the equation of {name} gives an axis that no operand has")
    return Equation(tuple(operands), result)


def _hidden_axis_count(name: str, term: str, rank: int) -> int:
    """Counts the axes that a term's ellipsis stands for."""
    named_count = len(term.replace(_ELLIPSIS, ""))
    if named_count > rank or (named_count < rank and _ELLIPSIS not in term):
        raise SourceError(Code.RANK, f"{name} names {named_count} axes of a tensor that has {rank}")
    return rank - named_count


def sizes_by_letter(name: str, terms: Sequence[str], shapes: Sequence[Shape]) -> dict[str, int]:
    """Finds the size that each letter stands for. An axis of size 1 broadcasts."""
    sizes: dict[str, int] = {}
    for term, shape in zip(terms, shapes):
        for letter, size in zip(term, shape):
            known_size = sizes.get(letter, 1)
            if size != known_size and 1 not in (size, known_size):
                message = f"{name} cannot multiply its tensors: the axis {letter} is both {known_size} and {size}"
                raise SourceError(Code.JOIN_MISMATCH, message, "the axes that meet must have one size")
            sizes[letter] = size if known_size == 1 else known_size
    return sizes


def count_macs(equation: Equation, sizes: dict[str, int]) -> int:
    """Counts the MACs of multiplying the operands from left to right. A product that sums over no axis has none."""
    macs = 0
    letters = set(equation.operands[0])
    for position, term in enumerate(equation.operands[1:], start=1):
        needed_later = set(equation.result).union(*equation.operands[position + 1 :])
        summed = letters.intersection(term) - needed_later
        letters = letters.union(term) & needed_later
        if summed:
            macs += prod([sizes[letter] for letter in letters | summed])
    return macs


def einsum(
    builder: GraphBuilder, equation: str, tensors: Sequence[Tensor], function: AnyFunction = Function.EINSUM
) -> Tensor:
    """Multiplies tensors by an equation. `function` names a product that the source does not write as an einsum."""
    name = builder.name_for(function)
    parsed = parse_equation(name, equation, [tensor.rank for tensor in tensors])
    sizes = sizes_by_letter(name, parsed.operands, [tensor.shape for tensor in tensors])
    shape = tuple([sizes[letter] for letter in parsed.result])
    macs = count_macs(parsed, sizes)
    if macs or not all(tensor.is_static for tensor in tensors):
        tensors = [tensor if tensor.is_constant else as_node(builder, tensor) for tensor in tensors]
    orders = [tensor.order for tensor in tensors]
    for_nodes = equation_for_nodes(parsed, orders, result_order(builder, tensors, shape))
    return operation(builder, function, tensors, shape, macs=macs, equation=str(for_nodes))


def equation_for_nodes(equation: Equation, operand_orders: Sequence[AxisOrder], result_order: AxisOrder) -> Equation:
    """Rewrites an equation for tensors that have any batch axis first, and then the axes of their nodes."""
    operands = map(_term_for_node, equation.operands, operand_orders)
    return Equation(tuple(operands), _term_for_node(equation.result, result_order))


def _term_for_node(term: str, order: AxisOrder) -> str:
    batch_letter = "" if order.batch_axis is None else term[order.batch_axis]
    return batch_letter + "".join(term[axis] for axis in order.axes(len(term)))
