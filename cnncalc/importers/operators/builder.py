"""The builder that the tensor operators add their layers to."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar

from ...core.builder import Builder, infer_within_limit
from ...core.codes import Code
from ...core.errors import AlreadyReported, ShapeError, SourceError
from ...core.layer import Layer
from ...core.node import Group, Node
from ...core.request import Request
from ...core.shapes import Shape, format_shape
from ...core.spans import SourceFile, Span
from ...core.weights import WeightTensor
from ...core.wording import Wording
from ...layers.imported.functions import AppliesFunction
from .tensors import AxisOrder, Tensor, common_dtype, output_of, peek_shape
from .weights import counted_weights

WITHOUT_BATCH_HINT = "--input is one sample's shape, without the batch axis"
_HINTS = {
    Code.INPUT_MISMATCH: "make the layer's input size what arrives, or give the --input that the model was written for",
    Code.RESHAPE_MISMATCH: "the shape may be written for another input size; flattening fits any",
    Code.RANK: WITHOUT_BATCH_HINT,
}

# A sweep, a search or a program builds much the same layers again and again. They and their outcomes never change.
_MOST_SHARED = 1024
_shared_layer: Callable[..., Layer] = lru_cache(maxsize=_MOST_SHARED, typed=True)(operator.call)
_shared_outcome = lru_cache(maxsize=_MOST_SHARED)(infer_within_limit)


class GraphWording(Wording):
    """Replaces the hints that speak of the spec language with ones that suit any framework."""

    def hint(self, error: ShapeError, layer: Layer, inputs: tuple[Node, ...]) -> str | None:
        return _HINTS.get(error.code)


class GraphBuilder(Builder):
    """Builds a network from tensors, for a source that lists named layers, as Keras and Caffe do.

    Before it calls an operator, a reader says which of the source's layers is at hand, in `operator_name`, `group` and
    `at`. The operator's main node gets that name, and an auxiliary one gets a name below it, such as `conv.permute`.
    """

    # Whether every operator gets a row, as the source has it. If not, those that change nothing are left out, and
    # consecutive reshapes become the plainest layer that does the same.
    keeps_every_operator: ClassVar[bool] = True

    def __init__(self, name: str, source: str, request: Request, wording: Wording) -> None:
        super().__init__(name, source, request, wording)
        self.batch_size = 1  # that the tensors are written for; see `passes.to_one_sample`
        self.has_unbatched_convolution = False  # one that got no batch axis, which PyTorch allows
        self.operator_name = ""
        self.group: Group | None = None
        self.at = Span(SourceFile(source))
        self.options_at: Mapping[str, Span] = {}
        self.is_named = False  # see `Node.named`
        self._infer_outcome = _shared_outcome

    def layer(self, layer_type: type[Layer], **options: Any) -> Layer:
        """Makes a layer, or gives the one made before with these options, whose outcomes are known already."""
        try:
            return _shared_layer(layer_type, **options)
        except TypeError:  # an option is a list
            return layer_type(**options)

    def add_input(
        self, name: str, stated: Shape | SourceError | None, batch_axis: int | None = 0, dtype: str | None = None
    ) -> Tensor | None:
        """Adds an input as `Builder.input` does. `stated` is one sample's shape, channels first."""
        batch_multiplier = 1 if batch_axis is None else self.batch_size
        node = self.input(name, stated, self.at, dtype=dtype, batch_multiplier=batch_multiplier)
        if node is None:
            return None
        return output_of(node, AxisOrder(batch_axis, self.channels_last))

    def add_layer(
        self,
        layer: Layer,
        inputs: Sequence[Tensor],
        order: AxisOrder | None = None,
        weights: Sequence[Tensor | None] = (),
        *,
        dtype: str | None = None,
        auxiliary: bool = False,
    ) -> Tensor:
        """Adds a layer that reads the nodes of these tensors. Raises `AlreadyReported` if it cannot take them.

        `order` is that of the result, by default the first input's. `weights` are the source's tensors behind the
        layer's weights, the kernel first. Without any, the layer gets new ones.
        """
        name = self.name_for(label_of(layer), has_weights=bool(weights), auxiliary=auxiliary)
        counted = None
        if weights and (given_weights := list(filter(None, weights))):
            layer = _noting_computed_weights(layer, given_weights)
            counted = self.weights_for(layer, inputs, given_weights)
        node = self.add(
            name,
            layer,
            [tensor.node for tensor in inputs],
            self.at,
            self.group,
            self.options_at,
            named=self.is_named,
            weights=counted,
            dtype=dtype or common_dtype(inputs),
        )
        if node is None:
            raise AlreadyReported
        self.on_added(node, weights)
        return output_of(node, order or inputs[0].order)

    def report_error(self, error: SourceError, label: str | None = None) -> None:
        """Reports an error in the operator at hand. `label` says what kind of operator that is."""
        self.fail(error, self.at, self.name_for(label or ""), self.group)

    def axis(self, tensor: Tensor, axis: int, new_axes: int = 0) -> int:
        """Checks an axis number and counts it from 0. `new_axes` are about to be inserted."""
        rank = max(tensor.rank + new_axes, 1)
        if not -rank <= axis < rank:
            raise SourceError(Code.RANK, f"there is no axis {axis} in {self.describe(tensor)}")
        return axis % rank

    def describe(self, tensor: Tensor) -> str:
        """Writes a tensor's shape and origin for an error."""
        shape = format_shape(peek_shape(tensor))
        if tensor.node is None:
            return shape
        return f"{shape} (from {self.label(tensor.node)}, with its batch axis)"

    # What a subclass may do otherwise

    def name_for(self, label: str, has_weights: bool = False, auxiliary: bool = False) -> str:
        """What to call a layer that is about to be added, or that cannot be. `label` is its type or function."""
        if auxiliary:
            return f"{self.operator_name}.{label}"
        return self.operator_name

    def guess_batch_axis(self, shape: Shape) -> int | None:
        """Guesses which axis of a new shape is the batch. Any choice gives the same counts."""
        return 0 if shape else None

    def weights_for(
        self, layer: Layer, inputs: Sequence[Tensor], weights: Sequence[Tensor]
    ) -> tuple[WeightTensor, ...]:
        """Decides which weights a layer counts, given the source's tensors behind them."""
        return counted_weights(layer, weights)

    def on_added(self, node: Node, weights: Sequence[Tensor | None]) -> None:
        """Is told of each node that `add_layer` makes."""


def _noting_computed_weights(layer: Layer, weights: Sequence[Tensor]) -> Layer:
    """Marks a layer if any of its weights are worked out from those that the model stores."""
    for tensor in weights:
        if tensor.is_computed and not tensor.is_constant:
            return layer.replace(not_understood=(*layer.not_understood, ("weights", "computed from stored ones")))
    return layer


def label_of(layer: Layer) -> str:
    """The word that names a layer's node when the source gives it no name."""
    if isinstance(layer, AppliesFunction):
        return str(layer.function)
    return layer.type
