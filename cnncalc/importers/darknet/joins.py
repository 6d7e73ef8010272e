"""The sections that read earlier sections by their indexes."""

from math import prod

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.node import Group, Node
from ...core.options import one_or_per_axis
from ...core.shapes import Shape
from ...core.weights import WeightShape
from ...layers.activations import Identity
from ...layers.joins import Add, Concat, Multiply
from ...layers.resampling import Upsample
from ...layers.reshaping import Slice
from ..foreign_layers import foreign_layer_type
from .context import SectionContext
from .pointwise import append_activation

_WEIGHTS_TYPES = ("none", "per_feature", "per_layer", "per_channel")


def add_route(context: SectionContext) -> Node:
    """Adds [route], which concatenates its inputs, or one group of the channels of each."""
    groups = context.options.count("groups")
    group_id = context.options.integer("group_id", 0)
    sections = context.sections_named_by("layers")
    if group_id >= groups:
        message = f"group_id must be below groups, {groups}, but is {group_id}"
        raise SourceError(Code.OUT_OF_RANGE, message, "groups count from 0", context.section.span_of("group_id"))
    inputs = [section.output() for section in sections]
    if len(inputs) == 1:
        layer = _group_slice(context, inputs[0], groups, group_id) if groups > 1 else Identity()
        return context.add(layer, inputs)
    if groups > 1:
        inputs = [context.add(_group_slice(context, input, groups, group_id), [input], "part") for input in inputs]
    return context.add(Concat(), inputs)


def _group_slice(context: SectionContext, input: Node, groups: int, group_id: int) -> Slice:
    channels = input.size(0)
    if channels % groups:
        message = f"{context.name} has {groups} groups, which do not divide the {channels} channels of {input.name}"
        raise SourceError(Code.NOT_DIVISIBLE, message, at=context.section.span_of("groups"))
    group_size = channels // groups
    return Slice(start=group_id * group_size, stop=(group_id + 1) * group_size)


def add_shortcut(context: SectionContext) -> Node:
    """Adds [shortcut], a sum that has the shape of the previous section, whatever shapes the others have."""
    shortcuts = [section.output() for section in context.sections_named_by("from")]
    node = context.previous()
    weights_type = context.options.text("weights_type", "none")
    if weights_type not in _WEIGHTS_TYPES:
        hint = "it is none, per_feature or per_channel"
        at = context.section.span_of("weights_type")
        raise SourceError(Code.BAD_VALUE, "weights_type has an unknown value", hint, at)

    if all(_have_same_shape(context, node, shortcut) for shortcut in shortcuts):
        node = context.add(Add(), [node, *shortcuts])
    else:
        context.group = Group(context.name, "shortcut")
        for shortcut in shortcuts:
            node = _add_unequal(context, node, shortcut)
    if weights_type != "none":
        node = _add_shortcut_weights(context, node, weights_type, input_count=len(shortcuts) + 1)
    return append_activation(context, node, default="linear")


def _have_same_shape(context: SectionContext, first: Node, second: Node) -> bool:
    if first.rank != second.rank or first.size(0) != second.size(0):
        return False
    return _have_same_size(context, first, second)


def _have_same_size(context: SectionContext, first: Node, second: Node) -> bool:
    return context.built.sizes.are_always_equal(first, second) or _spatial_size(first) == _spatial_size(second)


def _spatial_size(node: Node) -> Shape:
    return tuple(node.size(axis) for axis in range(1, node.rank))


def _add_unequal(context: SectionContext, main: Node, shortcut: Node) -> Node:
    """Adds a shortcut of another shape. It is sampled to the size of `main`, and only common channels are added."""
    if main.rank != shortcut.rank:
        main = context.as_image(main)
        shortcut = context.as_image(shortcut)
    if not _have_same_size(context, main, shortcut):
        shortcut = context.add(Upsample(size=one_or_per_axis(_spatial_size(main))), [shortcut], "sample")

    main_channels = main.size(0)
    shortcut_channels = shortcut.size(0)
    if shortcut_channels > main_channels:
        shortcut = context.add(Slice(stop=main_channels), [shortcut], "common")
    if shortcut_channels >= main_channels:
        return context.add(Add(), [main, shortcut], "add")
    common = context.add(Slice(stop=shortcut_channels), [main], "common")
    total = context.add(Add(), [common, shortcut], "add")
    rest = context.add(Slice(start=shortcut_channels), [main], "rest")
    return context.add(Concat(), [total, rest], "concat")


def _add_shortcut_weights(context: SectionContext, node: Node, weights_type: str, input_count: int) -> Node:
    shape: Shape = (input_count,)
    if weights_type == "per_channel":
        shape = (input_count, node.size(0))
    layer = foreign_layer_type("shortcut_weights", "weighted")(weights=(WeightShape("weight", shape),))
    return context.add(layer, [node], "weights")


def add_product(context: SectionContext) -> Node:
    """Adds [scale_channels] or [sam], which multiply the section in `from` by the previous one."""
    maps = context.sections_named_by("from")[0].output()
    factors = context.previous()
    product = context.add(Multiply(), [maps, factors])
    if _has_grown(context, product, maps, factors):
        message = f"{context.name} scales {maps.name} by {factors.name}, which is the larger of the two"
        raise SourceError(Code.JOIN_MISMATCH, message, "from names the maps, and the layer before gives their factors")
    return append_activation(context, product, default="linear")


def _has_grown(context: SectionContext, product: Node, maps: Node, factors: Node) -> bool:
    """Whether the maps were broadcast to the shape of their factors."""
    sizes = context.built.sizes
    if sizes.is_always_one_pixel(factors) or sizes.are_always_equal(maps, factors):
        return product.size(0) != maps.size(0)
    return prod(product.shape) != prod(maps.shape)
