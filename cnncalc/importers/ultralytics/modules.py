"""The blocks that stand for modules: ours, and those of the user's own files, which win."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ...core.errors import SourceError
from ...core.files import Files
from ...core.layer import Layer
from ...core.messages import did_you_mean, quoted
from ...core.node import Group, Node
from ...core.spans import SourceFile, Span
from ...spec.compiling.library import SpecLibrary
from ...spec.compiling.program import BlockDefinition
from ...spec.layer_types.spellings import find_spelling, type_key
from ...spec.parsing.document import parse_yaml
from ...spec.parsing.hints import lookalike_hint
from ...spec.parsing.items import Scalar
from .. import ModelFile
from ..tables import FormatBuilder
from .torch_names import MOST_ARGUMENTS

SOURCE_NAME = "built-in:ultralytics"
_DECLARATION = re.compile(r"^(?=  \w)", re.MULTILINE)
_WITHOUT_BLOCK = ("Concat", *MOST_ARGUMENTS)
_NOT_COUNTED = (
    "AIFI C2fAttn C3TR Conv2 ImagePoolingAttn Index LRPCHead RepConv RepVGGDW RTDETRDecoder TorchVision"
    " WorldDetect YOLOEDetect YOLOESegment YOLOESegment26"
)


@cache
def _declarations() -> tuple[str, dict[str, str]]:
    """What stands before the blocks of modules.yaml, and the text of each block by its name."""
    start, *blocks = _DECLARATION.split(Files().read(Path(__file__).with_name("modules.yaml")).text)
    return start, {re.split(r"[(:]", text.lstrip(), maxsplit=1)[0]: text for text in blocks}


@cache
def _own_names() -> list[str]:
    return [_shown(each) for each in _declarations()[1] if not each.endswith("Part")]


def _keys(module: str) -> tuple[str, ...]:
    key = type_key(module.replace(".", "_"))
    return key, f"{key}module"


class Modules:
    def __init__(self, target: ModelFile, names: Collection[str]) -> None:
        self.library = library = SpecLibrary(target.files)
        for path in target.blocks:
            library.load(parse_yaml(target.files.read(path), library.errors.append), path)
        self.custom = list(library.spec_files)
        words = [word for module in self.custom for word in re.findall(r"\w+", module.root.file.text)]
        self.own = library.load(parse_yaml(self._needed([*names, *words]), library.errors.append), None)
        library.compile()
        for block in library.blocks_of(self.own):
            block.label = block.as_written = _shown(block.label)

    def _needed(self, names: Iterable[str]) -> SourceFile:
        """Compiling a block takes longer than running it, and a table uses few of them."""
        start, texts = _declarations()
        unused = {type_key(name): text for name, text in texts.items() if type_key(name) not in self.library.blocks}
        keys, needed = [key for name in {*names, "Conv"} for key in _keys(name)], []
        while keys:
            if text := unused.pop(keys.pop(), None):
                needed.append(text)
                keys += map(type_key, re.findall(r"\b[A-Z]\w+", text))
        return SourceFile(SOURCE_NAME, start + "".join(needed))

    def find(self, name: Scalar) -> BlockDefinition | None:
        """None for a module that needs no block."""
        block = next((self.library.blocks[key] for key in _keys(name.text) if key in self.library.blocks), None)
        if block and (block.file is not self.own or name.text in _own_names()):
            return block
        if name.text in _WITHOUT_BLOCK:
            return None
        raise self._unknown(name)

    def _unknown(self, name: Scalar) -> SourceError:
        known = [*_WITHOUT_BLOCK, *_own_names()]
        if meant := next((each for each in known if _keys(name.text.removeprefix("torch."))[0] in _keys(each)), None):
            why = ": letter case matters" * (meant.lower() == name.text.lower())
            return SourceError(
                Code.UNKNOWN_TYPE, f"Ultralytics has no module {quoted(name.text)}{why}", f"write {meant}", name
            )
        block = name.text.replace(".", "_") + "Module" * bool(find_spelling(name.text.replace(".", "_")))
        define = f"define it as the block {quoted(block)} in a spec, and pass that with --blocks FILE"
        known += [each.label for module in self.custom for each in self.library.blocks_of(module)]
        # PyTorch has many modules that we lack, and all their names start alike.
        is_real = name.text in _NOT_COUNTED.split() or name.text.startswith(("torchvision.", "nn."))
        guess = None if is_real else did_you_mean(name.text, known)
        hint = lookalike_hint(name.text) or (f"{guess} If not, {define}" if guess else define)
        if not is_real:
            return SourceError(Code.UNKNOWN_TYPE, f"there is no module {quoted(name.text)}", hint, name)
        return SourceError(Code.UNSUPPORTED, f"cnncalc cannot count the module {quoted(name.text)}", hint, name)


def _shown(block: str) -> str:
    return block.removesuffix("Module").removesuffix("Part").replace("nn_", "nn.")


def is_ours(at: Span | None) -> bool:
    return at is not None and at.file.name == SOURCE_NAME


class TableBuilder(FormatBuilder):
    """Moves whatever happens inside our blocks to the place in the user's files that called them."""

    def add(
        self,
        name: str,
        layer: Layer,
        inputs: Sequence[Node | None],
        at: Span | None = None,
        group: Group | None = None,
        options_at: Mapping[str, Span] = {},
        **options: Any,
    ) -> Node | None:
        if is_ours(at) and group:
            at, options_at = next(each.at for each in group.outwards() if each.at and not is_ours(each.at)), {}
        return super().add(name, layer, inputs, at, group, options_at, **options)

    def report(self, diagnostic: Diagnostic) -> bool:
        calls = [call for call in diagnostic.calls if not is_ours(call.at)]
        if calls and (is_ours(diagnostic.at) or diagnostic.at is calls[0].at):
            block, name, at = calls.pop(0)
            message = diagnostic.message if name in diagnostic.message else f"in {name}, {block}: {diagnostic.message}"
            hint = diagnostic.hint if diagnostic.code in (Code.NOT_DIVISIBLE, Code.KERNEL_TOO_LARGE) else None
            diagnostic = diagnostic._replace(at=at, message=message, hint=hint or f"check the arguments of {block}")
        return super().report(diagnostic._replace(calls=tuple(calls)))

    def forget_our_calls(self) -> None:
        """So that later warnings do not batch_axis through our file either."""
        for inner in {node.group for node in self.nodes if node.group}:
            for group in inner.outwards():
                group.at = None if is_ours(group.at) else group.at
