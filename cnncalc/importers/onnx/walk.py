"""Goes through an ONNX graph's nodes, and those of its functions and branches, applying each one's rule."""

from collections import ChainMap, Counter
from collections.abc import MutableMapping, Sequence
from contextlib import suppress
from functools import partial
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from typing import Any

import numpy as np

from ...core import limits
from ...core.codes import Code
from ...core.errors import AlreadyReported, LimitError, SourceError
from ...core.messages import quoted
from .. import ModelFile
from ..operators.tensors import constant_tensor
from . import layers, shapes  # noqa: F401, as they fill RULES
from .folding import fold
from .origins import initializers
from .rules import RULES
from .scopes import Cursor
from .values import Call, Unknown, Value, stored_value
from .weights import OnnxGraph

Frame = MutableMapping[str, Value | None]  # by name; None where an error left it unknown
_DOMAINS = ("", "ai.onnx", "com.microsoft")
_PRODUCTS = ("Conv", "ConvTranspose", "Gemm", "MatMul", "Einsum")
# The field that holds an attribute's value, by its type.
_FIELDS = {1: "f", 2: "i", 3: "s", 4: "t", 5: "g", 6: "floats", 7: "ints", 11: "sparse_tensor"}


class Walk:
    def __init__(self, graph: OnnxGraph, model: Any, target: ModelFile) -> None:
        self.graph = graph
        self.target = target
        self.opset = max([each.version for each in model.opset_import if each.domain in _DOMAINS[:2]], default=1)
        self.functions = {(each.domain, each.name, getattr(each, "overload", "")): each for each in model.functions}
        self._refused: set[str] = set()
        self._steps = self._depth = 0

    def initializers(self, graph: Any) -> dict[str, Value | None]:
        return {name: stored_value(proto, self.target, name, learnt) for name, proto, learnt in initializers(graph)}

    def run(
        self,
        nodes: Sequence[Any],
        outputs: list[str],
        frame: Frame,
        given: dict[str, Any],
        cursor: Cursor | None = None,
    ) -> list[Value | None]:
        """`given` are the attributes of the call, inside a function."""
        readers = Counter([name for node in nodes for name in node.input] + outputs)
        self._steps, self._depth = self._steps + len(nodes), self._depth + 1
        if self._steps > limits.WORK or self._depth > limits.NESTING:
            raise LimitError("the graph has too many nodes, or functions nested too deeply", self.graph.at)
        for index, node in enumerate(nodes):
            results: Sequence[Value | None] = ()
            inputs: list[Value | None] = []
            try:
                inputs = [self._find(name, frame) if name else None for name in node.input]
                is_live = node.op_type not in ("Shape", "Size") and any(each.tensor.node for each in inputs if each)
                if cursor and (is_live or node.op_type in _PRODUCTS):
                    cursor.move_to(index, node)
                results = self._apply(node, inputs, frame, given)
            except SourceError as fault:
                self.graph.report_error(fault, node.op_type.lower())
            except AlreadyReported:
                pass
            for position, name in enumerate(node.output):
                value = frame[name] = results[position] if position < len(results) else None
                if not value and name and results and readers[name] and self.graph.complete:
                    message = f"cnncalc cannot count output {position + 1} of {node.op_type}"
                    self.graph.report_error(SourceError(Code.UNSUPPORTED, message))
        self._depth -= 1
        return [self._find(name, frame) for name in outputs]

    def _find(self, name: str, frame: Frame) -> Value | None:
        if name not in frame:
            raise SourceError(Code.SYNTAX, f"the tensor {quoted(name)} is read before any node makes it")
        return frame[name]

    def _apply(
        self, node: Any, inputs: list[Value | None], frame: Frame, given: dict[str, Any]
    ) -> Sequence[Value | None]:
        type, graph = node.op_type, self.graph
        function = self.functions.get((node.domain, type, getattr(node, "overload", ""))) if self.functions else None
        if not function and not (node.domain in _DOMAINS and (type in RULES or type in ("Constant", "If"))):
            return self._refuse(node)
        if any(name and value is None for name, value in zip(node.input, inputs)):
            return ()
        call = Call(graph, node, inputs, self._attributes(node.attribute, given), self.opset)
        if function:
            inner = dict(zip(function.input, inputs)) | dict.fromkeys(function.input[len(inputs) :])
            attributes = self._attributes(function.attribute_proto, {}) | call.attributes
            return self.run([_without(each, inner) for each in function.node], list(function.output), inner, attributes)
        try:
            return self._values(call, frame, given)
        except Unknown as reason:
            message = f"the shape that {graph.name_for(type.lower())} ({type}) gives depends on values, and {reason}"
            raise SourceError(Code.UNSUPPORTED, message) from None
        except (ValueError, TypeError, LookupError, ArithmeticError, AttributeError, RecursionError) as error:
            # Rules take a node to be as the specification says, and leave it to this to notice one that is not.
            message = f"{graph.name_for(type.lower())} is not a valid {type} node: {error}"
            raise SourceError(Code.BAD_VALUE, message, "onnx.checker.check_model may say more") from None

    def _values(self, call: Call, frame: Frame, given: dict[str, Any]) -> Sequence[Value | None]:
        if call.type == "Constant":
            (value,) = call.attributes.values()
            return [value if isinstance(value, Value) else Value(constant_tensor(np.shape(value)), lambda: value)]
        if call.type == "If":
            branch = call.get("then_branch" if call.numbers(0)[0] else "else_branch")
            inner = ChainMap(self.initializers(branch), frame)
            return self.run(branch.node, [each.name for each in branch.output], inner, given)
        made = RULES[call.type](call)
        results = made if isinstance(made, list) else [made]
        if call.type in ("SplitToSequence", "SequenceConstruct"):
            sequence = Value(results[0])
            sequence.parts = results
            return [sequence]
        return [Value(each, partial(fold, call, results, position)) for position, each in enumerate(results)]

    def _refuse(self, node: Any) -> Sequence[Value]:
        """Each type once, even where an earlier error hides its inputs, so that one run lists them all."""
        type = f"{node.domain}.{node.op_type}" if node.domain not in _DOMAINS[:2] else node.op_type
        if type in self._refused:
            return ()
        self._refused.add(type)
        where = f", in the node {quoted(node.name)}" if node.name else ""
        raise SourceError(Code.UNSUPPORTED, f"cnncalc cannot count {type}{where}")

    def _attributes(self, protos: Sequence[Any], given: dict[str, Any]) -> dict[str, Any]:
        attributes: dict[str, Any] = {}
        for each in protos:
            if each.ref_attr_name:
                attributes |= {each.name: given[each.ref_attr_name]} if each.ref_attr_name in given else {}
            elif field := _FIELDS.get(each.type):
                value = getattr(each, field)
                if field in ("t", "sparse_tensor"):
                    value = stored_value(value, self.target)
                elif field in ("ints", "floats"):
                    value = list(value)
                attributes[each.name] = value.decode(errors="replace") if field == "s" else value
        return attributes


def in_running_order(nodes: Sequence[Any]) -> list[Any]:
    """ONNX asks for it, but runtimes do not, and some converters append the casts that they add."""
    makers = {name: index for index, node in enumerate(nodes) for name in node.output if name}
    sorter = TopologicalSorter(
        {index: [makers[name] for name in node.input if name in makers] for index, node in enumerate(nodes)}
    )
    ordered: list[Any] = []
    ready: list[int] = []
    with suppress(CycleError):
        sorter.prepare()
        while sorter.is_active():
            for index in sorter.get_ready():
                heappush(ready, index)
            ordered.append(nodes[ready[0]])
            sorter.done(heappop(ready))
    return ordered or list(nodes)


def _without(node: Any, arguments: Frame) -> Any:
    """A function's node, with the optional inputs that the call leaves out blanked, as ONNX writes them elsewhere."""
    if all(arguments.get(name, True) for name in node.input):
        return node
    copy = type(node)()
    copy.CopyFrom(node)
    copy.input[:] = [name if arguments.get(name, True) else "" for name in node.input]
    return copy
