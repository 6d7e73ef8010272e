"""Reads an ONNX file without holding its weights."""

import sys
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from ...core.blueprint import Blueprint
from ...core.codes import Code
from ...core.errors import SourceError, UsageError
from .. import ModelFile
from .wire import Malformed, without_weights


def read(target: ModelFile) -> Blueprint:
    path = target.path
    if find_spec("onnx") is None or find_spec("numpy") is None:
        raise UsageError(Code.UNREADABLE, f"reading {path} needs onnx, which is not installed", "pip install onnx")
    from google.protobuf.message import DecodeError

    from .blueprint import OnnxBlueprint

    try:
        with target.files.open(path) as stream:
            if stream.read(40).startswith(b"version https://git-lfs"):
                raise SourceError(
                    Code.SYNTAX, "the file is a Git LFS pointer, not the model itself", "run git lfs pull"
                )
            model = _messages().ModelProto.FromString(without_weights(stream))
        _check_names(model.graph)
    except OSError as error:
        raise UsageError(Code.UNREADABLE, f"cannot read {path}: {error.strerror or error}") from None
    except (Malformed, DecodeError) as error:
        reason = error if isinstance(error, Malformed) else "it does not parse"
        raise SourceError(
            Code.SYNTAX, f"the file is not a whole ONNX model: {reason}", "export or download it again"
        ) from None
    if not model.graph.output:
        raise SourceError(Code.SYNTAX, "the file holds no ONNX graph with outputs", "export or download it again")
    return OnnxBlueprint(model, target)


def _check_names(graph: Any) -> None:
    """Protobuf gives bytes for text that is not UTF-8."""
    names = [each.name for each in (*graph.input, *graph.output, *graph.initializer)]
    names += [each.values.name for each in graph.sparse_initializer]
    names += [name for node in graph.node for name in (node.name, node.op_type, *node.input)]
    if bytes in map(type, names):
        raise Malformed("a name in it is not text")


@cache
def _messages() -> Any:
    """ONNX's protobuf classes alone: importing the whole package takes longer than all the rest."""
    package = find_spec("onnx")
    file = Path(package.origin).with_name("onnx_ml_pb2.py") if package and package.origin else None
    spec = spec_from_file_location("onnx.onnx_ml_pb2", file) if file and file.is_file() else None
    if "onnx" in sys.modules or not spec or not spec.loader:
        import onnx

        return onnx
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
