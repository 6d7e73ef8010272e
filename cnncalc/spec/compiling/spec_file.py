"""One file of a spec: its top-level keys, its layout and its variables."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import did_you_mean, listed, nearest, quoted
from ...core.shapes import AXES
from ...core.spans import Span
from ..expressions.compiler import ExpressionCompiler
from ..expressions.operations import LocatedExpression, constant
from ..expressions.work import WorkMeter
from ..layout import Layout, read_layout
from ..parsing.hints import lookalike_hint, word_hint
from ..parsing.items import Item, MappingItem, Scalar, is_empty, pairs_of, text_of, unique_pairs
from .error_log import ErrorLog

T = TypeVar("T")

# An error in one of these could change the figures, so nothing is worked out until it is mended.
_SHAPING_KEYS = ("input", "inputs", "layout", "vars", "defaults", "blocks", "include", "layers")
SPEC_KEYS = ("name", "description", "source", *_SHAPING_KEYS, "fixed_size", "outputs", "expect", "budget", "ignore")
RESERVED_WORDS = ("input", "index", *AXES, "true", "false", "none", "null", "and", "or", "not", "if", "else")


class SpecFile:
    """A file of a spec, and what its steps are compiled with. The `SpecLibrary` fills in its includes and defaults."""

    def __init__(self, root: Item, folder: Path, log: ErrorLog, meter: WorkMeter) -> None:
        self.root = root
        self.folder = folder  # that its includes are relative to
        self.log = log
        self.keys: dict[str, Item] = {}  # the value of each top-level key
        self.key_spans: dict[str, Span] = {}
        self.includes: list[SpecFile] = []
        self.variables: dict[str, LocatedExpression | None] = {}  # None for one with an error
        self.defaults: dict[str, dict[str, Item]] = {}  # options, by the `family` of the types that they are for
        self.broken_defaults: set[str] = set()  # the families whose defaults have an error

        self._read_keys(root)
        self.layout = self.read("layout", lambda item: read_layout(text_of(item, "layout"))) or Layout()
        self.compiler = ExpressionCompiler(meter, self.layout.channels_last)
        self.defaults_compiler = ExpressionCompiler(meter, self.layout.channels_last, variables_first=True)
        self.read("vars", self._read_variables)

    def read(self, key: str, reader: Callable[[Item], T]) -> T | None:
        """Applies `reader` to the value of a top-level key. Returns None if it is absent, or after logging an error."""
        if key not in self.keys:
            return None
        try:
            return reader(self.keys[key])
        except SourceError as error:
            error.at = error.at or self.keys[key]
            self.log.report(error)
            self._note_unreadable(key)
            return None

    def _read_keys(self, root: Item) -> None:
        if not isinstance(root, MappingItem):
            self.log.report_fatal(_not_a_mapping(root))
            return
        for key, value in unique_pairs(root.pairs, self.log.report_fatal, str.lower):
            name = key.text.lower()
            if name in SPEC_KEYS:
                self.keys[name] = value
                self.key_spans[name] = key
            elif key.text != "$schema":
                self._report_unknown_key(key, value)

    def _report_unknown_key(self, key: Scalar, value: Item) -> None:
        hint = word_hint(key.text) or did_you_mean(key.text, SPEC_KEYS, f"the keys are {listed(SPEC_KEYS)}")
        self.log.report(SourceError(Code.UNKNOWN_KEY, f"a spec has no key {quoted(key.text)}", hint, key))
        if meant := nearest(key.text, SPEC_KEYS):
            self._note_unreadable(meant[0])
        elif not isinstance(value, Scalar):
            self.log.can_expand = False  # a list or a mapping may well hold steps or options

    def _note_unreadable(self, key: str) -> None:
        if key in _SHAPING_KEYS:
            self.log.can_expand = False
        if key in ("include", "blocks"):
            self.log.may_lack_blocks = True

    def _read_variables(self, item: Item) -> None:
        for key, value in unique_pairs(pairs_of(item, "vars", "vars: {classes: 10}"), self.log.report_fatal):
            check_variable_name(key.text, key)
            try:
                self.variables[key.text] = self._compile_variable(value)
            except SourceError as error:
                self.variables[key.text] = None
                self.log.report(error)

    def _compile_variable(self, item: Item) -> LocatedExpression:
        # A mapping that is no shape holds options, and stands here only for the sake of its YAML anchor.
        if isinstance(item, MappingItem) and not any(key.text in AXES for key, _ in item.pairs):
            return LocatedExpression(constant(None), item)
        return LocatedExpression(self.compiler.argument(item), item)


def check_variable_name(name: str, at: Span, also_reserved: tuple[str, ...] = ()) -> None:
    """Checks the name of a variable or of a block's argument."""
    if name.lower() in (*RESERVED_WORDS, *also_reserved):
        message = f"{quoted(name)} already has a meaning, so it cannot name a variable or argument"
        raise SourceError(Code.RESERVED_NAME, message, "rename it, as in filters for channels or blocks for depth", at)
    if not name.isidentifier():
        hint = word_hint(name) or "use letters, digits and underscores"
        raise SourceError(Code.STRUCTURE, f"{quoted(name)} cannot name a variable or argument", hint, at)


def _not_a_mapping(root: Item) -> SourceError:
    message = "the file is empty" if is_empty(root) else "a spec must be a mapping, with input and layers"
    if isinstance(root, Scalar):
        hint = lookalike_hint(root.text) or "cnncalc list lenet5 prints one to start from"
    else:
        hint = "put the steps under layers, and state an input"
    return SourceError(Code.STRUCTURE, message, hint, root)
