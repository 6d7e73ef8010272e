"""The file of `cnncalc layer --values`: an input, kernels and biases, and any of the layer's options."""

from collections.abc import Iterator
from math import prod
from pathlib import Path

from ...analysis.one_layer.worked_values import Array, Number
from ...core.codes import Code
from ...core.errors import SourceError, UsageError
from ...core.files import Files
from ...core.shapes import Shape, format_shape
from ...spec.expressions.arithmetic import number
from ...spec.expressions.compiler import ExpressionCompiler
from ...spec.expressions.scope import Scope
from ...spec.expressions.work import WorkMeter
from ...spec.parsing.document import parse_yaml
from ...spec.parsing.items import Item, ListItem, Pair, Scalar, pairs_of, raise_error, unique_pairs

_KEYS = {
    "input": "input",
    "window": "input",
    "kernels": "kernels",
    "kernel": "kernels",
    "weights": "kernels",
    "bias": "bias",
    "biases": "bias",
}


class ValuesFile:
    def __init__(self, path: Path, has_kernels: bool) -> None:
        root = parse_yaml(Files().read(path), raise_error)
        self.items: dict[str, Item] = {}
        self.options: list[Pair] = []
        pairs = pairs_of(root, "a file of values", "input: [[1, 2], [3, 4]]")
        for key, item in unique_pairs(pairs, raise_error, lambda text: _KEYS.get(text.lower(), text)):
            name = _KEYS.get(key.text.lower())
            if name == "input" or (name and has_kernels):
                self.items[name] = item
            else:
                self.options.append((key, item))
        for name in ("input", "kernels")[: 1 + has_kernels]:
            if name not in self.items:
                raise SourceError(Code.STRUCTURE, f"the file has no {name}", f"as in {name}: [[1, 2], [3, 4]]", root)

    def input(self, stated: Shape | None) -> Array:
        """A flat list is a sequence and a list of rows an image, of one channel, unless `--input` says otherwise."""
        array = _array(self.items["input"])
        shape = stated or (array.shape if len(array.shape) > 2 else (1, *array.shape))
        if array.shape not in (shape, shape[1:] if shape[0] == 1 else None):
            message = (
                f"the values are {format_shape(array.shape)}, but the input is {format_shape(shape)}, channels first"
            )
            raise SourceError(Code.INPUT_MISMATCH, message, "leave out --input", self.items["input"])
        return array._replace(shape=shape)

    def kernels(self, input: Shape, groups: int) -> Array:
        """Filters, the channels of a group, and the kernel's axes. The first two may be left out where they are 1."""
        array, rank, reads = _array(self.items["kernels"]), len(input) - 1, max(input[0] // groups, 1)
        leading, kernel = array.shape[:-rank], array.shape[-rank:]
        if len(leading) < 2:
            leading = (prod(leading), 1) if reads == 1 else (1, prod(leading))
        if len(kernel) < rank or leading[1:] != (reads,):
            message = f"the kernels are {format_shape(array.shape)}, but each filter needs {reads} of {rank} axes"
            raise SourceError(
                Code.INPUT_MISMATCH,
                message,
                "list the filters, and in each a kernel for every channel it reads",
                self.items["kernels"],
            )
        return array._replace(shape=leading + kernel)

    def biases(self, filters: int) -> list[Number] | None:
        if "bias" not in self.items or (
            isinstance(item := self.items["bias"], Scalar) and item.text.lower() in ("false", "no")
        ):
            return None
        biases = list(_array(self.items["bias"]).flat)
        if len(biases) not in (1, filters):
            raise SourceError(
                Code.BAD_VALUE, f"there are {len(biases)} biases for {filters} filters", at=self.items["bias"]
            )
        return biases if len(biases) == filters else biases * filters


def _array(item: Item) -> Array:
    shape, first = [], item
    while isinstance(first, ListItem) and first.items:
        shape.append(len(first.items))
        first = first.items[0]
    if prod(shape) > 100_000:
        raise UsageError(Code.USAGE, "--values takes up to 100,000 numbers")
    compiler = ExpressionCompiler(meter := WorkMeter())

    def numbers(item: Item, sizes: list[int]) -> Iterator[Number]:
        if isinstance(item, Scalar) and not sizes:
            try:
                yield number(compiler.value(item)(Scope({}, meter)))
            except SourceError:
                raise SourceError(
                    Code.BAD_VALUE, f"{item.text[:40]!r} is not a number", "put commas between numbers", item
                ) from None
        elif isinstance(item, ListItem) and sizes and len(item.items) == sizes[0]:
            for each in item.items:
                yield from numbers(each, sizes[1:])
        else:
            wanted = f"a list of {sizes[0]}" if sizes else "a number"
            raise SourceError(Code.BAD_VALUE, f"this should be {wanted}, like the first of its kind", at=item)

    return Array(tuple(shape) or (1,), list(numbers(item, shape)))
