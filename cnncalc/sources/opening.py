"""Picks the reader for whatever the user named."""

import io
import re
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from ..core import limits
from ..core.blueprint import Blueprint, Outputs
from ..core.builder import Builder
from ..core.codes import Code
from ..core.errors import SourceError, UsageError
from ..core.files import Files
from ..core.messages import did_you_mean, quoted
from ..core.request import Request
from ..core.shapes import Shape
from ..core.spans import SourceFile, Span
from ..importers import FORMATS, ModelFile
from ..spec import builtins
from ..spec.blueprint import SpecBlueprint
from ..spec.expressions.compiler import ExpressionCompiler
from ..spec.expressions.scope import Scope
from ..spec.expressions.work import WorkMeter
from ..spec.layout import InputShape, Layout, read_layout
from ..spec.parsing.document import parse_value
from ..spec.parsing.items import from_python

SPEC_SUFFIXES = (".yaml", ".yml", ".json")
_PYTHON_NAME = re.compile(r"(?:.+\.py|[\w.]+):[\w.]+")
_SCALE = re.compile(r"(?<=\d)[nsmlx](?=.*\.ya?ml$)")
_WEIGHTS = {
    **dict.fromkeys((".pt", ".pth", ".pkl", ".ckpt", ".safetensors"), "name the model's class, as in model.py:Net"),
    ".py": "name the model's class, as in model.py:Net",
    ".h5": "save it as .keras, or write out model.to_json()",
    ".caffemodel": "give the .prototxt",
    ".weights": "give the .cfg",
}


class BrokenBlueprint(Blueprint):
    """A source with a fault that leaves nothing to build."""

    def __init__(self, source: str, fault: SourceError, paths: Sequence[Path] = ()) -> None:
        self.name = Path(source).stem
        self.source = source
        self.fault = fault
        self.paths = paths

    def add_layers(self, builder: Builder) -> Outputs:
        raise self.fault


class _StandardInput(Files):
    PATH = Path("<stdin>")

    def __init__(self) -> None:
        self.data = sys.stdin.buffer.read(limits.FILE_BYTES + 1) if sys.stdin else b""

    def open(self, path: Path) -> BinaryIO:
        return io.BytesIO(self.data) if path == self.PATH else super().open(path)


def open_source(source: object, blocks: Sequence[Path] = ()) -> Blueprint:
    """A path, `-`, a built-in's name, `module:name`, a dict or a PyTorch module."""
    if isinstance(source, Mapping):
        try:
            return SpecBlueprint(from_python(source, SourceFile("<dict>")))
        except SourceError as fault:
            return BrokenBlueprint("<dict>", fault)
    if not isinstance(source, str) and not hasattr(source, "__fspath__"):
        if not hasattr(source, "named_parameters"):
            raise UsageError(Code.USAGE, f"a {type(source).__name__} is not a path, a name, a dict or a PyTorch module")
        return _pytorch("read_module", source)
    if source == "-":
        return open_file(_StandardInput.PATH, _StandardInput(), blocks)
    text = source if isinstance(source, str) else str(source.__fspath__())
    if is_file(text):
        return open_file(Path(text), Files(), blocks)
    if builtins.builtin_path(text):
        return open_builtin(text)
    if _PYTHON_NAME.fullmatch(text):
        return _pytorch("read_name", text)
    if _SCALE.search(Path(text).name) and (scaled := _scaled_file(Path(text), blocks)):
        return scaled
    raise _not_found(text)


def open_builtin(name: str) -> Blueprint:
    path = builtins.FOLDER / f"{name.lower()}.yaml"
    return SpecBlueprint.read(Files().read(path, builtins.PREFIX + path.stem), path)


def is_file(text: str) -> bool:
    """Pipes count, for the sake of <(...) in a shell."""
    try:
        return Path(text).exists() and not Path(text).is_dir()
    except (OSError, ValueError):
        return False


def builtin_behind(text: str) -> str | None:
    """The built-in that a missing `lenet5.yaml` stands for. A path with a folder in it stands for none."""
    stem, dot, suffix = text.rpartition(".")
    return stem if dot and suffix in ("yaml", "yml") and not is_file(text) and builtins.builtin_path(stem) else None


def open_file(path: Path, files: Files, blocks: Sequence[Path] = ()) -> Blueprint:
    target, suffix = ModelFile(path, files, tuple(blocks)), path.suffix.lower()
    if suffix in _WEIGHTS:
        raise UsageError(Code.UNREADABLE, f"cnncalc does not load {suffix} files such as {path}", _WEIGHTS[suffix])
    try:
        if format := next((each for each in FORMATS if suffix in each.suffixes), None):
            return format.read(target)
        source = files.read(path)
        if format := next((each for each in FORMATS if each.recognises(source.text)), None):
            return format.read(target)
        return SpecBlueprint.read(source, path, files)
    except UsageError:
        raise
    except SourceError as fault:
        return BrokenBlueprint(str(path), fault, [path])


def _pytorch(function: str, source: object) -> Blueprint:
    blueprint: Blueprint = getattr(import_module("cnncalc.importers.pytorch"), function)(source)
    return blueprint


def _scaled_file(path: Path, blocks: Sequence[Path]) -> Blueprint | None:
    """Ultralytics reads a missing yolov8n.yaml as yolov8.yaml at the scale n."""
    unscaled = path.with_name(_SCALE.sub("", path.name, 1))

    class Unscaled(Files):
        def open(self, asked: Path) -> BinaryIO:
            return super().open(unscaled if asked == path else asked)

    if not unscaled.is_file():
        return None
    blueprint = open_file(path, Unscaled(), blocks)
    blueprint.paths = (*blueprint.paths, unscaled)
    return None if isinstance(blueprint, SpecBlueprint) else blueprint


def _not_found(text: str) -> UsageError:
    path = Path(text.replace("\0", "")[:250])
    if path.is_dir():
        return UsageError(Code.UNREADABLE, f"{path} is a folder", f"cnncalc check {path} checks the specs in it")
    beside = [str(each) for suffix in SPEC_SUFFIXES for each in path.parent.glob(f"*{suffix}")]
    if path.name != text:
        return UsageError(Code.UNREADABLE, f"there is no file {text}", did_you_mean(text, beside))
    hint = did_you_mean(path.stem, builtins.builtin_names(), count=3) or did_you_mean(text, beside)
    if builtins.builtin_path(path.stem):
        hint = f"the built-in is called {path.stem}"
    return UsageError(
        Code.UNREADABLE, f"there is no file or built-in {quoted(text)}", hint or "cnncalc list shows the built-ins"
    )


def read_inputs(
    blueprint: Blueprint, inputs: Mapping[str | int, object], layout: str | None = None
) -> dict[str | int, Shape]:
    """Shapes as users write them, channels first. Raises a plain `SourceError` for one that has two readings."""
    try:
        name = layout or blueprint.layout
        order, meter = read_layout(name) if name else Layout(), WorkMeter()
        compiler = ExpressionCompiler(meter, order.channels_last)
        return {
            key: InputShape(parse_value(shape, "--input"), order, compiler).evaluate(Scope({}, meter))
            for key, shape in inputs.items()
        }
    except SourceError as fault:
        if fault.code == Code.AMBIGUOUS:
            raise SourceError(
                fault.code, fault.message, fault.hint and fault.hint.replace("at the top of the spec", "with --layout")
            ) from None
        hint = "write it as 3x224x224" if fault.code in (Code.UNKNOWN_NAME, Code.BAD_EXPRESSION) else fault.hint
        raise UsageError(Code.USAGE, f"cannot read the input: {fault.message}", hint) from None


def with_overrides(
    blueprint: Blueprint, inputs: Mapping[str | int, object], variables: Mapping[str, object], layout: str | None = None
) -> tuple[Blueprint, Request]:
    """An input with two readings is an error of the network, as it is in a spec."""
    if layout and not inputs:
        raise UsageError(
            Code.USAGE,
            "--layout is the axis order of --input, which is not given",
            f"in a spec, write layout: {layout}",
        )
    try:
        return blueprint, Request(read_inputs(blueprint, inputs, layout) if inputs else {}, variables)
    except UsageError:
        raise
    except SourceError as fault:
        fault.at = Span(SourceFile("--input"))
        return BrokenBlueprint(blueprint.source, fault, blueprint.paths), Request()
