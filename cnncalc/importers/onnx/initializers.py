"""Decides which of a file's stored tensors were learnt. ONNX does not say, but an exporter's notes or names may."""

import re
from math import prod

from ...core.weights import WeightKind
from .. import ModelFile
from .model import STANDARD_DOMAIN, DeclaredTensor, Metadata, OnnxGraph, OnnxNode, StoredTensor
from .statistics import find_statistics
from .values import OnnxValue, stored_value

# The notes of PyTorch's newer exporter.
_SIGNATURE_NOTE = "pkg.torch.export.ExportedProgram.graph_signature"
_SIGNATURE_ENTRY = re.compile(r": (PARAMETER|BUFFER|CONSTANT_TENSOR) target='([^']*)'")
_COMPUTED_FROM_NOTE = "pkg.onnxscript.optimizer.folded_from"

_FIXED_NAME = re.compile(r"(^masked_fill|^where|(\b|_)(mask|mean|std|anchors|grid|strides))(_\d+)?$")
_LEARNT_NAME = re.compile(r"(\b|_)(weight|bias|gamma|beta|alpha|[wb]_\d+)(\b|_)")
# What PyTorch's exporters call a tensor that was no parameter of the model.
_GENERATED_NAME = re.compile(r"(val|scalar_tensor|masked_fill|where|lifted_tensor|zeros|ones|full|arange)(_\d+)?")
_SPECTRAL_NORM_U = re.compile(r"(\.weight|\.)_u$")
_WEIGHT_NAME = re.compile(r"([\w.]+\.)?(weight|bias)(_\w+)?|onnx::(Conv|MatMul|PRelu)_\d\d+")
_EXPORTED_TENSOR_NAME = re.compile(r"[\w.]+\.\D\w*|onnx::\w+_\d\d+")

# The inputs that are always weights, by operator.
_WEIGHT_INPUTS = {
    **dict.fromkeys(("Conv", "ConvTranspose", "InstanceNormalization", "LayerNormalization"), slice(1, 3)),
    **dict.fromkeys(("LSTM", "GRU", "RNN"), slice(1, 4)),
    "BatchNormalization": slice(1, 5),
}
_MAY_TAKE_WEIGHTS = ("Gemm", "MatMul", "PRelu")  # after their first input


# Names and notes


def names_in_note(metadata: Metadata, key: str) -> list[str]:
    """Reads a note that is a Python list of names."""
    return re.findall(r"'([^']*)'", metadata.get(key, ""))


def is_module_attribute(name: str) -> bool:
    """Whether a name is a dotted one, such as `stem.conv.weight`."""
    return re.fullmatch(r"\w+(\.\w+)+", name) is not None


def module_of_kernel(name: str) -> str | None:
    """Gives `stem.conv` for `stem.conv.weight`, and for a quantiser's `stem.conv.weight_quantized`."""
    match = re.fullmatch(r"([\w.]+)\.weight(_\w+)?", name)
    return match[1] if match else None


def is_generated_name(name: str) -> bool:
    return not name or _GENERATED_NAME.fullmatch(name) is not None


# Initializers


def with_constants_as_initializers(graph: OnnxGraph) -> OnnxGraph:
    """Turns the Constant nodes that could be weights into initializers. Some exporters store all weights that way."""
    nodes = []
    initializers = list(graph.initializers)
    for node in graph.nodes:
        stored = _constant_of_several_values(node)
        if stored:
            initializers.append(stored)
        else:
            nodes.append(node)
    return graph._replace(nodes=nodes, initializers=initializers)


def _constant_of_several_values(node: OnnxNode) -> StoredTensor | None:
    if node.op_type != "Constant" or node.domain != STANDARD_DOMAIN or len(node.outputs) != 1:
        return None
    for value in node.attributes.values():
        if isinstance(value, StoredTensor) and prod(value.shape) > 1:
            return value._replace(name=node.outputs[0])
    return None


class InitializerClassifier:
    """Tells parameters from constants: by the exporter's notes if there are any, and else by name, use and size."""

    def __init__(self, graph: OnnxGraph) -> None:
        self._graph = graph
        signature = graph.metadata.get(_SIGNATURE_NOTE, "")
        self._noted_kinds = {name: kind for kind, name in _SIGNATURE_ENTRY.findall(signature)}
        self._companions = _companion_names(graph)
        self._is_from_torchscript = any(node.name.startswith("/") for node in graph.nodes)
        # Those that only their use shows to be no parameters, which the user should be told of.
        self.statistics = [name for name in find_statistics(graph) if not self._is_settled_by_name(name)]

    def values(self, file: ModelFile) -> dict[str, OnnxValue]:
        """Makes the value of each initializer, as a parameter or as a constant."""
        values = {}
        for tensor in self._graph.initializers:
            kind: WeightKind = "parameter" if self._is_learnt(tensor) else "constant"
            values[tensor.name] = stored_value(tensor, file, kind)
        return values

    def _is_settled_by_name(self, name: str) -> bool:
        if name in self._companions or self._noted_origins(name):
            return True
        return bool(_FIXED_NAME.search(name) or _LEARNT_NAME.search(name))

    def _is_learnt(self, tensor: StoredTensor) -> bool:
        if tensor.name in self._companions or tensor.name in self.statistics:
            return False
        if origins := self._noted_origins(tensor.name):
            return any(self._noted_kinds.get(name) == "PARAMETER" for name in origins)
        if _FIXED_NAME.search(tensor.name):
            return False
        # A single number is an epsilon or the like, unless it has the name of one of the model's own tensors.
        return prod(tensor.shape) > 1 or self._has_name_from_model(tensor.name)

    def _noted_origins(self, name: str) -> list[str]:
        """Lists the model's tensors that an initializer is, or that the exporter computed it from."""
        if not self._noted_kinds:
            return []
        if name in self._noted_kinds:
            return [name]
        return names_in_note(self._graph.tensor_metadata.get(name, {}), _COMPUTED_FROM_NOTE)

    def _has_name_from_model(self, name: str) -> bool:
        # PyTorch's older exporter gives a plain word only to a tensor of the top module.
        is_plain_word = re.fullmatch(r"[a-z][a-z_]*", name) is not None
        return is_module_attribute(name) or (self._is_from_torchscript and is_plain_word)


def _companion_names(graph: OnnxGraph) -> set[str]:
    """Names the tensors that accompany a kernel unlearnt: ONNX Runtime's scales, and a spectral norm's vectors."""
    names = set()
    for tensor in graph.initializers:
        if tensor.name.endswith("quantized"):
            names.add(tensor.name.removesuffix("quantized") + "scale")
        if _SPECTRAL_NORM_U.search(tensor.name):
            names.update((tensor.name, tensor.name.removesuffix("u") + "v"))
    return names


# Weights that a file lists as inputs


def weights_among_inputs(graph: OnnxGraph, file: ModelFile) -> dict[str, OnnxValue]:
    """Finds the weights of a file that was written without them, as by PyTorch's `export_params=False`."""
    later_inputs = {tensor.name for tensor in graph.inputs[1:]}
    names = {tensor.name for tensor in graph.inputs if _WEIGHT_NAME.fullmatch(tensor.name)}
    for node in graph.nodes:
        if node.op_type in _WEIGHT_INPUTS:
            names.update(node.inputs[_WEIGHT_INPUTS[node.op_type]])
    # Beside stored weights, a kernel that is an input is data.
    has_stored_weights = any(tensor.name in names for tensor in graph.initializers)
    if has_stored_weights or names.isdisjoint(later_inputs):
        return {}
    for node in graph.nodes:
        if node.op_type in _MAY_TAKE_WEIGHTS:
            names.update(node.inputs[1:])
    names.update(filter(_EXPORTED_TENSOR_NAME.fullmatch, later_inputs))

    weights = {}
    for tensor in graph.inputs:
        stored = _as_stored(tensor)
        if stored and tensor.name in names:
            kind: WeightKind = "constant" if _FIXED_NAME.search(tensor.name) else "parameter"
            weights[tensor.name] = stored_value(stored, file, kind)
    return weights


def _as_stored(tensor: DeclaredTensor) -> StoredTensor | None:
    """Converts an input to a stored tensor without values. None if it has a dynamic axis."""
    shape = tuple(size for size in tensor.shape or () if isinstance(size, int))
    if shape != tensor.shape:
        return None
    return StoredTensor(tensor.name, shape, tensor.data_type)
