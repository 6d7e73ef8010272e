"""The builder for ONNX graphs, which decides what each layer's weights are and which layers share them.

Exporters merge equal tensors into one initializer, so two layers that read the same one need not share it. The rule:

- A kernel, matrix or table is rarely equal to another by chance. A layer that reads one again repeats the layer that
  read it first, and shares all its weights.
- Other weights, such as a norm's ones and zeros, often are. They count for each layer, unless the exporter's notes show
  that the same module is called again.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from ...core.codes import Code
from ...core.layer import Layer
from ...core.node import Group
from ...core.request import Request
from ...core.weights import WeightKind, WeightTensor
from ...layers.convolution import Convolution
from ...layers.dense import FullyConnected
from ...layers.imported.stated import Embedding, Parameter
from ...layers.norm import NormWithStatistics
from ...layers.recurrent import Recurrent
from .. import ModelFile
from ..operators.builder import GraphWording
from ..operators.fusions import fuse_biases, fuse_gates
from ..operators.tensors import Tensor
from ..operators.traces import TraceBuilder
from .initializers import is_module_attribute, module_of_kernel
from .model import OnnxModel

LayerWeights = tuple[WeightTensor, ...]

_LAYERS_WITH_KERNEL = (Convolution, FullyConnected, Recurrent, Embedding)
_STATISTICS_COUNT = 2  # the mean and the variance, which are a norm's last weights


class OnnxBuilder(TraceBuilder):
    fusions: ClassVar = (fuse_biases, fuse_gates)

    def __init__(self, model: OnnxModel, file: ModelFile, request: Request) -> None:
        super().__init__(file.path.stem, str(file.path), request, GraphWording())
        self.model = model
        self.file = file
        self.ignored_warnings = (Code.CANCELLED_BIAS, Code.DOUBLE_NORM)
        self.stays_quantised: frozenset[str] = frozenset()  # see `rules.quantised.tensors_quantised_again`
        self._values_read: Counter[WeightTensor] = Counter()  # of each stored kernel
        self._weights_by_kernel: dict[WeightTensor, LayerWeights] = {}
        self._first_calls: dict[tuple[str, WeightTensor], tuple[Group, LayerWeights]] = {}

    def name_from_weight(self, weight: WeightTensor) -> str | None:
        """Names a layer only after a module's attribute, since an exporter's own names are not worth reading."""
        if not is_module_attribute(weight.name):
            return None
        return module_of_kernel(weight.name) or super().name_from_weight(weight)

    def weights_for(self, layer: Layer, inputs: Sequence[Tensor], weights: Sequence[Tensor]) -> LayerWeights:
        own_weights = self._own_weights(layer, weights)
        first = weights[0]
        if not first.weights:
            return own_weights
        if _is_kernel(layer, first):
            return self._shared_by_kernel(first, own_weights)
        return self._shared_by_module(first, own_weights)

    def _own_weights(self, layer: Layer, tensors: Sequence[Tensor]) -> LayerWeights:
        """Makes the weights of a layer that shares none, each in the dtype that the file stores it in."""
        if isinstance(layer, Parameter):  # which may repeat its weights, so they count as they are stored
            return tuple(replace(weight) for weight in tensors[0].weights if weight.kind == "parameter")
        if any(tensor.node for tensor in tensors):  # what the graph computes is counted where it does so
            tensors = [tensor for tensor in tensors if tensor.is_static and not tensor.is_constant]
        weights = []
        for tensor, kind in zip(tensors, self._kinds(layer, tensors)):
            weights += _weights_behind(tensor, kind)
        return tuple(weights)

    def _kinds(self, layer: Layer, tensors: Sequence[Tensor]) -> list[WeightKind]:
        """Says of each of a layer's tensors whether it is a parameter or a buffer."""
        kinds: list[WeightKind] = ["parameter"] * len(tensors)
        if isinstance(layer, NormWithStatistics) and layer.statistics:
            kinds[-_STATISTICS_COUNT:] = ["buffer"] * _STATISTICS_COUNT
        # Only PyTorch's files tell a fixed filter, such as a blur, from a learnt one.
        is_fixed = self.model.is_from_pytorch and all(tensor.is_constant for tensor in tensors)
        if is_fixed and isinstance(layer, _LAYERS_WITH_KERNEL):
            kinds = ["buffer"] * len(tensors)
        return kinds

    def _shared_by_kernel(self, kernel: Tensor, own_weights: LayerWeights) -> LayerWeights:
        """Gives an earlier layer's weights if this kernel has been read whole.

        Until then, layers may each read a part of it, as a query, a key and a value do.
        """
        stored = _main_weight(kernel)
        if stored in self._weights_by_kernel and self._values_read[stored] >= stored.size:
            return self._weights_by_kernel[stored]
        self._values_read[stored] += kernel.value_count
        self._weights_by_kernel.setdefault(stored, own_weights)
        return own_weights

    def _shared_by_module(self, tensor: Tensor, own_weights: LayerWeights) -> LayerWeights:
        """Gives the weights of an earlier call of the running module, if that call read the same tensor."""
        if self.group is None:
            return own_weights
        module_name = self.group.name.partition("#")[0]
        key = (module_name, _main_weight(tensor))
        first_call, first_weights = self._first_calls.setdefault(key, (self.group, own_weights))
        return own_weights if first_call is self.group else first_weights


def _is_kernel(layer: Layer, tensor: Tensor) -> bool:
    """Whether a layer's first weight is a kernel, a matrix or a table."""
    if isinstance(layer, _LAYERS_WITH_KERNEL):
        return True
    long_axes = [size for size in _main_weight(tensor).shape if size > 1]
    return len(long_axes) > 1 and layer.role not in ("norm", "activation")


def _main_weight(tensor: Tensor) -> WeightTensor:
    """The largest of the stored tensors that a static one is made from."""
    return max(tensor.weights, key=lambda weight: weight.size)


def _weights_behind(tensor: Tensor, kind: WeightKind) -> list[WeightTensor]:
    """Makes a weight of a tensor that a layer reads, and one of each gain that the graph has applied to it."""
    if not tensor.weights:
        return [WeightTensor("weight", tensor.shape, kind, tensor.dtype)]
    main = _main_weight(tensor)
    weights = [WeightTensor(main.name, tensor.shape, kind, main.dtype)]
    if main.size == tensor.value_count:  # so the others were not joined to it
        weights += [replace(gain) for gain in tensor.weights if gain is not main and gain.kind == "parameter"]
    return weights
