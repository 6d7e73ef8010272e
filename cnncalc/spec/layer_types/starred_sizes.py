"""Refuses a product such as `3*3` in an option that could as well take its factors as sizes."""

from ...core.errors import SourceError
from ...core.node import Node
from ...core.options import Option
from ..expressions.products import Product

_KINDS_FOR_EACH_AXIS = ("sizes", "offsets", "ratios", "padding", "margins")


def product_ambiguity(name: str, option: Option, product: Product, input: Node) -> SourceError | None:
    """Makes the error for a product that has two readings as this option of a layer on `input`. None if it has one."""
    if option.kind == "shape":
        return _reshape_ambiguity(name, product, input)
    spatial_rank = input.rank - 1
    if option.kind not in _KINDS_FOR_EACH_AXIS or spatial_rank < 2 or not product.is_like_sizes:
        return None
    if set(product.factors) == {product}:  # 1*1 is the same either way
        return None
    for_each_axis = ", ".join([product.text] * spatial_rank)
    return product.ambiguity(name, f"{product} on every axis", f"[{for_each_axis}]")


def _reshape_ambiguity(name: str, product: Product, input: Node) -> SourceError | None:
    flattens_input = sorted(product.factors) == sorted(input.shape)  # as in x.view(-1, 16*5*5)
    if flattens_input:
        return None
    return product.ambiguity(name, f"a vector of {product}", f"[{product.text}]")
