"""Code with holes for tensors and arguments, and the operations that are made of it."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ...core.node import Node
from ..structure.parameters import ParameterUse
from ..structure.patterns import Argument, Pattern
from .syntax import literal


class InputTensor(NamedTuple):
    """A hole for one of the tensors that a snippet is applied to."""

    position: int


class KeywordArgument(NamedTuple):
    """A hole for a keyword argument and the comma before it. It stays empty if the argument has its default."""

    name: str
    argument: Argument


Piece = str | InputTensor | Argument | KeywordArgument
Snippet = list[Piece]

X = InputTensor(0)  # the first input, and usually the only one


class TorchOperation(NamedTuple):
    """What a layer comes to in PyTorch, or one step of that.

    If it has both a module and an expression they do the same, and the module is used only inside a Sequential.
    """

    module: Snippet | None = None  # calls the constructor
    expression: Snippet | None = None
    weight_names: tuple[str, ...] = ()  # the module's parameters and buffers, in the layer's order
    suffix: str = ""  # of the module's name, where a layer has several
    has_fixed_size: bool = False  # it is right only at the size that its input has in the network


OperationsByNode = Mapping[Node, Sequence[TorchOperation]]


def pattern_of(operations: Iterable[TorchOperation]) -> Pattern:
    """Describes a layer by its operations: the form is their code, with the arguments left open."""
    forms = []
    arguments: list[Argument] = []
    for operation in operations:
        pieces = [*(operation.module or ()), *(operation.expression or ())]
        forms.append(tuple(map(_form_of, pieces)))
        holes = [piece.argument if isinstance(piece, KeywordArgument) else piece for piece in pieces]
        arguments += dict.fromkeys(hole for hole in holes if isinstance(hole, Argument))
    return Pattern(tuple(forms), arguments)


def _form_of(piece: Piece) -> Hashable:
    return piece.name if isinstance(piece, Argument | KeywordArgument) else piece


def joined(separator: str, items: Iterable[Piece | Snippet]) -> Snippet:
    """Puts pieces and snippets in a row, as `str.join` does."""
    snippet: Snippet = []
    for item in items:
        if snippet:
            snippet.append(separator)
        snippet += item if isinstance(item, list) else [item]
    return snippet


def call(function: str, /, *arguments: Piece | Snippet, **keywords: Argument) -> Snippet:
    """Makes the snippet that calls a function or a constructor."""
    keyword_holes = [KeywordArgument(name, argument) for name, argument in keywords.items()]
    return [f"{function}(", *joined(", ", arguments), *keyword_holes, ")"]


def method(name: str, /, *arguments: Piece | Snippet, **keywords: Argument) -> Snippet:
    """Makes the snippet that calls a method of the first input."""
    return [X, *call(f".{name}", *arguments, **keywords)]


def input_tensors(count: int) -> list[InputTensor]:
    return [InputTensor(position) for position in range(count)]


def fill(
    snippet: Snippet,
    uses: Mapping[Argument, ParameterUse],
    tensors: Sequence[str] = (),
    write_use: Callable[[ParameterUse], str] = ParameterUse.text,
) -> str:
    """Fills a snippet's holes. An argument that is in `uses` is written as that, and any other as its value."""

    def write(argument: Argument) -> str:
        return write_use(uses[argument]) if argument in uses else literal(argument.value)

    code = ""
    for piece in snippet:
        match piece:
            case InputTensor(position):
                code += tensors[position]
            case Argument():
                code += write(piece)
            case KeywordArgument(name, argument):
                if argument in uses or argument.value != argument.default:
                    comma = "" if code.endswith("(") else ", "
                    code += f"{comma}{name}={write(argument)}"
            case _:
                code += piece
    return code
