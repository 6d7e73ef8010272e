"""Reads the file of `layer --values`: an input, kernels and biases, and any of the layer's options."""

from collections.abc import Iterator
from math import prod

from ...analysis.one_layer.worked_values import Array, Number
from ...core.codes import Code
from ...core.errors import SourceError, UsageError
from ...core.shapes import Shape, format_shape
from ...core.spans import SourceFile
from ...spec.expressions.compiler import ExpressionCompiler
from ...spec.expressions.scope import Scope
from ...spec.expressions.values import as_number
from ...spec.expressions.work import WorkMeter
from ...spec.parsing.document import parse_yaml
from ...spec.parsing.items import Item, ListItem, Pair, Scalar, pairs_of, raise_error, unique_pairs

_MAX_NUMBERS = 100_000
_LONGEST_QUOTE = 40
# The array that each spelling of a key stands for.
_ARRAY_NAMES = {
    "input": "input",
    "window": "input",
    "kernels": "kernels",
    "kernel": "kernels",
    "weights": "kernels",
    "bias": "bias",
    "biases": "bias",
}


class ValuesFile:
    """A parsed file of values. For pooling, which has no kernels, `kernel` is an option like any other."""

    def __init__(self, file: SourceFile, has_kernels: bool) -> None:
        self.options: list[Pair] = []
        self._arrays: dict[str, Item] = {}
        root = parse_yaml(file, raise_error)
        pairs = pairs_of(root, "a file of values", "input: [[1, 2], [3, 4]]")
        for key, item in unique_pairs(pairs, raise_error, lambda text: _ARRAY_NAMES.get(text.lower(), text)):
            name = _ARRAY_NAMES.get(key.text.lower())
            if name == "input" or (name and has_kernels):
                self._arrays[name] = item
            else:
                self.options.append((key, item))
        required = ["input", "kernels"] if has_kernels else ["input"]
        for name in required:
            if name not in self._arrays:
                raise SourceError(Code.STRUCTURE, f"the file has no {name}", f"as in {name}: [[1, 2], [3, 4]]", root)

    def input(self, stated: Shape | None) -> Array:
        """Reads the input. Unless a shape is stated, a flat list or a list of rows is one channel."""
        item = self._arrays["input"]
        array = _read_array(item)
        as_one_channel = (1, *array.shape)
        if not stated:
            return array if len(array.shape) > 2 else array._replace(shape=as_one_channel)
        if stated not in (array.shape, as_one_channel):
            written = format_shape(array.shape)
            message = f"the values are {written}, but the input is {format_shape(stated)}, channels first"
            raise SourceError(Code.INPUT_MISMATCH, message, "leave out --input", item)
        return array._replace(shape=stated)

    def kernels(self, input: Shape, groups: int) -> Array:
        """Reads the kernels as filters, channels of a group, and spatial axes. The first two may be left out if 1."""
        item = self._arrays["kernels"]
        array = _read_array(item)
        spatial_axes = len(input) - 1
        channels = max(input[0] // groups, 1)
        leading = array.shape[:-spatial_axes]
        kernel = array.shape[-spatial_axes:]
        if len(leading) < 2:
            count = prod(leading)
            leading = (count, 1) if channels == 1 else (1, count)
        if len(kernel) < spatial_axes or leading[1:] != (channels,):
            written = format_shape(array.shape)
            message = f"the kernels are {written}, but each filter needs {channels} of {spatial_axes} axes"
            hint = "list the filters, and in each a kernel for every channel it reads"
            raise SourceError(Code.INPUT_MISMATCH, message, hint, item)
        return array._replace(shape=leading + kernel)

    def biases(self, filters: int) -> list[Number] | None:
        """Reads a bias for each filter, where one number may stand for all. None if there are no biases."""
        item = self._arrays.get("bias")
        if item is None or (isinstance(item, Scalar) and item.text.lower() in ("false", "no")):
            return None
        biases = list(_read_array(item).flat)
        if len(biases) == 1:
            return biases * filters
        if len(biases) != filters:
            raise SourceError(Code.BAD_VALUE, f"there are {len(biases)} biases for {filters} filters", at=item)
        return biases


def _read_array(item: Item) -> Array:
    """Reads nested lists of numbers. The first list at each depth sets the length of the others."""
    shape = []
    first = item
    while isinstance(first, ListItem) and first.items:
        shape.append(len(first.items))
        first = first.items[0]
    if prod(shape) > _MAX_NUMBERS:
        raise UsageError(Code.USAGE, f"--values takes up to {_MAX_NUMBERS:,} numbers")
    meter = WorkMeter()
    compiler = ExpressionCompiler(meter)
    scope = Scope({}, meter)
    numbers = [_read_number(scalar, compiler, scope) for scalar in _flatten(item, shape)]
    return Array(tuple(shape) or (1,), numbers)


def _flatten(item: Item, shape: list[int]) -> Iterator[Scalar]:
    if isinstance(item, Scalar) and not shape:
        yield item
    elif isinstance(item, ListItem) and shape and len(item.items) == shape[0]:
        for inner in item.items:
            yield from _flatten(inner, shape[1:])
    else:
        expected = f"a list of {shape[0]}" if shape else "a number"
        raise SourceError(Code.BAD_VALUE, f"this should be {expected}, like the first of its kind", at=item)


def _read_number(scalar: Scalar, compiler: ExpressionCompiler, scope: Scope) -> Number:
    try:
        expression = compiler.value(scalar)
        return as_number(expression(scope))
    except SourceError:
        message = f"{scalar.text[:_LONGEST_QUOTE]!r} is not a number"
        raise SourceError(Code.BAD_VALUE, message, "put commas between numbers", scalar) from None
