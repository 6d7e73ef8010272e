"""Goes through the nodes of an ONNX graph, and those of its functions and branches, and applies each one's rule."""

from collections import ChainMap
from collections.abc import Mapping, MutableMapping, Sequence
from functools import partial
from typing import NamedTuple

from ...core import limits
from ...core.codes import Code
from ...core.errors import AlreadyReported, LimitError, SourceError
from ...core.messages import quoted
from ..operators.tensors import Tensor
from .builder import OnnxBuilder
from .calls import OnnxCall, RuleResult
from .constants import evaluate_constant
from .initializers import InitializerClassifier, with_constants_as_initializers
from .model import STANDARD_DOMAIN, AttributeReference, OnnxFunction, OnnxGraph, OnnxNode
from .rules import RULES
from .scopes import ModuleTracker
from .tensor_data import UnknownValues
from .values import AnyValue, OnnxValue

_KNOWN_DOMAINS = (STANDARD_DOMAIN, "com.microsoft")
_SIZE_READERS = ("Shape", "Size")  # which add no layer
_PRODUCTS = ("Conv", "ConvTranspose", "Gemm", "MatMul", "Einsum")  # which add a layer even on weights alone


class Namespace(NamedTuple):
    """What the nodes of one graph or function can refer to."""

    values: MutableMapping[str, AnyValue | None]  # None where an error left one unknown
    caller_attributes: Mapping[str, object] = {}  # inside a function


class GraphInterpreter:
    """Runs a model's graph for one build."""

    def __init__(self, builder: OnnxBuilder) -> None:
        self._builder = builder
        self._reported_op_types: set[str] = set()
        self._node_count = 0
        self._depth = 0

    def run(
        self,
        nodes: Sequence[OnnxNode],
        output_names: Sequence[str],
        namespace: Namespace,
        modules: ModuleTracker | None = None,
    ) -> list[AnyValue | None]:
        """Runs the nodes of a graph, function or branch. Only the main graph has `modules`."""
        self._node_count += len(nodes)
        if self._node_count > limits.WORK or self._depth >= limits.NESTING:
            raise LimitError("the graph has too many nodes, or functions nested too deeply", self._builder.at)
        needed_names = set(output_names).union(*[node.inputs for node in nodes])
        self._depth += 1
        for position, node in enumerate(nodes):
            if modules and _may_add_layer(node, namespace):
                modules.move_to_node(position)
            outputs = self._run_or_report(node, namespace, needed_names)
            namespace.values.update(dict.fromkeys(node.outputs))
            namespace.values.update(zip(node.outputs, outputs))
        self._depth -= 1
        return [_look_up(name, namespace) for name in output_names]

    def _run_or_report(self, node: OnnxNode, namespace: Namespace, needed_names: set[str]) -> Sequence[AnyValue | None]:
        """Runs one node. After an error it has no outputs."""
        try:
            outputs = self._run_node(node, namespace)
            for position in range(len(outputs), len(node.outputs)):
                if node.outputs[position] and node.outputs[position] in needed_names:
                    raise SourceError(Code.UNSUPPORTED, f"cnncalc cannot count output {position + 1} of {node.op_type}")
            return outputs
        except UnknownValues as reason:
            name = self._builder.name_for(node.op_type.lower())
            message = f"the shape that {name} ({node.op_type}) gives depends on values, and {reason}"
            self._builder.report_error(SourceError(Code.UNSUPPORTED, message), node.op_type.lower())
        except SourceError as error:
            self._builder.report_error(error, node.op_type.lower())
        except AlreadyReported:
            pass
        return ()

    def _run_node(self, node: OnnxNode, namespace: Namespace) -> Sequence[AnyValue | None]:
        function = self._builder.model.functions.get((node.domain, node.op_type, node.overload))
        if function is None:
            self._check_is_supported(node)
        call = OnnxCall(self._builder, node, _inputs(node, namespace), _attributes(node, namespace))
        if function:
            return self._run_function(function, call)
        if node.op_type == "If":
            return self._run_branch(call, namespace)
        return _output_values(call, RULES[node.op_type](call))

    def _check_is_supported(self, node: OnnxNode) -> None:
        """Reports each unknown operator once, even if an earlier error hides its inputs, so one run lists them all."""
        if node.domain in _KNOWN_DOMAINS and (node.op_type in RULES or node.op_type == "If"):
            return
        op_type = node.op_type if node.domain == STANDARD_DOMAIN else f"{node.domain}.{node.op_type}"
        if op_type in self._reported_op_types:
            raise AlreadyReported
        self._reported_op_types.add(op_type)
        message = f"cnncalc cannot count {op_type}"
        if node.name:
            message += f", in the node {quoted(node.name)}"
        raise SourceError(Code.UNSUPPORTED, message)

    def _run_function(self, function: OnnxFunction, call: OnnxCall) -> list[AnyValue | None]:
        arguments: dict[str, AnyValue | None] = {
            name: value for name, value in zip(function.inputs, call.inputs) if value is not None
        }
        left_out = set(function.inputs).difference(arguments)
        nodes = [_without_inputs(node, left_out) for node in function.nodes]
        attributes = {**function.default_attributes, **call.attributes}
        return self.run(nodes, function.outputs, Namespace(arguments, attributes))

    def _run_branch(self, call: OnnxCall, outer: Namespace) -> list[AnyValue | None]:
        """Runs the branch that an If takes."""
        condition = call.input_integer(0, "condition")
        branch = call.attribute("then_branch" if condition else "else_branch", OnnxGraph, "a graph")
        if not self._builder.model.is_from_pytorch:
            branch = with_constants_as_initializers(branch)
        own_values: dict[str, AnyValue | None] = {**InitializerClassifier(branch).values(self._builder.file)}
        namespace = outer._replace(values=ChainMap(own_values, outer.values))
        return self.run(branch.nodes, [output.name for output in branch.outputs], namespace)


def _may_add_layer(node: OnnxNode, namespace: Namespace) -> bool:
    """Whether a node may add a layer. An exporter moves the others about, so their modules say nothing."""
    if node.op_type in _PRODUCTS:
        return True
    if node.op_type in _SIZE_READERS:
        return False
    for value in map(namespace.values.get, node.inputs):
        if value is not None and not (isinstance(value, OnnxValue) and value.tensor.is_static):
            return True
    return False


def _look_up(name: str, namespace: Namespace) -> AnyValue | None:
    if name not in namespace.values:
        raise SourceError(Code.SYNTAX, f"the tensor {quoted(name)} is read before any node makes it")
    return namespace.values[name]


def _inputs(node: OnnxNode, namespace: Namespace) -> list[AnyValue | None]:
    """Finds a node's inputs. Raises `AlreadyReported` if an error has left one unknown."""
    values = {name: _look_up(name, namespace) for name in node.inputs if name}
    if None in values.values():
        raise AlreadyReported
    return [values.get(name) for name in node.inputs]


def _attributes(node: OnnxNode, namespace: Namespace) -> dict[str, object]:
    """Gives a node's attributes, with those of its function's caller filled in."""
    attributes = {}
    for name, value in node.attributes.items():
        if not isinstance(value, AttributeReference):
            attributes[name] = value
        elif value.name in namespace.caller_attributes:
            attributes[name] = namespace.caller_attributes[value.name]
    return attributes


def _without_inputs(node: OnnxNode, left_out: set[str]) -> OnnxNode:
    """Blanks the optional inputs that a function's caller leaves out, as ONNX writes them elsewhere."""
    return node._replace(inputs=tuple("" if name in left_out else name for name in node.inputs))


def _output_values(call: OnnxCall, result: RuleResult) -> list[AnyValue]:
    """Converts what a rule gives to values that can be evaluated later."""
    if not isinstance(result, Tensor | list):
        return [result]
    tensors = result if isinstance(result, list) else [result]
    operands = [value for value in call.inputs if isinstance(value, OnnxValue)]
    return [
        OnnxValue(tensor, partial(evaluate_constant, call, tensors, position), operands)
        for position, tensor in enumerate(tensors)
    ]
