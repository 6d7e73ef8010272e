"""ONNX's operators that make, rearrange or pick from tensors."""

from collections.abc import Sequence
from math import ceil, prod

import numpy as np

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.shapes import ceil_div, with_axis
from ...core.weights import WeightTensor
from ...layers.imported.functions import Function, function_named
from ...layers.resampling import PixelShuffle, PixelUnshuffle
from ..operators import (
    index_ops,
    join_ops,
    shape_ops,
    spatial_ops,
    stated_ops,
    weighted_ops,
)
from ..operators.tensors import Tensor, constant_tensor, weight_tensor
from .folding import slices
from .rules import rule
from .values import Call

_LINEAR = ("linear", "bilinear", "trilinear")


def _operation(call: Call, shape: Sequence[int]) -> Tensor:
    return stated_ops.operation(call.graph, function_named(call.type.lower()), call.tensors, shape)


@rule("Shape")
def _shape(call: Call) -> Tensor:
    return constant_tensor([len(call[0].shape[call.get("start") : call.get("end")])])


@rule("Size")
def _size(call: Call) -> Tensor:
    return constant_tensor(())


@rule("ConstantOfShape RandomNormal RandomUniform")
def _filled(call: Call) -> Tensor:
    shape = tuple(call.numbers(0, "shape"))
    if min(shape, default=0) < 0:
        raise ValueError("a size is negative")
    return weight_tensor(WeightTensor("", shape, "constant", "float32"))


@rule("RandomNormalLike RandomUniformLike EyeLike Bernoulli")
def _filled_like(call: Call) -> Tensor:
    return constant_tensor(call[0].shape)


@rule("Range")
def _range(call: Call) -> Tensor:
    (start,), (stop,), (step,) = map(call.reals, range(3))
    return constant_tensor([max(ceil((stop - start) / step), 0)])


@rule("NonZero")
def _nonzero(call: Call) -> Tensor:
    return constant_tensor([call[0].rank, int(np.count_nonzero(call.value(0).array))])


@rule("Reshape")
def _reshape(call: Call) -> Tensor:
    sizes = call.numbers(1, "shape")
    if not call.get("allowzero"):
        sizes = [size or call[0].size(axis) for axis, size in enumerate(sizes)]
    return shape_ops.reshape(call.graph, call[0], sizes)


@rule("Flatten")
def _flatten(call: Call) -> Tensor:
    axis = call.get("axis", 1)
    if axis == 1 and call[0].rank > 1 and call[0].node:
        return shape_ops.flatten(call.graph, call[0])
    shape = call[0].shape
    return shape_ops.reshape(call.graph, call[0], (prod(shape[:axis]), prod(shape[axis:])))


@rule("Squeeze")
def _squeeze(call: Call) -> Tensor:
    shape = call[0].shape
    axes = [call.graph.axis(call[0], axis) for axis in call.numbers(1, "axes")]
    kept = [size for axis, size in enumerate(shape) if (axis not in axes if axes else size != 1)]
    return shape_ops.reshape(call.graph, call[0], kept)


@rule("Unsqueeze")
def _unsqueeze(call: Call) -> Tensor:
    axes, shape = call.numbers(1, "axes"), list(call[0].shape)
    for axis in sorted(call.graph.axis(call[0], axis, len(axes)) for axis in axes):
        shape.insert(axis, 1)
    return shape_ops.reshape(call.graph, call[0], shape)


@rule("Transpose")
def _transpose(call: Call) -> Tensor:
    return shape_ops.permute(call.graph, call[0], call.get("perm") or range(call[0].rank)[::-1])


@rule("Concat")
def _concat(call: Call) -> Tensor:
    return join_ops.concat(call.graph, call.tensors, call.get("axis", 1))


@rule("Slice")
def _slice(call: Call) -> Tensor:
    tensor = call[0]
    for axis, part in slices(call):
        tensor = index_ops.slice_axis(call.graph, tensor, axis, part)
    return tensor


@rule("Split")
def _split(call: Call) -> list[Tensor]:
    axis = call.graph.axis(call[0], call.get("axis", 0))
    sizes = call.numbers(1, "split") or ceil_div(call[0].shape[axis], call.outputs)
    return index_ops.split(call.graph, call[0], axis, sizes)


@rule("SplitToSequence")
def _split_to_sequence(call: Call) -> list[Tensor]:
    graph, axis, sizes = call.graph, call.graph.axis(call[0], call.get("axis", 0)), call.numbers(1)
    if not sizes and not call.get("keepdims", 1):
        return [index_ops.slice_axis(graph, call[0], axis, position) for position in range(call[0].shape[axis])]
    return index_ops.split(graph, call[0], axis, 1 if not sizes else sizes if call[1].rank else sizes[0])


@rule("SequenceConstruct")
def _sequence(call: Call) -> list[Tensor]:
    return call.tensors


@rule("SequenceAt")
def _sequence_at(call: Call) -> Tensor:
    return call.value(0).parts[call.numbers(1)[0]]


@rule("ConcatFromSequence")
def _join_sequence(call: Call) -> Tensor:
    join = join_ops.stack if call.get("new_axis") else join_ops.concat
    return join(call.graph, call.value(0).parts, call.get("axis"))


@rule("Gather")
def _gather(call: Call) -> Tensor:
    source, indices = call[0], call[1]
    axis = call.graph.axis(source, call.get("axis", 0))
    if source.node is None and source.weights and axis == 0:
        return weighted_ops.look_up(call.graph, source, indices)
    if source.node and not indices.node and not indices.rank:
        return index_ops.slice_axis(call.graph, source, axis, call.numbers(1)[0])
    return _operation(call, source.shape[:axis] + indices.shape + source.shape[axis + 1 :])


@rule("GatherElements")
def _gather_elements(call: Call) -> Tensor:
    return _operation(call, call[1].shape)


@rule("GatherND")
def _gather_nd(call: Call) -> Tensor:
    *outer, depth = call[1].shape
    return _operation(call, (*outer, *call[0].shape[call.get("batch_dims", 0) + depth :]))


@rule(
    "ScatterND ScatterElements Scatter CumSum Trilu Hardmax LpNormalization MeanVarianceNormalization RotaryEmbedding"
)
def _same_shape(call: Call) -> Tensor:
    return _operation(call, call[0].shape)


@rule("Expand Tile")
def _repeat(call: Call) -> Tensor:
    repeat = stated_ops.tile if call.type == "Tile" else stated_ops.expand
    return repeat(call.graph, call[0], call.numbers(1))


@rule("TopK")
def _top(call: Call) -> list[Tensor]:
    shape = with_axis(call[0].shape, call.graph.axis(call[0], call.get("axis", -1)), call.numbers(1, "k")[0])
    return [_operation(call, shape), _operation(call, shape)]


@rule("OneHot")
def _one_hot(call: Call) -> Tensor:
    axis, shape = call.graph.axis(call[0], call.get("axis", -1), 1), call[0].shape
    return _operation(call, (*shape[:axis], int(call.reals(1)[0]), *shape[axis:]))


@rule("GridSample")
def _grid_sample(call: Call) -> Tensor:
    return _operation(call, call[0].shape[:2] + call[1].shape[1:-1])


@rule("RoiAlign")
def _regions(call: Call) -> Tensor:
    sizes = call.get("output_height", 1), call.get("output_width", 1)
    return _operation(call, (call[1].shape[0], call[0].shape[1], *sizes))


@rule("CenterCropPad")
def _crop_or_pad(call: Call) -> Tensor:
    sizes = dict(
        zip(
            [call.graph.axis(call[0], axis) for axis in call.get("axes", range(call[0].rank))],
            call.numbers(1),
            strict=True,
        )
    )
    return _operation(call, [sizes.get(axis, size) for axis, size in enumerate(call[0].shape)])


@rule("AffineGrid")
def _affine_grid(call: Call) -> Tensor:
    batch, _, *sizes = call.numbers(1)
    return _operation(call, (batch, *sizes, len(sizes)))


@rule("STFT")
def _spectrogram(call: Call) -> Tensor:
    (step,), frame = call.numbers(1), (call.numbers(3) or call[2].shape)[0]
    bins = frame // 2 + 1 if call.get("onesided", 1) else frame
    return _operation(call, (call[0].shape[0], (call[0].shape[1] - frame) // step + 1, bins, 2))


@rule("Col2Im")
def _columns_to_image(call: Call) -> Tensor:
    return _operation(call, (call[0].shape[0], call[0].shape[1] // prod(call.numbers(2)), *call.numbers(1)))


@rule("Pad")
def _pad(call: Call) -> Tensor:
    amounts = call.get("paddings") or call.numbers(1, "pads")
    axes = [call.graph.axis(call[0], axis) for axis in call.numbers(3)] or range(call[0].rank)
    pairs = dict(zip(axes, zip(amounts[: len(axes)], amounts[len(axes) :], strict=True), strict=True))
    return spatial_ops.pad(call.graph, call[0], [pairs.get(axis, (0, 0)) for axis in range(call[0].rank)])


@rule("DepthToSpace SpaceToDepth")
def _shuffle(call: Call) -> Tensor:
    kind = PixelShuffle if call.type == "DepthToSpace" else PixelUnshuffle
    return spatial_ops.apply_to_maps(call.graph, kind(factor=call.get("blocksize")), call[0], 2)


@rule("Resize Upsample")
def _resize(call: Call) -> Tensor:
    tensor, mode = call[0], call.get("mode", "nearest")
    axes = [call.graph.axis(tensor, axis) for axis in call.get("axes", range(tensor.rank))]
    given = dict(zip(axes, call.reals(1 if len(call.inputs) <= 2 else 2, "scales")))
    sizes = dict(zip(axes, call.numbers(3)))
    if (policy := call.get("keep_aspect_ratio_policy", "stretch")) != "stretch" and sizes:
        ratio = (min if policy == "not_larger" else max)(size / tensor.shape[axis] for axis, size in sizes.items())
        sizes = {axis: int(tensor.shape[axis] * ratio + 0.5) for axis in sizes}
    scales = [given.get(axis, 1) for axis in range(tensor.rank)]
    if 3 <= tensor.rank <= 5:
        mode = "bicubic" if mode == "cubic" else mode if mode == "nearest" else _LINEAR[tensor.rank - 3]
        if not sizes and scales[:2] == [1, 1]:
            return spatial_ops.resize(call.graph, tensor, scales=scales[2:], single_precision=True, mode=mode)
    # A runtime multiplies in single precision, where 10 × 0.7 is 7.
    shape = [
        sizes.get(axis, int(np.float32(size) * np.float32(scales[axis]))) for axis, size in enumerate(tensor.shape)
    ]
    if min(shape) < 1:
        raise SourceError(
            Code.EMPTY_OUTPUT, f"{call.graph.name_for('resize')} scales {call.graph.describe(tensor)} down to nothing"
        )
    if tuple(shape[:2]) != tensor.shape[:2] or not 3 <= tensor.rank <= 5:
        return stated_ops.operation(call.graph, Function.RESIZE, [tensor], shape)
    return spatial_ops.resize(call.graph, tensor, sizes=shape[2:], mode=mode)
