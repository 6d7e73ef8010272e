"""Foreign formats. Each is a module with `read(target) -> Blueprint`, imported only when a file needs it.

`read` may raise a `SourceError` when there is nothing to build at all.
"""

import re
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from ..core.blueprint import Blueprint
from ..core.files import Files


class ModelFile(NamedTuple):
    path: Path
    files: Files
    blocks: tuple[Path, ...] = ()  # specs whose blocks define a user's own modules


class Format(NamedTuple):
    module: str
    suffixes: tuple[str, ...] = ()  # that only this format has
    signature: str | None = None  # tells a text of this format from other texts; None for a binary format

    def recognises(self, text: str) -> bool:
        return self.signature is not None and re.search(self.signature, text[:100_000], re.MULTILINE) is not None

    def read(self, target: ModelFile) -> Blueprint:
        blueprint: Blueprint = import_module(f"{__name__}.{self.module}").read(target)
        blueprint.paths = (*blueprint.paths, target.path)
        return blueprint


FORMATS = (
    Format("onnx", (".onnx",)),
    Format("keras", (".keras",)),
    Format("keras", signature=r'\A\s*\{\s*"(?:module|class_name)"\s*:|"class_name"\s*:\s*"(?:Sequential|InputLayer)"'),
    Format(
        "ultralytics",
        signature=r"^(?i:backbone)\s*+:\s*+(?:#.*+\s*+)*+[-\[]|^head\s*+:\s*+(?:#.*+\s*+)*+-\s*+\[+-1\s*+,",
    ),
    Format("darknet", (".cfg",), r"^[ \t]*\[ *(?i:net(?:work)?|conv(?:olutional)?) *\]"),
    Format("caffe", (".prototxt",), r"^[ \t]*(?i:layers?)\s*(?:\{|:\s*\{\s*(?:name|bottom|top)\s*:\s*\".*\"\s+\w)"),
)
