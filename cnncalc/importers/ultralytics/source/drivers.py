"""A file of modules with a driver: a few statements after it, which make the model that the source reader builds."""

import ast
import re
from copy import copy
from pathlib import Path

from ....core.files import Files
from ....core.network import Network
from ....core.request import Request
from ....core.spans import SourceFile, Span
from ...python.blueprint import ScriptBlueprint
from ...python.evaluator.syntax import is_main_guard
from ...python.parsing import CodeBlock, parse_file, parse_python
from ...python.script import Script
from ...pytorch.conventions import is_installed
from ..checkouts import REPOSITORY_FILES

MODEL_NAME = "_model"  # the variable in which a driver leaves its model

# What every driver starts with. A head gives its raw maps only in training, where a batch norm would refuse a 1×1 map.
_DRIVER_START = """
import torch
from torch import nn

def _ask_for_raw_maps(head):
    for module in head.modules():
        if not isinstance(module, nn.BatchNorm2d):
            module.training = True
"""

# The parts of a YOLO code base that train, load data or export. They are most of it, and no module needs them.
_TOOLING = re.compile(
    r"ultralytics/(?:yolo/)?(?:__init__\.py|(?:cfg|data|engine|hub|models|solutions|trackers|utils)/)"
    r"|ultralytics/nn/(?:__init__\.py|autobackend\.py|backends/)"
)
_REPOSITORY_TOOLING = re.compile(r"utils/(?!activations)")
# What modules do take from there: the rounding of channels, and flags for versions of PyTorch that are long past.
_ROUNDING = re.compile(r"^def make_divisible\(.*\n(?:(?:[ \t)].*)?\n)*", re.MULTILINE)
_VERSION_FLAG = re.compile(r"^TORCH_\d+_\d+(?:_\d+)?(?= =)", re.MULTILINE)


class _DriverFile(SourceFile):
    """The text of a driver, which no message should show."""


def is_in_code(at: Span | None) -> bool:
    """Whether a span is a line of a real file."""
    return at is not None and at.line > 0 and not isinstance(at.file, _DriverFile)


class ModuleScript(Script):
    """A file that defines modules. `repository` is the top of the checkout that it is a part of, if that is known."""

    def __init__(self, path: Path, files: Files, repository: Path | None = None) -> None:
        super().__init__(path, files)
        if repository:
            self.import_roots = [repository]
        self.has_main_guard = False
        self.blocks = [_as_imported(block) for block in self.blocks]

    def _parse(self) -> list[CodeBlock]:
        return parse_file(self.file, self.path)  # for a tree of its own, which `simplify_parser` may change

    @property
    def own_paths(self) -> list[Path]:
        """The files that have been read, but for those of installed packages."""
        return [path for path in self.paths if not is_installed(str(path))]

    def parse_import(self, path: Path) -> list[CodeBlock]:
        if path not in self.imported and self._is_tooling(path):
            file = self.files.read(path)
            self.imported[path] = [CodeBlock(file, parse_python(file, _needed_tooling(file.text)))]
        elif path not in self.imported:
            self.imported[path] = [_as_imported(block) for block in super().parse_import(path)]
        return self.imported[path]

    def _is_tooling(self, path: Path) -> bool:
        for root in (*self.package_roots.values(), *self.import_roots):
            name = path.relative_to(root).as_posix() if path.is_relative_to(root) else ""
            if _TOOLING.match(name):
                return True
            if _REPOSITORY_TOOLING.match(name) and self.files.exists(root / REPOSITORY_FILES[0]):
                return True
        return False

    def build(self, driver: str, request: Request) -> Network:
        """Builds the model that a driver makes."""
        driver_file = _DriverFile(self.name, _DRIVER_START + driver)
        script = copy(self)  # which shares the files that have been parsed
        script.blocks = [*self.blocks, CodeBlock(driver_file, parse_python(driver_file, driver_file.text))]
        return ScriptBlueprint(script, MODEL_NAME).build(request)


def _as_imported(block: CodeBlock) -> CodeBlock:
    """Gives what a file does when it is imported without FlashAttention, which would change no figure."""
    statements: list[ast.stmt] = []
    for node in block.statements:
        if isinstance(node, ast.Try) and node.handlers and "flash_attn" in ast.unparse(node):
            statements += node.handlers[0].body
        elif not (isinstance(node, ast.If) and is_main_guard(node)):
            statements.append(node)
    return block._replace(statements=statements)


def _needed_tooling(text: str) -> str:
    """Cuts a file of tooling down to what modules use of it. The function keeps its line, for errors."""
    statements = ["import math", "import torch", *[f"{flag} = True" for flag in _VERSION_FLAG.findall(text)]]
    if "def smart_inference_mode" in text:  # which decorates methods that the forward pass does not call
        statements.append("smart_inference_mode = lambda *args, **kwargs: lambda function: function")
    if "make_divisible" in text:  # which newer versions of yolov5 import from the package
        statements.append("make_divisible = lambda count, divisor: math.ceil(count / divisor) * divisor")
    kept = "; ".join(statements)
    if rounding := _ROUNDING.search(text):
        kept += "\n" * max(text.count("\n", 0, rounding.start()), 1) + rounding[0]
    return kept
