"""Products of two tensors: einsum, and what can be said by it."""

import re
from collections.abc import Sequence
from math import prod

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import quoted
from ...core.node import Node
from ...core.shapes import Shape
from ...layers.imported.functions import function_named
from ...layers.joins import Matmul
from .call import Call
from .internal import EinsumDense

Label = str | int  # a letter, or a place in the ellipsis, counted from its end
_EQUATION = re.compile(r"{0},{0}->{0}".format(r"([A-Za-z]{0,17}(?:\.\.\.)?[A-Za-z]{0,17})"))


def _terms(call: Call, equation: object) -> tuple[str, ...]:
    if not (match := _EQUATION.fullmatch(str(equation).replace(" ", ""))):
        raise call.unsupported(f"has the equation {quoted(equation)}")
    return match.groups()


def _labels(term: str, rank: int) -> list[Label]:
    before, dots, after = term.partition("...")
    return [*before, *range(rank - len(before + after) if dots else 0, 0, -1), *after]


def _sizes_by_label(call: Call, operands: Sequence[tuple[Sequence[Label], Shape]]) -> dict[Label, int]:
    sizes: dict[Label, int] = {}
    for labels, shape in operands:
        if len(labels) != len(shape):
            raise SourceError(Code.RANK, f"{call.name} names {len(labels)} axes of a tensor that has {len(shape)}")
        for label, size in zip(labels, shape):
            if size != 1 and sizes.get(label, 1) not in (1, size):
                message = f"{call.name} cannot multiply its tensors: one axis is both {sizes[label]} and {size}"
                raise SourceError(Code.JOIN_MISMATCH, message, "the axes that meet must have one size")
            sizes[label] = max(size, sizes.get(label, 1))
    return sizes


def _output(call: Call, term: str, sizes: dict[Label, int], batches: Sequence[Label]) -> Shape:
    """In Keras's order. `batches` are the labels of the operands' batch axes."""
    labels = _labels(term, len(term.replace("...", "")) + sum(isinstance(label, int) for label in sizes))
    if not set(labels) <= set(sizes):
        raise SourceError(Code.BAD_VALUE, f"the equation of {call.name} gives an axis that no operand has")
    if set(labels[:1]) != set(batches):
        raise call.unsupported("works along the batch axis")
    return tuple(sizes[label] for label in labels[1:])


def einsum(call: Call, equation: object, operands: Sequence[Node | Shape], function: str = "einsum") -> Node:
    """An operand that is a shape is a constant, which has no batch axis."""
    *terms, result = _terms(call, equation)
    shapes = [(1, *call.sizes(each)) if isinstance(each, Node) else each for each in operands]
    labels = [_labels(term, len(shape)) for term, shape in zip(terms, shapes)]
    sizes = _sizes_by_label(call, list(zip(labels, shapes)))
    output = _output(call, result, sizes, [own[0] for own, each in zip(labels, operands) if isinstance(each, Node)])
    shared = set(labels[0]) & set(labels[1])
    summed = shared - set(_labels(result, len(output) + 1))
    macs = prod(output) * prod([sizes[label] for label in summed]) if summed or function != "einsum" else 0
    return call.stated(function, output, *[each for each in operands if isinstance(each, Node)], macs=macs)


def matmul(call: Call, left: Node | Shape, right: Node | Shape) -> Node:
    turned = [
        call.get(f"transpose_{side}", "flag", False) or call.get(f"adjoint_{side}", "flag", False) for side in "ab"
    ]
    if isinstance(left, Node) and isinstance(right, Node) and not any(turned) and len(left.shape) > 1:
        if not call.channels_last:
            return call.add(Matmul(), left, right)
        if len(left.shape) == len(right.shape) == 2:
            return call.add(Matmul(), right, left)  # both are stored transposed, and so is their product
    return einsum(
        call, f"...{'ji' if turned[0] else 'ij'},...{'kj' if turned[1] else 'jk'}->...ik", (left, right), "matmul"
    )


def dot(call: Call) -> Node:
    nodes, axes = call.inputs, call.numbers("axes")
    if len(nodes) != 2 or len(axes) not in (1, 2):
        raise SourceError(Code.STRUCTURE, f"{call.name} takes two tensors, and an axis of each")
    terms = [list(letters[: len(node.shape)]) for letters, node in zip(("abcdefghijklmnop", "ABCDEFGHIJKLMNOP"), nodes)]
    for term, number in zip(terms, axes * 2):
        term[call.place(number, len(term))] = "x"
    left, right = map("".join, terms)
    if kept := (left + right).replace("x", ""):
        return einsum(call, f"z{left},z{right}->z{kept}", nodes, "dot")
    sizes = _sizes_by_label(call, [("x", call.sizes(node)) for node in nodes])
    return call.stated("dot", (1,), *nodes, macs=sizes["x"])


def einsum_dense(call: Call) -> Node:
    term, kernel, result = _terms(call, call.config.get("equation"))
    shape, stated = (1, *call.sizes(call.input)), call.config.get("output_shape")
    labels = _labels(term, len(shape))
    sizes = _sizes_by_label(call, [(labels, shape)])
    # The stated shape lists the result's letters, but for the batch's.
    for letter, size in zip(result.replace("...", "")[::-1], (stated if isinstance(stated, list) else [stated])[::-1]):
        if letter not in sizes:
            sizes[letter] = call.read("output_shape", "count", size)
    output, bias = _output(call, result, sizes, labels[:1]), call.config.get("bias_axes")
    if not {*kernel, *str(bias or "")} <= set(sizes) - set(labels[:1]):
        raise SourceError(
            Code.BAD_VALUE, f"the kernel or bias of {call.name} has an axis that its input and output lack"
        )
    layer = EinsumDense(
        function=function_named("einsum"),
        shape=call.stored(output),
        batch_multiplier=call.input.batch_multiplier,
        macs=prod(output) * prod([sizes[letter] for letter in set(kernel) - set(result)]),
        kernel=tuple(sizes[letter] for letter in kernel),
        biases=tuple(sizes[letter] for letter in sorted(set(str(bias)))) if bias else None,
    )
    return call.add(layer, call.input)
