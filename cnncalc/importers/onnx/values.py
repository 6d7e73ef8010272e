"""The tensors of an ONNX graph, and the values of the few that say what shapes the others have."""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import quoted
from ...core.weights import WeightTensor
from .. import ModelFile
from ..operators.tensors import Tensor, constant_tensor, weight_tensor
from .origins import Absent
from .weights import OnnxGraph
from .wire import SMALL

# By ONNX's number. Unsigned types take as much memory as signed ones.
WEIGHT_TYPES = {1: "float32", 10: "float16", 16: "bfloat16", 11: "float64", 2: "int8", 3: "int8"}
WEIGHT_TYPES |= {21: "int4", 22: "int4", 4: "int16", 5: "int16"} | dict.fromkeys((17, 18, 19, 20), "float8")
NUMPY_TYPES = {1: "<f4", 2: "u1", 3: "i1", 4: "<u2", 5: "<i2", 6: "<i4", 7: "<i8", 9: "?", 10: "<f2", 11: "<f8"}
NUMPY_TYPES |= {12: "<u4", 13: "<u8"}


class Unknown(Exception):
    """Why a tensor's values cannot be had."""


class Value:
    """A tensor, whose values are worked out only if something asks for them."""

    def __init__(self, tensor: Tensor, compute: Callable[[], Any] | None = None) -> None:
        self.tensor = tensor
        self.compute = compute
        self.parts: Sequence[Tensor] = ()  # of a sequence

    @cached_property
    def array(self) -> Any:
        if self.tensor.node:
            raise Unknown("they depend on the values of the model's input")
        if self.compute is None or self.tensor.value_count > 4 * SMALL:
            raise Unknown("cnncalc cannot work them out")
        with np.errstate(all="ignore"):
            return np.asarray(self.compute()).reshape(self.tensor.shape)

    def is_all(self, number: float) -> bool | None:
        """None if it cannot be told."""
        with suppress(Unknown):
            return bool((self.array == number).all())
        return None


def stored_value(proto: Any, target: ModelFile, name: str = "", is_learnt: bool = False) -> Value:
    """An initializer or, without a name, the value of a Constant node."""
    shape = tuple(proto.dims)
    if min(shape, default=0) < 0:
        raise SourceError(Code.SYNTAX, f"the tensor {quoted(name)} has a negative size")
    dtype = WEIGHT_TYPES.get(getattr(proto, "values", proto).data_type)
    if dtype:
        tensor = weight_tensor(WeightTensor(name, shape, "parameter" if is_learnt else "constant", dtype))
    else:
        tensor = constant_tensor(shape, dtype="int64")
    return Value(tensor, lambda: _decode(proto, target))


def _decode(proto: Any, target: ModelFile) -> Any:
    if isinstance(proto, Absent):
        raise Unknown("the file leaves them out")
    dtype = NUMPY_TYPES.get(getattr(proto, "data_type", 0))
    if dtype is None:
        raise Unknown("cnncalc does not read their type")
    count = prod(proto.dims)
    raw = _external(proto, count * np.dtype(dtype).itemsize, target) if proto.external_data else proto.raw_data
    listed = proto.int64_data or proto.float_data or proto.int32_data or proto.double_data or proto.uint64_data
    if raw:
        array = np.frombuffer(raw, dtype)
    else:
        array = np.array(listed, "<u2").view(dtype) if dtype == "<f2" else np.array(listed, dtype)
    if array.size != count:
        raise Unknown("there are too many of them")
    return array


def _external(proto: Any, size: int, target: ModelFile) -> bytes:
    entries = {each.key: each.value for each in proto.external_data}
    location = Path(entries.get("location", ""))
    if location.is_absolute() or ".." in location.parts:
        raise Unknown(f"they are in {quoted(location)}, outside the model's folder")
    try:
        with target.files.open(target.path.parent / location) as stream:
            stream.seek(int(entries.get("offset", 0)))
            return stream.read(size)
    except OSError:
        raise Unknown(f"they are in {quoted(location)}, which is missing") from None


class Call:
    """One node with its inputs, as an operator's rule sees it."""

    def __init__(
        self, graph: OnnxGraph, node: Any, inputs: list[Value | None], attributes: dict[str, Any], opset: int
    ) -> None:
        self.graph = graph
        self.type: str = node.op_type
        self.outputs = len(node.output)
        self.inputs = inputs
        self.attributes = attributes
        self.opset = opset

    @property
    def tensors(self) -> list[Tensor]:
        return [each.tensor for each in self.inputs if each]

    def value(self, position: int) -> Value:
        value = self.inputs[position] if position < len(self.inputs) else None
        if value is None:
            raise SourceError(Code.SYNTAX, f"{self.graph.name_for(self.type)} lacks its input number {position + 1}")
        return value

    def __getitem__(self, position: int) -> Tensor:
        return self.value(position).tensor

    def optional(self, position: int) -> Tensor | None:
        return self[position] if position < len(self.inputs) and self.inputs[position] else None

    def get(self, name: str, default: Any = None) -> Any:
        """An attribute that is not made of real numbers, which would get into shapes."""
        value = self.attributes.get(name, default)
        if float in map(type, value if isinstance(value, list) else [value]):
            raise TypeError(f"its {name} is not a whole number")
        return value

    def reals(self, position: int, name: str = "") -> list[Any]:
        """An input's values, or those of the attribute that older opsets have in its place, or none."""
        if name in self.attributes:
            return list(np.ravel(self.attributes[name]).tolist())
        tensor = self.optional(position)
        return list(self.value(position).array.ravel().tolist()) if tensor and not tensor.is_empty else []

    def numbers(self, position: int, name: str = "") -> list[int]:
        return list(map(operator.index, self.reals(position, name)))
