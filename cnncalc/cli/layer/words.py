"""Turns the words after `cnncalc layer` into a spec of one step."""

import re
from collections.abc import Mapping as AnyMapping
from collections.abc import Sequence

from ...core.codes import Code
from ...core.errors import SourceError, UsageError
from ...core.layer import Layer
from ...core.messages import did_you_mean, quoted
from ...core.request import Request
from ...core.shapes import Shape, axis_names
from ...core.spans import SourceFile
from ...layers import LAYER_TYPES
from ...spec.blueprint import SpecBlueprint
from ...spec.layer_types.signature import IGNORED, LayerSignature, unknown_option
from ...spec.layer_types.spellings import INSTEAD, find_spelling, type_key
from ...spec.parsing.document import parse_value
from ...spec.parsing.items import Item, ListItem, MappingItem, Pair, Scalar, from_python

_SOURCE = SourceFile("command line")
_SHORT = {"-k": "--kernel", "-s": "--stride", "-p": "--padding", "-d": "--dilation", "-g": "--groups"}


class OneLayer:
    def __init__(self, type: str, words: Sequence[str]) -> None:
        if not (spelling := find_spelling(type)):
            hint = INSTEAD.get(type_key(type)) or did_you_mean(
                type, LAYER_TYPES, f"the types are {', '.join(LAYER_TYPES)}", count=2
            )
            raise UsageError(Code.USAGE, f"there is no layer type {quoted(type)}", hint)
        self.kind = LayerSignature(type, spelling)
        self.options: dict[str, Item] = {}
        self.ignored: list[str] = []
        for key, text in _pairs(words):
            item = _unplaced(parse_value(text, "command line"))
            key = key or (None if self.options else self.kind.main_option(item))
            if key is None:
                raise UsageError(Code.USAGE, f"{quoted(text)} belongs to no option", f"cnncalc layer {type} lists them")
            if self.kind.option_name(key) in self.options:
                raise UsageError(Code.USAGE, f"--{key} is given twice")
            self.add((_text(key), item))

    def add(self, pair: Pair) -> None:
        """Unless the option is given already."""
        name = self.kind.option_name(pair[0].text)
        if name is None:
            raise unknown_option(self.kind, pair[0])
        if name == IGNORED:
            self.ignored.append(pair[0].text)
        else:
            self.options.setdefault(name, pair[1])

    @property
    def lacks_filters(self) -> bool:
        """A question about sizes does not need them."""
        return "filters" in self.kind.required and "filters" not in self.options

    def blueprint(
        self, inputs: Sequence[Shape], layout: str | None, more: AnyMapping[str, object] = {}
    ) -> SpecBlueprint:
        """`more` replaces options. A join's other tensors are the further inputs."""
        names = ["input", *(f"input{index + 2}" for index in range(len(inputs) - 1))]
        implied = {"type": self.kind.as_written, "name": self.kind.label} | (
            {"with": names[1:]} if self.kind.is_join else {}
        )
        options = {name: from_python(value, _SOURCE) for name, value in implied.items()} | self.options
        options |= {name: from_python(value, _SOURCE) for name, value in more.items()}
        shapes = {name: dict(zip(axis_names(len(shape)), shape)) for name, shape in zip(names, inputs)}
        root = from_python(
            {"name": self.kind.label, "inputs": shapes} | ({"layout": layout} if layout else {}), _SOURCE
        )
        assert isinstance(root, MappingItem)
        step = MappingItem(_SOURCE, 0, 0, [(_text(name), item) for name, item in options.items()])
        root.pairs.append((_text("layers"), ListItem(_SOURCE, 0, 0, [step])))
        return SpecBlueprint(root)

    def made(self, shape: Shape, layout: str | None, more: AnyMapping[str, object]) -> Layer:
        """The layer that the options describe, whether or not it suits the input."""
        network = self.blueprint([shape], layout, more).build(Request())
        if layers := [*(node.layer for node in network.nodes), *(failure.layer for failure in network.failures)]:
            return layers[0]
        if not network.diagnostics:
            raise UsageError(Code.USAGE, "the options leave the layer out")
        raise SourceError(*network.diagnostics[0][:3])


def _text(text: str) -> Scalar:
    return Scalar(_SOURCE, 0, 0, text)


def _unplaced(item: Item) -> Item:
    """A word of the command line has no line to show."""
    item.line = item.column = 0
    return item


def _pairs(words: Sequence[str]) -> list[tuple[str | None, str]]:
    """From `--kernel 3`, `-k 3 5`, `--kernel=3`, `--ceil` and `--no-bias`. A first word alone is the main option."""
    pairs: list[tuple[str | None, str]] = []
    awaiting = False
    for word in (_SHORT.get(word, word) for word in words):
        if match := re.fullmatch(r"--(no-)?([\w-]+)(?:=(.*))?", word, re.DOTALL):
            pairs.append(
                (match[2].replace("-", "_"), "false" if match[1] else "true" if match[3] is None else match[3])
            )
            awaiting = not match[1] and match[3] is None
        elif pairs and not awaiting and re.fullmatch(r"[\dx]+ \d+", f"{pairs[-1][1]} {word}"):
            pairs[-1] = (pairs[-1][0], f"{pairs[-1][1]}x{word}")
        else:
            pairs.append((pairs.pop()[0] if awaiting else None, word))
            awaiting = False
    return pairs
