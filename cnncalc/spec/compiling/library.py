"""A spec's file and all that it includes, with the one namespace of their blocks."""

import os
from pathlib import Path

from ...core import limits
from ...core.codes import Code
from ...core.errors import LimitError, SourceError, UsageError
from ...core.files import Files
from ...core.messages import did_you_mean, quoted
from ...core.spans import Span
from ...layers import LAYER_TYPES
from .. import builtins
from ..expressions.scope import WorkMeter
from ..layer_types.signature import BlockDefinition, Kind, LayerSignature
from ..layer_types.spellings import INSTEAD, find_spelling, type_key
from ..parsing.document import parse_yaml
from ..parsing.hints import word_hint
from ..parsing.items import Item, items_of, text_of
from .spec_file import SpecFile


class SpecLibrary:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.meter = WorkMeter()
        self.errors: list[SourceError] = []
        self.runnable = True  # False where an error could change any figure
        self.lacks_blocks = False  # after an error, so that an unknown type may be one of them
        self.spec_files: list[SpecFile] = []
        self.blocks: dict[str, BlockDefinition] = {}
        self.paths: dict[str, SpecFile | None] = {}  # None while its includes are being read
        self._layer_kinds: dict[str, LayerSignature | None] = {}
        self._included_text = 0

    def load(self, root: Item, path: Path | None) -> SpecFile:
        """Reads a file and its includes. `compile` must follow."""
        module = SpecFile(self, root, path.parent if path else Path())
        self.spec_files.append(module)
        key = os.path.realpath(path) if path else ""
        self.paths[key] = None
        module.read(
            "include", lambda item: module.includes.extend(self._include(each, module) for each in items_of(item))
        )
        self.paths[key] = module
        return module

    def compile(self) -> None:
        for module in self.spec_files:
            module.compile()

    def declare(self, block: BlockDefinition) -> None:
        first = self.blocks.setdefault(type_key(block.label), block)
        if first is not block:
            raise SourceError(
                Code.DUPLICATE_NAME,
                f"the block {block.label} is already declared at {first.at}",
                "rename one",
                block.at,
            )

    def kind(self, text: str) -> Kind | None:
        if self.blocks and (block := self.blocks.get(type_key(text))):
            return block
        if text not in self._layer_kinds:
            spelling = find_spelling(text)
            self._layer_kinds[text] = spelling and LayerSignature(text, spelling)
        return self._layer_kinds[text]

    def unknown_type(self, text: str, at: Span | None) -> SourceError:
        if len(self.errors) > limits.DIAGNOSTICS:
            return SourceError(Code.UNKNOWN_TYPE, f"there is no layer type or block {quoted(text)}", at=at)
        known = [*LAYER_TYPES, *(block.label for block in self.blocks.values())]
        spelt = text.lower().removesuffix("2d").removesuffix("1d").removesuffix("3d")
        hint = INSTEAD.get(type_key(spelt)) or word_hint(text)
        hint = hint or did_you_mean(spelt, known, "the manual's layer reference lists the types")
        if " - " in text or text.startswith("-"):
            hint = "each step needs a line of its own, with its dash under the others and a space after it"
        return SourceError(Code.UNKNOWN_TYPE, f"there is no layer type or block {quoted(text)}", hint, at)

    def _include(self, item: Item, includer: SpecFile) -> SpecFile:
        name = text_of(item, "an include")
        path, files, shown = Path(os.path.normpath(includer.folder / name.replace("\\", "/"))), self.files, None
        if len(name) > 250 or "\0" in name or includer.folder == builtins.FOLDER or not files.exists(path):
            if not (builtin := builtins.builtin_path(name)):
                hint = did_you_mean(name, builtins.builtin_names(), "a path is relative to the file that includes it")
                raise SourceError(Code.BAD_INCLUDE, f"there is no file or built-in {quoted(name)}", hint, item)
            path, files, shown = builtin, Files(), builtins.PREFIX + builtin.stem
        key = os.path.realpath(path)
        if key in self.paths:
            if module := self.paths[key]:
                return module
            raise SourceError(
                Code.LIMIT,
                f"{quoted(name)} includes itself, through this file",
                "move the shared blocks to a third file",
                item,
            )
        if len(self.paths) > limits.INCLUDES or list(self.paths.values()).count(None) > limits.NESTING:
            raise LimitError(f"a spec may include {limits.INCLUDES} files, {limits.NESTING} deep", item)
        try:
            source = files.read(path, shown)
        except UsageError as error:
            raise SourceError(Code.BAD_INCLUDE, error.message, at=item) from None
        self._included_text += len(source.text)
        if self._included_text > limits.INCLUDED_BYTES:
            raise LimitError(f"the included files are larger than {limits.INCLUDED_BYTES >> 20} MiB in all", item)
        return self.load(parse_yaml(source, self.errors.append), path)
