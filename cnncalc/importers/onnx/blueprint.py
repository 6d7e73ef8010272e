"""An ONNX model, parsed once, that builds a network for any input size."""

import re
from dataclasses import replace
from typing import Any

from ...core.blueprint import Blueprint, Outputs
from ...core.builder import Builder
from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ...core.dtypes import DEFAULT_DTYPE, is_floating_point
from ...core.errors import SourceError, UsageError
from ...core.messages import listed
from ...core.network import Network
from ...core.request import Request
from ...core.shapes import Shape, format_shape
from ...layers.convolution import Convolution
from ...layers.dense import FullyConnected
from .. import ModelFile
from ..operators import (
    views,
)
from ..operators.passes import mixes_samples, to_one_sample
from ..operators.tensors import Tensor
from .origins import weights_among_inputs
from .scopes import Cursor, Scopes
from .values import WEIGHT_TYPES, Value, stored_value
from .walk import Walk, in_running_order
from .weights import OnnxGraph

Sizes = tuple[int | str, ...]  # a name for a dynamic axis


def _sizes(info: Any) -> Sizes | None:
    type = info.type.tensor_type
    sizes = tuple(each.dim_value if each.dim_value > 0 else each.dim_param or "?" for each in type.shape.dim)
    return sizes if type.HasField("shape") else None


class OnnxBlueprint(Blueprint):
    cost = 10

    def __init__(self, model: Any, target: ModelFile) -> None:
        self.model = model
        self.target = target
        self.name = target.path.stem
        self.source = str(target.path)
        self.nodes = in_running_order(list(model.graph.node))
        self.scopes = Scopes(self.nodes)
        stored = {each.name for each in model.graph.initializer}
        self.left_out = weights_among_inputs(model.graph)
        stored.update(each.name for each in self.left_out)
        self.inputs = {each.name: _sizes(each) for each in model.graph.input if each.name not in stored}
        self.batch = self._fixed_batch()
        if self.batch > 1 and self._mixes_samples():
            self.batch = 1

    def _fixed_batch(self) -> int:
        """A leading axis is a batch of several only if all inputs and an output have it."""
        firsts = {sizes[self._batch_axis(name)] for name, sizes in self.inputs.items() if sizes and len(sizes) > 1}
        first = firsts.pop() if len(firsts) == 1 else 1
        outputs = [_sizes(each) for each in self.model.graph.output]
        is_batch = any(not sizes or first in sizes[:2] or isinstance(sizes[0], str) for sizes in outputs)
        return first if isinstance(first, int) and is_batch else 1

    def _mixes_samples(self) -> bool:
        """An image without a batch axis, or a sequence that has time first, starts with an axis like a batch's."""
        if any(len(sizes or ()) > 3 for sizes in self.inputs.values()):
            return False
        samples = {name: self._sample(name) or () for name in self.inputs}
        trial = {name: tuple(size if isinstance(size, int) else 64 for size in samples[name]) for name in samples}
        return mixes_samples(self._graph(Request({**trial})), self.batch)

    def _batch_axis(self, name: str) -> int:
        """The second in a sequence that has time first."""
        sizes = self.inputs[name] or ()
        if len(sizes) != 3 or (sizes[0] == 1 and isinstance(sizes[1], int)):
            return 0
        readers = [node for node in self.nodes if node.op_type in ("LSTM", "GRU", "RNN") and name in node.input]
        is_recurrent = any(not any(each.name == "layout" and each.i for each in node.attribute) for node in readers)
        return int(is_recurrent or bool(re.search("batch", str(sizes[1]), re.IGNORECASE)))

    def _lead(self, name: str) -> int | None:
        sizes, axis = self.inputs[name], self._batch_axis(name)
        if sizes is None:
            return axis
        return axis if len(sizes) > 1 and (sizes[axis] == self.batch or isinstance(sizes[axis], str)) else None

    def _sample(self, name: str) -> Sizes | None:
        sizes, batch_axis = self.inputs[name], self._lead(name)
        return sizes if sizes is None or batch_axis is None else sizes[:batch_axis] + sizes[batch_axis + 1 :]

    def build(self, request: Request) -> Network:
        if request.variables:
            raise UsageError(Code.USAGE, f"an ONNX file has no variables, such as {listed(request.variables)}")
        inputs = {key: self._in_order(key, shape) for key, shape in request.inputs.items()}
        return to_one_sample(self._graph(request._replace(inputs=inputs)), self.batch)

    def _graph(self, request: Request) -> Network:
        graph = OnnxGraph(self.name, self.source, request, self.model.producer_name == "pytorch")
        graph.batch_size = self.batch
        graph.ignored_warnings = (Code.CANCELLED_BIAS, Code.DOUBLE_NORM)

        def add_layers(_: Builder) -> Outputs:
            outputs = self._walk(Walk(graph, self.model, self.target))
            self._add_notes(graph)
            return {name: tensor.node for name, tensor in outputs.items()}

        return _with_exporter_note(self.run_build(graph, add_layers))

    def _in_order(self, key: str | int, shape: Shape) -> Shape:
        """A requested shape comes channels first, but the file may have them last."""
        name = key if isinstance(key, str) else dict(enumerate(self.inputs)).get(key, "")
        stated = self._sample(name) if name in self.inputs else None
        if stated and len(stated) != len(shape):
            message = f"the input {name} has {len(stated)} axes, {_written(stated)}, but is given {format_shape(shape)}"
            raise UsageError(Code.USAGE, message, "give one sample's shape, without the batch axis")
        is_last = stated and stated[-1] == shape[0] != shape[-1] and stated[0] != shape[0]
        return shape[1:] + shape[:1] if is_last else shape

    def _walk(self, walk: Walk) -> dict[str, Tensor]:
        graph, frame = walk.graph, walk.initializers(self.model.graph)
        if not self.inputs:
            raise SourceError(Code.STRUCTURE, "the graph has no input")
        frame |= {each.name: stored_value(each, self.target, each.name, each.is_learnt) for each in self.left_out}
        graph.dtype = self._activation_dtype()
        settled = self._settled(graph.request)
        for name in self.inputs:
            tensor = graph.add_input(name, self._stated(name, settled), self._lead(name))
            frame[name] = Value(tensor) if tensor else None
        cursor, names = Cursor(graph, self.scopes), [each.name for each in self.model.graph.output]
        values = walk.run(self.nodes, names, frame, {}, cursor)
        cursor.go(())
        return {name: views.as_output(graph, value.tensor) for name, value in zip(names, values) if value}

    def _activation_dtype(self) -> str:
        """Gives int8 for a graph that quantises its activations, and otherwise the float type of its inputs."""
        if any(node.op_type == "QuantizeLinear" for node in self.nodes):
            return "int8"
        element_types = [input.type.tensor_type.elem_type for input in self.model.graph.input]
        dtypes = [WEIGHT_TYPES.get(element_type, "") for element_type in element_types]
        return next(filter(is_floating_point, dtypes), DEFAULT_DTYPE)

    def _settled(self, request: Request) -> dict[int | str, int]:
        """The named axes that a requested shape gives a size, which other inputs may share."""
        return {
            axis: size
            for index, name in enumerate(self.inputs)
            for axis, size in zip(self._sample(name) or (), request.inputs.get(name) or request.inputs.get(index, ()))
            if isinstance(axis, str) and axis != "?"
        }

    def _stated(self, name: str, settled: dict[int | str, int]) -> Shape | SourceError:
        sizes = self._sample(name)
        sizes = sizes and tuple(settled.get(size, size) for size in sizes)
        fixed = tuple(size for size in sizes or () if isinstance(size, int))
        if fixed == sizes:
            return fixed
        example = "x".join(str(size if isinstance(size, int) else 224) for size in sizes or (3, 224, 224))
        hint = f"give its size, as in --input {f'{name}=' if len(self.inputs) > 1 else ''}{example}"
        if sizes and len(sizes) not in (1, 3):
            hint += " --layout channels_first"
        return SourceError(Code.STRUCTURE, f"the input {name} has dynamic axes: {_written(sizes or ('?',))}", hint)

    def _add_notes(self, graph: OnnxGraph) -> None:
        if self.left_out:
            message = f"the file lists its weights as inputs: {len(self.left_out)} are taken for weights"
            graph.note(f"{message}, and {listed(self.inputs)} for data", "export it with its weights to be sure")
        if self.batch > 1:
            graph.note(f"the input's axis of {self.batch} is taken for a batch; the figures are for one sample")
        for name, node in zip(self.inputs, graph.inputs):
            stated = self._sample(name) or ()
            if any(isinstance(size, int) and size != given for size, given in zip(stated, node.outcome.shape)):
                message = f"the file fixes {name} at {_written(stated)}; any size that is written into the graph stays"
                graph.note(message, "export it again, at this size or with dynamic axes")


def _with_exporter_note(network: Network) -> Network:
    normed = {node.inputs[0] for node in network.nodes if node.layer.role == "norm"}
    if not network.complete or not any(
        isinstance(node.layer, Convolution | FullyConnected) and node not in normed for node in network.nodes
    ):
        return network
    message = (
        "the counts are the file's: its exporter may have folded batch norms into other layers, "
        "dropped biases of zero or written tables out, which changes parameters and buffers but not MACs"
    )
    return replace(network, diagnostics=[*network.diagnostics, Diagnostic(Code.ASSUMED, message)])


def _written(sizes: Sizes) -> str:
    return "×".join(map(str, sizes))
