"""PyTorch's own modules that have no weights and keep the shape. They need no block."""

import re

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import Layer
from ...core.messages import quoted
from ...spec.expressions.values import Value
from ...spec.layer_types.spellings import SPELLINGS, type_key
from ...spec.parsing.items import Item
from .table import Row

_BY_ARGUMENTS = {
    0: "Sigmoid Tanh LogSigmoid Softsign",
    1: "ReLU ReLU6 SELU GELU SiLU Mish Hardswish Hardsigmoid Softmax LogSoftmax",
    2: "ELU CELU LeakyReLU Softplus Dropout Dropout2d AlphaDropout",
    5: "Hardtanh",
    100: "Identity",
}
MOST_ARGUMENTS = {f"nn.{name}": most for most, names in _BY_ARGUMENTS.items() for name in names.split()}


def _layer(name: str) -> type[Layer]:
    return SPELLINGS[type_key(name.removeprefix("nn.").removesuffix("2d"))].layer


def plain_layer(row: Row) -> type[Layer]:
    name, count = row.module.text, len(row.arguments.items)
    if count > MOST_ARGUMENTS[name]:
        message = f"{name} takes at most {MOST_ARGUMENTS[name]} arguments, but is given {count}"
        raise SourceError(Code.UNKNOWN_OPTION, message, "PyTorch's own modules are given no channels", row.arguments)
    return _layer(name)


def activation(value: Value, key: str, at: Item) -> str:
    """The package evaluates the text, and shares the one module among all its convolutions."""
    text = str(value).removeprefix("torch.")
    word = re.sub(r"^nn\.|\(.*", "", text).strip()
    name = next((each for each in MOST_ARGUMENTS if type_key(each) == type_key(f"nn.{word}")), None)
    if name is None or "Dropout" in name:
        message = f"cnncalc cannot count the {key} {quoted(value)}"
        raise SourceError(Code.UNSUPPORTED, message, "it counts those without weights, such as nn.ReLU()", at)
    # On the command line a bare word will do, since brackets would need quotes.
    if at.file.name != "--set" and not re.fullmatch(rf"{re.escape(name)} *\(.*\)", text):
        raise SourceError(
            Code.BAD_VALUE, f"Ultralytics cannot evaluate the {key} {quoted(value)}", f"write {name}()", at
        )
    return _layer(name).type
