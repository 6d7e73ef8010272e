"""One file of a spec: its keys, variables, defaults, blocks and includes."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import did_you_mean, listed, nearest, quoted
from ...core.shapes import AXES
from ...core.spans import Span
from ..expressions.compiler import ExpressionCompiler, work_of
from ..expressions.operations import Expression, constant
from ..layer_types.signature import STEP_OPTIONS, BlockDefinition, Kind
from ..layer_types.spellings import is_reserved
from ..layout import Layout, read_layout
from ..parsing.commas import split_at_commas
from ..parsing.hints import lookalike_hint, word_hint
from ..parsing.items import Item, ListItem, MappingItem, Scalar, is_empty, pairs_of, text_of, unique_pairs
from .binding import named_options
from .program import Namespace, Plan, Setting
from .steps import read_body

if TYPE_CHECKING:
    from .library import SpecLibrary

T = TypeVar("T")
# Misspelling one of these would change the figures, so nothing is worked out until it is mended.
SHAPING_KEYS = ("input", "inputs", "layout", "vars", "defaults", "blocks", "include", "layers")
SPEC_KEYS = ("name", "description", "source", *SHAPING_KEYS, "outputs", "expect", "budget", "ignore")
_SIGNATURE = re.compile(r"\s*([^\W\d][\w-]{0,199})\s*(?:\((.*)\))?\s*", re.DOTALL)
_RESERVED = ("input", "index", *AXES, "true", "false", "none", "null", "and", "or", "not", "if", "else")


class SpecFile:
    def __init__(self, library: "SpecLibrary", root: Item, folder: Path) -> None:
        self.library = library
        self.complain = library.errors.append
        self.folder = folder
        self.root = root
        self.keys: dict[str, Item] = {}
        self.key_positions: dict[str, Span] = {}
        self.includes: list[SpecFile] = []
        self.blocks: list[BlockDefinition] = []
        self.variables: dict[str, Setting | None] = {}
        self.variable_names: set[str] = set()
        self.broken_defaults: set[str] = set()
        self.follower_plans: dict[tuple[str, str], Plan] = {}  # of the layers that `norm` and `activation` imply
        self.bound_options: dict[object, tuple[Expression, int]] = {}  # with their work; most lines repeat a few
        self.forms: dict[tuple[Kind, tuple[str, ...]], Plan] = {}
        self._defaults: dict[str, dict[str, Item]] = {}
        self._kind_defaults: dict[Kind, dict[str, Item]] = {}
        self._read_keys(root)
        self.layout = self.read("layout", lambda item: read_layout(text_of(item, "layout"))) or Layout()
        self.compiler = ExpressionCompiler(library.meter, self.layout.channels_last)
        self.defaults_compiler = ExpressionCompiler(library.meter, self.layout.channels_last, variables_first=True)
        self.read("vars", self._read_variables)
        self.read("blocks", self._declare_blocks)

    def read(self, key: str, reader: Callable[[Item], T]) -> T | None:
        """What `reader` makes of a top-level key, or None if it is absent or wrong."""
        try:
            return reader(self.keys[key]) if key in self.keys else None
        except SourceError as fault:
            fault.at = fault.at or self.keys[key]
            self.complain(fault)
            self._lose(key)
            return None

    def compile(self) -> None:
        """Once every file's blocks are declared."""
        self.read("defaults", self._read_defaults)
        for block in self.blocks:
            namespace = Namespace(block.names)
            namespace.named["input"] = block.at
            block.steps, block.step_names = read_body(block.body, self, namespace), namespace.named

    def defaults_for(self, kind: Kind) -> dict[str, Item]:
        if kind not in self._kind_defaults:
            defaults = self._defaults.get(kind.family, {}).items()
            self._kind_defaults[kind] = {name: item for name, item in defaults if kind.option_name(name) == name}
        return self._kind_defaults[kind]

    def _read_keys(self, root: Item) -> None:
        if not isinstance(root, MappingItem):
            message = "the file is empty" if is_empty(root) else "a spec must be a mapping, with input and layers"
            hint = (
                lookalike_hint(root.text)
                if isinstance(root, Scalar)
                else "put the steps under layers, and state an input"
            )
            self._complain_fatally(
                SourceError(Code.STRUCTURE, message, hint or "cnncalc list lenet5 prints one to start from", root)
            )
            return
        for key, value in unique_pairs(root.pairs, self._complain_fatally, str.lower):
            if key.text.lower() in SPEC_KEYS:
                self.keys[key.text.lower()], self.key_positions[key.text.lower()] = value, key
            elif key.text != "$schema":
                hint = word_hint(key.text) or did_you_mean(key.text, SPEC_KEYS, f"the keys are {listed(SPEC_KEYS)}")
                self.complain(SourceError(Code.UNKNOWN_KEY, f"a spec has no key {quoted(key.text)}", hint, key))
                meant = nearest(key.text, SPEC_KEYS)
                self.library.runnable &= bool(meant) or isinstance(value, Scalar)
                self._lose(meant[0] if meant else "")

    def _lose(self, key: str) -> None:
        self.library.runnable &= key not in SHAPING_KEYS
        self.library.lacks_blocks |= key in ("include", "blocks")

    def _complain_fatally(self, fault: SourceError) -> None:
        self.complain(fault)
        self.library.runnable = False

    def _read_variables(self, item: Item) -> None:
        for key, value in unique_pairs(pairs_of(item, "vars", "vars: {classes: 10}"), self._complain_fatally):
            _check_variable_name(key.text, key, _RESERVED)
            self.variable_names.add(key.text)
            self.variables[key.text] = None
            try:
                # A mapping of options may stand here for the sake of its anchor.
                is_anchor = isinstance(value, MappingItem) and not any(axis.text in AXES for axis, _ in value.pairs)
                self.variables[key.text] = Setting(
                    constant(None) if is_anchor else self.compiler.argument(value), value
                )
            except SourceError as fault:
                self.complain(fault)

    def _declare_blocks(self, item: Item) -> None:
        for key, body in pairs_of(item, "blocks", "blocks: {stage(filters): [conv: filters, relu]}"):
            match = _SIGNATURE.fullmatch(key.text)
            if not match:
                hint = lookalike_hint(key.text) or "write name(argument, argument=default)"
                raise SourceError(Code.STRUCTURE, f"{quoted(key.text)} does not declare a block", hint, key)
            if is_reserved(match[1]):
                raise SourceError(
                    Code.RESERVED_NAME,
                    f"a block cannot take the name of the layer type {quoted(match[1])}",
                    "rename it",
                    key,
                )
            block = BlockDefinition(match[1], key, self, body)
            self.library.declare(block)
            self.blocks.append(block)
            try:
                for argument in split_at_commas(match[2] or ""):
                    self._declare_argument(block, argument, key)
                if not isinstance(body, ListItem | MappingItem) and is_empty(body):
                    raise SourceError(
                        Code.STRUCTURE, f"the block {block.label} has no steps", "indent them under it", key
                    )
            except SourceError as fault:
                self._complain_fatally(fault)
                block.broken = True

    def _declare_argument(self, block: BlockDefinition, text: str, at: Scalar) -> None:
        name, equals, default = (part.strip() for part in text.partition("="))
        _check_variable_name(name, at, _RESERVED + STEP_OPTIONS)
        if name in block.defaults:
            raise SourceError(Code.DUPLICATE_NAME, f"{block.label} has two arguments called {name}", at=at)
        value = Scalar(at.file, at.line, at.column, default)
        block.defaults[name] = self.compiler.argument(value) if equals else None
        block.work += 10 + work_of(value)

    def _read_defaults(self, item: Item) -> None:
        complaints = self.library.errors
        for key, options in pairs_of(item, "defaults", "defaults: {conv: {kernel: 3}}"):
            kind = self.library.kind(key.text)
            if kind is None:
                fault = self.library.unknown_type(key.text, key)
                fault.hint = f"defaults go by layer type, as in defaults: {{conv: {{kernel: 3}}}}; {fault.hint}"
                raise fault
            if kind.family in self._defaults:
                raise SourceError(
                    Code.DUPLICATE_KEY, f"the defaults of {kind.family} are already given", "merge them", key
                )
            before = len(complaints)
            pairs = pairs_of(options, f"the defaults of {key.text}", f"{key.text}: {{option: value}}")
            self._defaults[kind.family] = defaults = named_options(kind, pairs, self.complain)
            if name := defaults.pop("name", None):
                self.complain(SourceError(Code.UNKNOWN_OPTION, "a name cannot be a default", at=name))
            if len(complaints) > before:
                self.broken_defaults.add(kind.family)


def _check_variable_name(name: str, at: Span, reserved: tuple[str, ...]) -> None:
    if name.lower() in reserved:
        message = f"{quoted(name)} already has a meaning, so it cannot name a variable or argument"
        raise SourceError(Code.RESERVED_NAME, message, "rename it, as in filters for channels or blocks for depth", at)
    if not name.isidentifier():
        hint = word_hint(name) or "use letters, digits and underscores"
        raise SourceError(Code.STRUCTURE, f"{quoted(name)} cannot name a variable or argument", hint, at)
