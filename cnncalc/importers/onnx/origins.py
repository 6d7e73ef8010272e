"""Which initializers were learnt. ONNX does not say, but an exporter's notes or its names may."""

import re
from math import prod
from typing import Any, NamedTuple

_QUOTED = re.compile(r"'([^']*)'")
_TARGET = re.compile(r": (PARAMETER|BUFFER|CONSTANT_TENSOR) target='([^']*)'")
_NOT_LEARNT = re.compile(r"(^masked_fill|^where|(\b|_)(mask|mean|std|anchors|grid|strides))(_\d+)?$")
# What PyTorch's exporters call a tensor that was no parameter of the model.
_GENERATED = re.compile(r"(val|scalar_tensor|masked_fill|where|lifted_tensor|zeros|ones|full|arange)(_\d+)?")
_VECTOR_U = re.compile(r"(\.weight|\.)_u$")
# Where an operator takes weights.
_WEIGHT_SLOTS = dict.fromkeys(("Conv", "ConvTranspose", "InstanceNormalization", "LayerNormalization"), slice(1, 3))
_WEIGHT_SLOTS |= dict.fromkeys(("LSTM", "GRU", "RNN"), slice(1, 4)) | {"BatchNormalization": slice(1, 5)}
_WEIGHT_NAME = re.compile(r"([\w.]+\.)?(weight|bias)(_\w+)?|onnx::(Conv|MatMul|PRelu)_\d\d+")


class Absent(NamedTuple):
    """An initializer that the file has only as an input."""

    name: str
    dims: tuple[int, ...]
    data_type: int
    is_learnt: bool


def note_of(proto: Any, key: str) -> str:
    return next((str(each.value) for each in getattr(proto, "metadata_props", ()) if each.key == key), "")


def names_in(proto: Any, key: str) -> list[str]:
    """Of a note that is a Python list."""
    return _QUOTED.findall(note_of(proto, key))


def is_attribute(name: str) -> bool:
    return re.fullmatch(r"\w+(\.\w+)+", name) is not None


def module_of(kernel: str) -> str:
    """From a kernel's name, to which a quantiser may have added."""
    match = re.fullmatch(r"([\w.]+)\.weight(_\w+)?", kernel)
    return match[1] if match else ""


def is_reparametrised(name: str) -> bool:
    """Whether it is a kernel that the graph works on first, as a spectral norm does."""
    return name.endswith((".weight_orig", ".weight.original"))


def is_generated(name: str) -> bool:
    return not name or _GENERATED.fullmatch(name) is not None


def weights_among_inputs(graph: Any) -> list[Absent]:
    """Those of a file that was written without them, as by PyTorch's `export_params=False`."""
    stored = {each.name for each in graph.initializer}
    inputs = {each.name: each.type.tensor_type for each in graph.input if each.name not in stored}
    if len(inputs) < 2:
        return []
    names = {name for name in inputs if _WEIGHT_NAME.fullmatch(name)}
    names.update(name for node in graph.node for name in node.input[_WEIGHT_SLOTS.get(node.op_type, slice(0))])
    if not names & {*list(inputs)[1:]} or names & stored:  # beside stored weights, a kernel that is an input is data
        return []
    names.update(name for node in graph.node if node.op_type in ("Gemm", "MatMul", "PRelu") for name in node.input[1:])
    names.update(name for name in list(inputs)[1:] if re.fullmatch(r"[\w.]+\.\D\w*|onnx::\w+_\d\d+", name))
    shapes = {name: tuple(each.dim_value for each in inputs[name].shape.dim) for name in inputs if name in names}
    return [
        Absent(name, shape, inputs[name].elem_type, not _NOT_LEARNT.search(name))
        for name, shape in shapes.items()
        if all(shape)
    ]


def initializers(graph: Any) -> list[tuple[str, Any, bool]]:
    """The name and message of each, and whether it is learnt."""
    signature = note_of(graph, "pkg.torch.export.ExportedProgram.graph_signature")
    kinds = {name: kind for kind, name in _TARGET.findall(signature)}
    described = {each.name: each for each in graph.value_info} if signature else {}

    scales = {each.name.removesuffix("quantized") + "scale" for each in graph.initializer}  # ONNX Runtime's names
    # A spectral norm's two vectors.
    estimates = {each.name[:-1] + end for each in graph.initializer if _VECTOR_U.search(each.name) for end in "uv"}
    # PyTorch's older exporter gives such names to a model's own tensors alone.
    is_traced = any(node.name.startswith("/") for node in graph.node)
    own = {each.name for each in graph.initializer if is_traced and re.fullmatch(r"[a-z][a-z_]*", each.name)}

    def is_learnt(name: str, proto: Any) -> bool:
        if name in scales or name in estimates:
            return False
        sources = [name] if name in kinds else names_in(described.get(name), "pkg.onnxscript.optimizer.folded_from")
        if sources:
            return any(kinds.get(each) == "PARAMETER" for each in sources)
        # A lone number is an epsilon or the like, unless it has the name of a module's attribute.
        return not _NOT_LEARNT.search(name) and (prod(proto.dims) > 1 or is_attribute(name) or name in own)

    named = [(each.name, each) for each in graph.initializer]
    named += [(each.values.name, each) for each in graph.sparse_initializer]
    return [(name, proto, is_learnt(name, proto)) for name, proto in named]
