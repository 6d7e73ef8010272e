"""Activations, norms and the other sections that keep the shape of their input."""

from fractions import Fraction

from ...core.layer import Layer
from ...core.messages import did_you_mean, quoted
from ...core.node import Node
from ...layers.activations import (
    Dropout,
    Elu,
    Gelu,
    Hardtanh,
    Identity,
    LeakyRelu,
    Mish,
    Relu,
    Relu6,
    Selu,
    Sigmoid,
    Silu,
    Softmax,
    Tanh,
)
from ...layers.norm import BatchNorm, Lrn
from ..foreign_layers import foreign_layer_type
from .context import SectionContext

# As both forks compute it on a GPU. On a CPU they differ in these constants.
BATCH_NORM = BatchNorm(eps=Fraction("1e-5"), momentum=Fraction("0.01"))

_ACTIVATIONS: dict[str, Layer] = {
    "logistic": Sigmoid(),
    "swish": Silu(),
    "leaky": LeakyRelu(slope=Fraction("0.1")),
    "relu": Relu(),
    "relu6": Relu6(),
    "elu": Elu(),
    "selu": Selu(),
    "gelu": Gelu(approximate="tanh"),
    "tanh": Tanh(),
    "hardtan": Hardtanh(),
    "mish": Mish(),
}
_DARKNET_ONLY_ACTIVATIONS = (
    "relie",
    "ramp",
    "plse",
    "stair",
    "lhtan",
    "loggy",
    "hard_mish",
    "revleaky",
    "normalize_channels",
    "normalize_channels_softmax",
    "normalize_channels_softmax_maxval",
)


def append_activation(context: SectionContext, node: Node, default: str) -> Node:
    """Adds the activation that a section names after one of its layers."""
    activation = _activation_of(context, default)
    if activation is None:
        return node
    return context.add(activation, [node], "activation")


def _activation_of(context: SectionContext, default: str) -> Layer | None:
    """Makes the layer for a section's `activation`. None for `linear`."""
    name = context.options.text("activation", default)
    if name != "relu" and context.options.word("activation", default) != name:
        message = f"this is read as {quoted(name)}, but Darknet takes the comment for a part of the name, and uses relu"
        context.builder.note(message, "give the comment a line of its own", context.section.span_of("activation"))
    if name == "linear":
        return None
    if name in _ACTIVATIONS:
        return _ACTIVATIONS[name]
    if name in _DARKNET_ONLY_ACTIVATIONS:
        return foreign_layer_type(name, "activation")()
    message = f"Darknet has no activation {quoted(name)}, and takes relu instead"
    hint = did_you_mean(name, ["linear", *_ACTIVATIONS, *_DARKNET_ONLY_ACTIVATIONS])
    context.builder.note(message, hint, context.section.span_of("activation"))
    return _ACTIVATIONS["relu"]


def add_activation(context: SectionContext, default: str = "linear") -> Node:
    input = context.previous()
    return context.add(_activation_of(context, default) or Identity(), [input])


def add_logistic(context: SectionContext) -> Node:
    return add_activation(context, "logistic")


def add_batchnorm(context: SectionContext) -> Node:
    message = "[batchnorm] is counted with a shift, as AlexeyAB's Darknet saves it; the original saves none"
    # Every [batchnorm] puts the note on the first section, so that it is shown once.
    first = context.built.contexts[0] if context.index else context
    context.builder.note(message, at=first.section.at)
    return context.add(BATCH_NORM, [context.previous()])


def add_lrn(context: SectionContext) -> Node:
    options = context.options
    size = options.count("size", 5)
    layer = Lrn(
        size=size,
        alpha=options.decimal("alpha", Fraction("0.0001")) * size,  # Darknet sums the squares, and the layer averages
        beta=options.decimal("beta", Fraction("0.75")),
        k=options.decimal("kappa", Fraction(1)),
    )
    return context.add(layer, [context.previous()])


def add_l2norm(context: SectionContext) -> Node:
    return context.add(foreign_layer_type("l2norm")(), [context.previous()])


def add_dropout(context: SectionContext) -> Node:
    layer = Dropout()
    if "probability" in context.options:
        rate = context.options.decimal("probability", Fraction(0))
        if 0 <= rate < 1:
            layer = Dropout(rate=rate)
    return context.add(layer, [context.previous()])


def add_softmax(context: SectionContext) -> Node:
    not_understood = context.options.not_understood(groups=1, temperature=1, spatial=0)
    if "tree" in context.options:
        not_understood += (("tree", context.options.text("tree")),)
    input = context.previous()
    if any(input.size(axis) > 1 for axis in range(1, input.rank)):
        not_understood += (("axis", "all values of a feature map"),)
    return context.add(Softmax(not_understood=not_understood), [input])


def add_identity(context: SectionContext) -> Node:
    return context.add(Identity(), [context.previous()])
