"""The networks. No figure here comes from cnncalc, and no input is square, so that swapped axes show."""

from fractions import Fraction

from .description import INPUT, BrokenCase, SmallNetwork, StatedLayer, conv

BATCH_NORM = {"eps": 0.01, "momentum": 0.25}  # the defaults of no framework
CHANNELS_LAST_KERAS = ("keras", "real keras")  # where a reshape of the same sizes would be another function
ONNX_EXPORTS = ("onnx", "onnx dynamo")

# fmt: off
CLASSIFIER = SmallNetwork("classifier", (3, 14, 18), [
    StatedLayer("conv1", "conv", conv(4, 3), (4, 12, 16), params=(27 + 1) * 4, macs=27 * 4 * 12 * 16, field=3),
    StatedLayer("relu", "relu", {}, (4, 12, 16), field=3),
    StatedLayer("pool", "maxpool", {"kernel": 2, "stride": 2}, (4, 6, 8), field=4, stride=2),
    StatedLayer("conv2", "conv", conv(6, 2, stride=2), (6, 3, 4), params=(16 + 1) * 6, macs=16 * 6 * 3 * 4, field=6, stride=4),
    StatedLayer("leaky", "leaky_relu", {"slope": 0.1}, (6, 3, 4), field=6, stride=4),
    StatedLayer("dense", "dense", {"units": 5}, (5,), params=(72 + 1) * 5, macs=72 * 5),
    StatedLayer("softmax", "softmax", {}, (5,)),
], peak_values=3 * 14 * 18 + 4 * 12 * 16, not_in=("ultralytics",))

RESIDUAL = SmallNetwork("residual", (8, 6, 10), [
    StatedLayer("conv1", "conv", conv(4, 3, padding=1, bias=False), (4, 6, 10), params=72 * 4, macs=72 * 4 * 60, field=3),
    StatedLayer("norm1", "batchnorm", BATCH_NORM, (4, 6, 10), params=2 * 4, buffers=2 * 4, field=3),
    StatedLayer("relu1", "relu", {}, (4, 6, 10), field=3),
    StatedLayer("conv2", "conv", conv(8, 3, padding=1, bias=False), (8, 6, 10), params=36 * 8, macs=36 * 8 * 60, field=5),
    StatedLayer("norm2", "batchnorm", BATCH_NORM, (8, 6, 10), params=2 * 8, buffers=2 * 8, field=5),
    StatedLayer("relu2", "relu", {}, (8, 6, 10), field=5),
    StatedLayer("sum", "add", {}, (8, 6, 10), reads=("relu2", INPUT), field=5),
], peak_values=(8 + 4 + 8) * 60, ultralytics_rows=["[-1, 1, Bottleneck, [8]]"])

GROUPED = SmallNetwork("depthwise and grouped", (4, 9, 11), [
    StatedLayer("depthwise", "conv", conv(8, 3, stride=2, groups=4), (8, 4, 5), params=(9 + 1) * 8, macs=9 * 8 * 20, field=3, stride=2),
    StatedLayer("grouped", "conv", conv(6, 3, padding=1, groups=2), (6, 4, 5), params=(36 + 1) * 6, macs=36 * 6 * 20, field=7, stride=2),
], peak_values=4 * 9 * 11 + 8 * 20)

BRANCHES = SmallNetwork("branches", (3, 6, 10), [
    StatedLayer("point", "conv", conv(2, 1), (2, 6, 10), params=(3 + 1) * 2, macs=3 * 2 * 60, field=1),
    StatedLayer("wide", "conv", conv(4, 3, padding=1), (4, 6, 10), reads=(INPUT,), params=(27 + 1) * 4, macs=27 * 4 * 60, field=3),
    StatedLayer("dilated", "conv", conv(5, 3, padding=2, dilation=2), (5, 6, 10), reads=(INPUT,), params=(27 + 1) * 5, macs=27 * 5 * 60, field=5),
    StatedLayer("joined", "concat", {}, (11, 6, 10), reads=("point", "wide", "dilated"), field=5),
], peak_values=2 * 11 * 60)

SKIP = SmallNetwork("upsampling with a skip", (3, 8, 12), [
    StatedLayer("skip", "conv", conv(4, 3, padding=1), (4, 8, 12), params=(27 + 1) * 4, macs=27 * 4 * 96, field=3),
    StatedLayer("pool", "maxpool", {"kernel": 2, "stride": 2}, (4, 4, 6), field=4, stride=2),
    StatedLayer("deep", "conv", conv(6, 3, padding=1), (6, 4, 6), params=(36 + 1) * 6, macs=36 * 6 * 24, field=8, stride=2),
    StatedLayer("up", "upsample", {"scale": 2}, (6, 8, 12), field=8),
    StatedLayer("joined", "concat", {}, (10, 8, 12), reads=("up", "skip"), field=8),
], peak_values=2 * 10 * 96, not_in=("caffe",))

TRANSPOSED = SmallNetwork("transposed convolution", (4, 3, 5), [
    StatedLayer("up", "conv_transpose", {"filters": 8, "kernel": 2, "stride": 2}, (8, 6, 10), params=(16 + 1) * 8, macs=16 * 8 * 15, field=1, stride=Fraction(1, 2)),
], peak_values=4 * 15 + 8 * 60)

SQUEEZE_AND_EXCITE = SmallNetwork("squeeze-and-excite", (3, 6, 10), [
    StatedLayer("maps", "conv", conv(8, 3, padding=1), (8, 6, 10), params=(27 + 1) * 8, macs=27 * 8 * 60, field=3),
    StatedLayer("mean", "global_avgpool", {"keepdims": True}, (8, 1, 1)),
    StatedLayer("squeeze", "conv", conv(2, 1), (2, 1, 1), params=(8 + 1) * 2, macs=8 * 2),
    StatedLayer("relu", "relu", {}, (2, 1, 1)),
    StatedLayer("excite", "conv", conv(8, 1), (8, 1, 1), params=(2 + 1) * 8, macs=2 * 8),
    StatedLayer("gate", "sigmoid", {}, (8, 1, 1)),
    StatedLayer("scaled", "multiply", {}, (8, 6, 10), reads=("maps", "gate"), field=3),
], peak_values=(3 + 8) * 60, not_in=("ultralytics",))

SHARED = SmallNetwork("shared weights", (4, 7, 9), [
    StatedLayer("first", "conv", conv(4, 3), (4, 5, 7), params=(36 + 1) * 4, macs=36 * 4 * 35, field=3),
    StatedLayer("relu", "relu", {}, (4, 5, 7), field=3),
    StatedLayer("again", "conv", conv(4, 3), (4, 3, 5), shares="first", macs=36 * 4 * 15, field=5),
], peak_values=4 * 63 + 4 * 35, not_in=("ultralytics",))

FROZEN = SmallNetwork("frozen weights", (3, 7, 9), [
    StatedLayer("body", "conv", conv(4, 3), (4, 5, 7), frozen=True, params=(27 + 1) * 4, macs=27 * 4 * 35, field=3),
    StatedLayer("relu", "relu", {}, (4, 5, 7), field=3),
    StatedLayer("head", "conv", conv(2, 1), (2, 5, 7), params=(4 + 1) * 2, macs=4 * 2 * 35, field=3),
], peak_values=3 * 63 + 4 * 35, not_in=("darknet", "ultralytics", *ONNX_EXPORTS))

REARRANGED = SmallNetwork("reshape, transpose and slice", (3, 4, 5), [
    StatedLayer("maps", "conv", conv(6, 1), (6, 4, 5), params=(3 + 1) * 6, macs=3 * 6 * 20, field=1),
    StatedLayer("reshaped", "reshape", {"shape": (2, 12, 5)}, (2, 12, 5), field=1),
    StatedLayer("transposed", "permute", {"order": (1, 2, 0)}, (12, 5, 2), field=1),
    StatedLayer("part", "slice", {"start": 4, "stop": 12}, (8, 5, 2), field=1),
    StatedLayer("head", "conv", conv(3, 1), (3, 5, 2), params=(8 + 1) * 3, macs=8 * 3 * 10),  # it mixes all rows
], peak_values=2 * 120, not_in=("darknet", "ultralytics", *CHANNELS_LAST_KERAS))

# It is multiplied from left to right: 2×20 by 20×4, and then 2×4 by 4×20.
EINSUM = SmallNetwork("einsum of three tensors", (3, 4, 5), [
    StatedLayer("query", "conv", conv(2, 1), (2, 4, 5), params=(3 + 1) * 2, macs=3 * 2 * 20, field=1),
    StatedLayer("key", "conv", conv(4, 1), (4, 4, 5), reads=(INPUT,), params=(3 + 1) * 4, macs=3 * 4 * 20, field=1),
    StatedLayer("value", "conv", conv(4, 1), (4, 4, 5), reads=(INPUT,), params=(3 + 1) * 4, macs=3 * 4 * 20, field=1),
    StatedLayer("product", "operation", {"equation": "bihw,bjhw,bjyx->biyx"}, (2, 4, 5), reads=("query", "key", "value"), macs=2 * 20 * 4 + 2 * 4 * 20),
], peak_values=(3 + 2 + 4 + 4) * 20, not_in=("spec", "darknet", "caffe", "ultralytics", "pytorch", *CHANNELS_LAST_KERAS))  # PyTorch runs it as two products

# These two are broken at any size, so their layers have no figures. No framework would build or export them.
UNEVEN_GROUPS = SmallNetwork("uneven groups", (4, 6, 10), [
    StatedLayer("grouped", "conv", conv(6, 1, groups=3), (6, 6, 10)),
], not_in=("pytorch", "real keras", "real keras channels first", *ONNX_EXPORTS))

UNEQUAL_SUM = SmallNetwork("sum of unequal channels", (4, 6, 10), [
    StatedLayer("conv", "conv", conv(6, 1), (6, 6, 10)),
    StatedLayer("sum", "add", {}, (6, 6, 10), reads=("conv", INPUT)),
], not_in=("darknet", "ultralytics", "real keras", "real keras channels first", *ONNX_EXPORTS))  # Darknet adds the common channels
# fmt: on

NETWORKS = [
    CLASSIFIER,
    RESIDUAL,
    GROUPED,
    BRANCHES,
    SKIP,
    TRANSPOSED,
    SQUEEZE_AND_EXCITE,
    SHARED,
    FROZEN,
    REARRANGED,
    EINSUM,
]
FULLY_CONVOLUTIONAL = [RESIDUAL, GROUPED, BRANCHES, SKIP, TRANSPOSED, SQUEEZE_AND_EXCITE, SHARED, FROZEN]
BROKEN_CASES = [
    BrokenCase("a kernel larger than its input", SHARED, (4, 4, 3), "kernel-too-large"),
    BrokenCase("a skip of another size", SKIP, (3, 9, 12), "join-mismatch"),
    BrokenCase("a reshape of too many values", REARRANGED, (3, 7, 11), "reshape-mismatch"),
    BrokenCase("groups that do not divide", UNEVEN_GROUPS, (4, 6, 10), "not-divisible"),
    BrokenCase("a sum of unequal channels", UNEQUAL_SUM, (4, 6, 10), "join-mismatch"),
]
