"""Which initializers were learnt. ONNX does not say, but an exporter's notes or its names may."""

import re
from math import prod
from typing import Any

_QUOTED = re.compile(r"'([^']*)'")
_TARGET = re.compile(r": (PARAMETER|BUFFER|CONSTANT_TENSOR) target='([^']*)'")
_NOT_LEARNT = re.compile(r"(^masked_fill|^where|(\b|_)(mask|mean|std|anchors|grid|strides))(_\d+)?$")
# What PyTorch's exporters call a tensor that was no parameter of the model.
_GENERATED = re.compile(r"(val|scalar_tensor|masked_fill|where|lifted_tensor|zeros|ones|full|arange)(_\d+)?")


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


def is_generated(name: str) -> bool:
    return not name or _GENERATED.fullmatch(name) is not None


def initializers(graph: Any) -> list[tuple[str, Any, bool]]:
    """The name and message of each, and whether it is learnt."""
    signature = note_of(graph, "pkg.torch.export.ExportedProgram.graph_signature")
    kinds = {name: kind for kind, name in _TARGET.findall(signature)}
    described = {each.name: each for each in graph.value_info} if signature else {}

    scales = {each.name.removesuffix("quantized") + "scale" for each in graph.initializer}  # ONNX Runtime's names

    def is_learnt(name: str, proto: Any) -> bool:
        if name in scales:
            return False
        sources = [name] if name in kinds else names_in(described.get(name), "pkg.onnxscript.optimizer.folded_from")
        if sources:
            return any(kinds.get(each) == "PARAMETER" for each in sources)
        # A lone number is an epsilon or the like, unless it has the name of a module's attribute.
        return not _NOT_LEARNT.search(name) and (prod(proto.dims) > 1 or is_attribute(name))

    named = [(each.name, each) for each in graph.initializer]
    named += [(each.values.name, each) for each in graph.sparse_initializer]
    return [(name, proto, is_learnt(name, proto)) for name, proto in named]
