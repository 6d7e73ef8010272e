"""Loads a spec's file with all that it includes, and compiles their blocks."""

import os
from functools import partial
from pathlib import Path

from ...core import limits
from ...core.codes import Code
from ...core.errors import LimitError, SourceError, UsageError
from ...core.files import Files
from ...core.messages import did_you_mean, quoted
from ...core.spans import SourceFile, Span
from .. import builtins
from ..expressions.work import WorkMeter
from ..parsing.items import Item, items_of, text_of
from .declarations import declare_blocks, read_defaults
from .error_log import ErrorLog
from .included_files import parse_included
from .program import BlockDefinition, SpecStep
from .spec_file import SpecFile
from .steps import CompileState, StepCompiler
from .type_table import TypeTable

_LONGEST_PATH = 250


class SpecLibrary:
    """The files of one spec, and their blocks. Call `load` for each file that no other includes, and then `compile`."""

    def __init__(self, files: Files) -> None:
        self.log = ErrorLog()
        self.errors = self.log.errors
        self.spec_files: list[SpecFile] = []
        self.paths: dict[str, SpecFile | None] = {}  # by real path; None while a file's includes are being loaded
        self._types = TypeTable(self.log)
        self.blocks = self._types.blocks
        self._files = files
        self._state = CompileState(self._types, WorkMeter())
        self.bound_steps = self._state.bound_steps
        self._included_characters = 0

    def load(self, root: Item, path: Path | None) -> SpecFile:
        """Reads a file and its includes, and declares their blocks."""
        file = SpecFile(root, path.parent if path else Path(), self.log, self._state.meter)
        file.read("blocks", partial(declare_blocks, file=file, types=self._types))
        self.spec_files.append(file)
        real_path = os.path.realpath(path) if path else ""
        self.paths[real_path] = None
        file.read("include", partial(self._load_includes, includer=file))
        self.paths[real_path] = file
        return file

    def compile(self) -> None:
        """Compiles the defaults and blocks of every file. They may use the blocks of any other."""
        for file in self.spec_files:
            file.read("defaults", partial(read_defaults, file=file, types=self._types))
            for block in self.blocks_of(file):
                block.step_names["input"] = block.at
                block.steps = self.compile_steps(block.body, file, block.step_names, block.names)

    def compile_steps(
        self, item: Item, file: SpecFile, step_names: dict[str, Span], arguments: tuple[str, ...] = ()
    ) -> list[SpecStep]:
        """Compiles the body of a block, or `layers`. `step_names` has the names that are taken, and gains the rest."""
        return StepCompiler(self._state, file, step_names, arguments).compile_body(item)

    def blocks_of(self, file: SpecFile) -> list[BlockDefinition]:
        return [block for block in self.blocks.values() if block.file is file]

    def _load_includes(self, item: Item, includer: SpecFile) -> None:
        for entry in items_of(item):
            includer.includes.append(self._load_include(entry, includer))

    def _load_include(self, entry: Item, includer: SpecFile) -> SpecFile:
        name = text_of(entry, "an include")
        own_path = self._path_beside(name, includer)
        path = own_path or builtins.builtin_path(name)
        if path is None:
            hint = did_you_mean(name, builtins.builtin_names(), "a path is relative to the file that includes it")
            raise SourceError(Code.BAD_INCLUDE, f"there is no file or built-in {quoted(name)}", hint, entry)
        real_path = os.path.realpath(path)
        if loaded := self.paths.get(real_path):
            return loaded
        if real_path in self.paths:
            message = f"{quoted(name)} includes itself, through this file"
            raise SourceError(Code.LIMIT, message, "move the shared blocks to a third file", entry)
        text = self._read_include(path, entry, is_builtin=own_path is None)
        return self.load(parse_included(text, entry, self.log.report), path)

    def _path_beside(self, name: str, includer: SpecFile) -> Path | None:
        """Finds the user's file that an include names. A built-in includes only other built-ins."""
        if len(name) > _LONGEST_PATH or "\0" in name or includer.folder == builtins.FOLDER:
            return None
        written = includer.folder / name.replace("\\", "/")
        shortened = Path(os.path.normpath(written))
        # In a linked folder, `..` leads to the folder above the link's end, which the shortened path does not.
        if self._files.resolve(written) != self._files.resolve(shortened) and self._files.exists(written):
            return written
        return shortened if self._files.exists(shortened) else None

    def _read_include(self, path: Path, at: Span, is_builtin: bool) -> SourceFile:
        """Reads the text of an included file, within the limits."""
        depth = list(self.paths.values()).count(None)
        if len(self.paths) > limits.INCLUDES or depth > limits.NESTING:
            raise LimitError(f"a spec may include {limits.INCLUDES} files, {limits.NESTING} deep", at)
        try:
            # The built-ins are on the disk, even where the user's files come from a git commit.
            file = Files().read(path, builtins.PREFIX + path.stem) if is_builtin else self._files.read(path)
        except UsageError as error:
            raise SourceError(Code.BAD_INCLUDE, error.message, at=at) from None
        self._included_characters += len(file.text)
        if self._included_characters > limits.INCLUDED_BYTES:
            raise LimitError(f"the included files are larger than {limits.INCLUDED_BYTES >> 20} MiB in all", at)
        return file
