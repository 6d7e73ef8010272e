"""Rewrites that put a network in the layers that specs have. What they leave alone may still be refused."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import inf, prod

from ...core.layer import LAYER_TYPES, Layer
from ...core.network import Network
from ...core.node import Node
from ...core.options import Real
from ...core.passes import replace_nodes
from ...core.shapes import to_channels_first, to_channels_last
from ...layers.arithmetic import Clamp, Pow
from ...layers.imported.arithmetic import Math
from ...layers.imported.functions import ConstantOperand, Function
from ...layers.imported.rearranging import CHANNELS_LAST_VERSIONS, ChannelsLastFlatten, ChannelsLastReshape
from ...layers.joins import Add, Divide, Multiply
from ...layers.reshaping import Flatten, Permute, Reshape
from ..derived import formulas_of

_JOINS = ("add", "subtract", "multiply", "divide", "maximum", "minimum")  # each a function and a type of that name
_COMMUTATIVE_JOINS = ("add", "multiply", "maximum", "minimum")
_VALUE_FUNCTIONS = ("abs", "exp", "tanh", "sqrt", "log", "sin", "cos", "erf", "sign")
_EXPONENTS: dict[str, Real] = {"square": 2, "reciprocal": -1, "rsqrt": Fraction(-1, 2)}


def _in_place_of(node: Node, layers: Sequence[Layer], inputs: Sequence[Node] | None = None) -> Node:
    """Makes a chain of nodes to stand for a node, and returns its last. The first reads `inputs`, or the node's."""
    last = node
    inputs = node.inputs if inputs is None else inputs
    for position, layer in enumerate(layers, 1):
        is_last = position == len(layers)
        name = node.name if is_last else f"{node.name}.{layer.type}"
        outcome = layer.infer(*[input.shape for input in inputs])
        last = replace(
            node, name=name, layer=layer, inputs=tuple(inputs), outcome=outcome, named=node.named and is_last
        )
        inputs = [last]
    return last


# Arithmetic


def spell_out_math(network: Network) -> Network:
    """Replaces the imported layer `Math` by joins, powers, clamps and so on."""
    replacements = {}
    for node in network.nodes:
        layer = node.layer
        if isinstance(layer, Math) and isinstance(layer.function, Function) and not layer.not_understood:
            spelt_out = _with_alpha(node, layer) if layer.arguments else _without_arguments(node, layer)
            if spelt_out:
                replacements[node] = spelt_out
    return replace_nodes(network, replacements)


def _with_alpha(node: Node, layer: Math) -> Node | None:
    """Spells out a sum or a difference of two operands whose second has the factor `alpha`."""
    alpha = layer.argument("alpha")
    if layer.function not in ("add", "subtract") or len(layer.arguments) > 1 or alpha is None:
        return None
    plain = layer.replace(arguments=())
    if (number := layer.numbers().get(1)) is not None:
        return _without_arguments(node, plain.replace(constants=(ConstantOperand(1, (alpha * number,)),)))
    if layer.constants:
        return None
    first, second = node.inputs
    scaled = _in_place_of(replace(node, name=f"{node.name}.multiply"), [Multiply(constant=alpha)], [second])
    return _without_arguments(replace(node, inputs=(first, scaled)), plain)


def _without_arguments(node: Node, layer: Math) -> Node | None:
    layers = _layers_with_constants(layer) if layer.constants else _layers_of_tensors(layer, len(node.inputs))
    return _in_place_of(node, layers) if layers else None


def _layers_of_tensors(layer: Math, input_count: int) -> list[Layer]:
    function = layer.function
    if function in (*_JOINS, *_VALUE_FUNCTIONS):
        return [LAYER_TYPES[function]()]
    if function in _EXPONENTS:
        return [Pow(exponent=_EXPONENTS[function])]
    if function == Function.NEG:
        return [Multiply(constant=-1)]
    if function == Function.AVERAGE:
        return [Add(), Divide(constant=input_count)]
    return []


def _layers_with_constants(layer: Math) -> list[Layer]:
    function = layer.function
    numbers = layer.numbers()
    if function == Function.CLAMP and list(numbers) == [1, 2]:
        return [Clamp(min=None if numbers[1] == -inf else numbers[1], max=None if numbers[2] == inf else numbers[2])]
    if function == Function.POW and list(numbers) == [1]:
        return [Pow(exponent=numbers[1])]
    if function not in _JOINS or len(layer.constants) > 1:
        return []
    (operand,) = layer.constants
    constant = _number_or_per_channel(operand)
    if constant is None:
        return []
    if operand.position == layer.input_count or function in _COMMUTATIVE_JOINS:
        return [LAYER_TYPES[function](constant=constant)]
    if layer.input_count > 1:
        return []
    if function == Function.SUBTRACT:
        return [Multiply(constant=-1), Add(constant=constant)]
    return [Pow(exponent=-1), Multiply(constant=constant)]


def _number_or_per_channel(operand: ConstantOperand) -> Real | tuple[Real, ...] | None:
    if operand.values is None:
        return None
    if len(set(operand.values)) == 1:
        return operand.values[0]
    return operand.values if operand.shape[0] == prod(operand.shape) else None


# The order of the values


def is_in_other_layout(layer: Layer, channels_last: bool) -> bool:
    """Whether it is a reshape that takes the values in another order than a spec of this layout would."""
    if not isinstance(layer, Reshape | Flatten):
        return False
    return isinstance(layer, ChannelsLastReshape | ChannelsLastFlatten) != channels_last


def reshape_in_layout(network: Network) -> Network:
    """Replaces each reshape that is in the other layout by one in the network's, between two permutes."""
    replacements = {}
    for node in network.nodes:
        if is_in_other_layout(node.layer, network.channels_last) and not formulas_of(node):
            replacements[node] = _in_place_of(node, _permuted_reshape(node, network.channels_last))
    return replace_nodes(network, replacements)


def _permuted_reshape(node: Node, channels_last: bool) -> list[Layer]:
    reorder = to_channels_first if channels_last else to_channels_last
    restore = to_channels_last if channels_last else to_channels_first
    layer = node.layer
    layer_class: type[Layer] = Reshape if isinstance(layer, Reshape) else Flatten
    if channels_last:
        layer_class = CHANNELS_LAST_VERSIONS[layer_class]
    options = layer.settings()
    if isinstance(layer, Reshape):
        options["shape"] = reorder(layer.shape)
    layers = [layer_class(**options)]
    if node.inputs[0].rank > 1:
        layers.insert(0, Permute(order=reorder(range(node.inputs[0].rank))))
    if node.rank > 1:
        layers.append(Permute(order=restore(range(node.rank))))
    return layers
