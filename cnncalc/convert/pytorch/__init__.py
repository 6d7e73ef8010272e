"""A network as a file of PyTorch code."""

import builtins
import re
from collections.abc import Iterable
from pathlib import Path

from ...core.errors import SourceError
from ...core.messages import listed
from ...core.network import Network
from ...core.node import Node
from ...core.shapes import format_shape
from ..blocks import tree_of
from ..parts import Inexpressible, Part, dissolve, each_once, find_twins, words_of
from ..restating import restated
from ..templates import find_templates, same_arguments
from .classes import MODULE_ATTRIBUTES, Class, Operations
from .code import Identifiers, Operation, call, docstring
from .imported import lacks_constants
from .layers import operations_of
from .weights import Places

_IMPORTS = {"torch": "import torch", "F": "import torch.nn.functional as F", "nn": "from torch import nn"}


def render(network: Network) -> str:
    """Raises `Inexpressible`."""
    network, helpers = restated(network), _helpers()
    taken = [*_IMPORTS, *helpers, "range", "super"]
    operations, root = _lower(network), tree_of(network)
    dissolve(root, lambda part: _is_unwanted(part, operations))
    for part in root.walk():
        if part.nodes and not part.parts:
            part.form = tuple(each.form for each in operations[part.node])
            part.slots = [slot for each in operations[part.node] for slot in each.slots]

    def prepare(part: Part) -> None:
        if not part.is_container:
            find_twins(part, same_arguments)

    reserved = [*taken, "self", *MODULE_ATTRIBUTES.split()]
    templates = find_templates(root, prepare, lambda: Identifiers(reserved).take, lambda *_: True)
    class_names = Identifiers([*taken, *dir(builtins), "I", "O"], separator="")
    name = class_names.take(_class_name(network.name), "Net")
    for template in sorted(templates, key=lambda each: -len(each.calls)):
        template.name = class_names.take(_class_name(template.body.type), "Block")
    taken += [name, *(each.name for each in templates)]
    classes = {each: Class(each.body, each.parameters, operations, taken) for each in templates}
    outermost = Class(root, [], operations, taken)
    places = Places(outermost, classes)
    try:
        last = [*places.ties(root), *places.freezes(root)]
    except SourceError as fault:
        raise Inexpressible([fault.diagnostic()]) from None
    blocks = ["\n".join(written.lines(each.name, [])) for each, written in classes.items()]
    blocks.append("\n".join(outermost.lines(name, docstring(_summary(network), "    "), last)))
    code = "\n".join(blocks)
    used = _used(code, helpers)
    code += "".join(used)
    imports = [line for word, line in _IMPORTS.items() if re.search(rf"(?<![\w.]){word}\.\w", code)]
    heading = "\n".join([*docstring([network.name, network.description, network.citation]), "", *imports])
    return "\n\n\n".join([heading, *used, *blocks]) + "\n"


def _lower(network: Network) -> Operations:
    operations: dict[Node, list[Operation]] = {}
    refused = []
    batched = set(network.inputs)
    for node in network.nodes:
        if not batched.isdisjoint(node.inputs):
            batched.add(node)
        try:
            operations[node] = [_with_equal_batches(each, node, batched) for each in operations_of(network, node)]
        except SourceError as fault:
            refused.append(node.diagnostic(fault.code, fault.message, fault.hint))
    if refused:
        raise Inexpressible(each_once(refused))
    return operations


def _with_equal_batches(operation: Operation, node: Node, batched: set[Node]) -> Operation:
    """An imported graph may join tensors that have fewer entries in the batch axis, such as a class token."""
    if len(node.inputs) < 2 or operation.expression is None:
        return operation
    entries = [(source in batched, source.batch_multiplier) for source in node.inputs]
    broadcasts = [] if node.layer.type in ("concat", "dot_product_attention") else [(False, 1)]
    pieces = (
        call("each_sample", piece, entries.index(max(entries)))
        if isinstance(piece, int) and entries[piece] not in (max(entries), *broadcasts)
        else (piece,)
        for piece in operation.expression
    )
    return operation._replace(expression=tuple(piece for each in pieces for piece in each))


def _is_unwanted(block: Part, operations: Operations) -> bool:
    """A class for one layer, or a container that a Sequential cannot stand for."""
    if not block.is_container:
        return len(block.parts) == 1 and not block.parts[0].parts
    are_modules = all(each.module for part in block.parts if not part.parts for each in operations[part.node])
    return not (are_modules and block.is_chain())


def _class_name(type: str) -> str:
    words = words_of(type)
    return "".join(
        "_" * (before[-1:].isdigit() and word[0].isdigit()) + word[0].upper() + word[1:]
        for before, word in zip(["", *words], words)
    )


def _summary(network: Network) -> list[str]:
    def shapes(nodes: Iterable[Node]) -> str:
        return listed(f"N×{format_shape(node.shape)}" for node in nodes)

    totals = network.total()
    return [
        f"Takes {shapes(network.inputs)} and gives {shapes(list(network.outputs.values()))}.",
        f"{totals.params:,} parameters and {totals.macs:,} MACs for each sample.",
        "Each nn.Identity(stands_for=...) holds the place of arithmetic with a constant, which is yours to fill in."
        * any(map(lacks_constants, network.nodes)),
    ]


def _helpers() -> dict[str, str]:
    """What torch.nn lacks, by name. Each comes after those that it uses."""
    text = Path(__file__).with_name("helpers.py.txt").read_text(encoding="utf-8")
    return {re.split(r"\W", each)[1]: each for each in text.strip().split("\n\n\n")}


def _used(code: str, helpers: dict[str, str]) -> list[str]:
    used: list[str] = []
    for name, text in reversed(helpers.items()):
        if re.search(rf"(?<![\w.]){name}[(,]", code):
            used.insert(0, text)
            code += text
    return used
