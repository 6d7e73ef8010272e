"""The `param` fields: blobs that are shared by name, and those that a learning rate of 0 freezes."""

import re
from math import prod
from typing import NamedTuple

from ...core.builder import Builder
from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import quoted
from ...core.node import Node
from ...core.shapes import Shape, format_shape
from ...core.spans import Span
from ...core.weights import WeightTensor
from .text_format import Message


class Param(NamedTuple):
    name: str
    frozen: bool
    permissive: bool  # a shared blob needs only as many values, not the same shape
    at: Span


class Blob(NamedTuple):
    node: Node
    shape: Shape
    tensor: WeightTensor


def _is_zero(text: str) -> bool:
    return re.fullmatch(r"(?=\.?0)0*+\.?0*+f?", text) is not None


def params_of(layer: Message) -> list[Param]:
    """The old `layers` have names in `param`, and rates beside them."""
    if layer.name == "layer":
        return [
            Param(each.text("name"), _is_zero(each.text("lr_mult")), each.text("share_mode") == "PERMISSIVE", each)
            for each in layer.messages("param")
        ]
    fields = [layer.texts(name) for name in ("param", "blobs_lr", "blob_share_mode")]
    count = max(map(len, fields))
    return [
        Param(name, _is_zero(rate), mode == "PERMISSIVE", layer.place("param"))
        for name, rate, mode in zip(*[values + [""] * (count - len(values)) for values in fields])
    ]


def _blobs(node: Node, layer: Message) -> list[Blob]:
    """In Caffe's order, in which statistics come first."""
    tensors = sorted(node.weights, key=lambda tensor: tensor.kind == "parameter")
    blobs = [Blob(node, tensor.shape, tensor) for tensor in tensors]
    if blobs and layer.message("inner_product_param").flag("transpose"):
        blobs[0] = blobs[0]._replace(shape=blobs[0].shape[::-1])
    return blobs


def apply_params(builder: Builder, node: Node, layer: Message, scale: Message | None, named: dict[str, Blob]) -> None:
    """`scale` is the Scale that completes a BatchNorm. `named` holds the blobs that earlier layers have named."""
    blobs, params = _blobs(node, layer), params_of(layer)
    if blobs and blobs[0].tensor.kind == "buffer":
        # The third blob of a BatchNorm is its averaging factor.
        blank = Param("", False, False, layer)
        params = [*params, blank, blank][:2] + (params_of(scale) if scale else params[3:])
    for blob, param in zip(blobs, params):
        owner = named.setdefault(param.name, blob) if param.name else blob
        if owner is not blob:
            _check_shared(blob, owner, param)
            builder.replace_weight(blob.tensor, owner.tensor)
        elif param.frozen:
            builder.freeze([blob.tensor])


def _check_shared(blob: Blob, owner: Blob, param: Param) -> None:
    if prod(blob.shape) != prod(owner.shape) or (blob.shape != owner.shape and not param.permissive):
        message = (
            f"{blob.node.name} needs {format_shape(blob.shape)} weights for {quoted(param.name)},"
            f" but {owner.node.name} has {format_shape(owner.shape)}"
        )
        raise SourceError(Code.SHARES_MISMATCH, message, "give both the same options and input channels", param.at)
