"""The `param` fields: blobs that are shared by name, and those that a learning rate of 0 freezes."""

import re
from math import prod
from typing import NamedTuple

from ...core.diagnostics import Fault, quoted
from ...core.network import Node
from ...core.shapes import Shape, format_shape
from ...core.source import Position
from .text_format import Message


class Param(NamedTuple):
    name: str
    frozen: bool
    permissive: bool  # a shared blob needs only as many values, not the same shape
    at: Position


class Blob(NamedTuple):
    node: Node
    shape: Shape
    buffer: bool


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
    banks = sorted(node.outcome.weights, key=lambda bank: not bank.buffer)
    blobs = [Blob(node, shape, bank.buffer) for bank in banks for shape in bank.tensors().values()]
    if blobs and layer.message("inner_product_param").flag("transpose"):
        blobs[0] = blobs[0]._replace(shape=blobs[0].shape[::-1])
    return blobs


def apply_params(node: Node, layer: Message, scale: Message | None, named: dict[str, Blob]) -> None:
    """`scale` is the Scale that completes a BatchNorm. `named` holds the blobs that earlier layers have named."""
    blobs, params = _blobs(node, layer), params_of(layer)
    if blobs and blobs[0].buffer:
        # The third blob of a BatchNorm is its averaging factor.
        blank = Param("", False, False, layer)
        params = [*params, blank, blank][:2] + (params_of(scale) if scale else params[3:])
    owners = []
    for blob, param in zip(blobs, params):
        size, owner = prod(blob.shape), named.setdefault(param.name, blob) if param.name else blob
        if owner is not blob:
            _check_shared(blob, owner, param)
            owners.append(owner.node)
            node.buffers -= size * blob.buffer
            node.params -= size * (not blob.buffer)
        if not blob.buffer and (param.frozen or owner is not blob):
            node.trainable -= size
    if owners and owners == owners[:1] * len(blobs) and owners[0].outcome.weights == node.outcome.weights:
        node.share(owners[0])


def _check_shared(blob: Blob, owner: Blob, param: Param) -> None:
    if prod(blob.shape) != prod(owner.shape) or (blob.shape != owner.shape and not param.permissive):
        message = (
            f"{blob.node.name} needs {format_shape(blob.shape)} weights for {quoted(param.name)},"
            f" but {owner.node.name} has {format_shape(owner.shape)}"
        )
        raise Fault("shares-mismatch", message, "give both the same options and input channels", param.at)
