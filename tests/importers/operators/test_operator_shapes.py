"""Each operator gives NumPy's shape and the same MACs under every builder and axis order, and records its sizes."""

import pytest
from support.operators import OperatorModel, only_error, parameter, trace
from support.size_replay import assert_replay_equals_rebuild

from cnncalc.importers.operators.builder import GraphBuilder
from cnncalc.importers.operators.einsum import einsum
from cnncalc.importers.operators.index_ops import index, slice_axis, split, unstack
from cnncalc.importers.operators.join_ops import concat, stack
from cnncalc.importers.operators.math_ops import elementwise, reduce
from cnncalc.importers.operators.product_ops import attend, matmul
from cnncalc.importers.operators.shape_ops import flatten, move_axes, permute, reshape, squeeze, transpose, unsqueeze
from cnncalc.importers.operators.spatial_ops import pad, resize
from cnncalc.importers.operators.stated_ops import expand, flip, repeat, roll, tile
from cnncalc.importers.operators.tensors import constant_tensor
from cnncalc.importers.operators.traces import TraceBuilder
from cnncalc.importers.operators.weighted_ops import convolve, linear, look_up
from cnncalc.layers.imported.functions import Function

ALL = slice(None)
SAMPLE = (4, 6, 10)  # so the input is 1×4×6×10 in either axis order

# What to do with the input, NumPy's shape for it, and the MACs.
CASES = {
    "reshape": (lambda b, x: reshape(b, x, (1, 8, -1)), (1, 8, 30), 0),
    "reshape with a batch of -1": (lambda b, x: reshape(b, x, (-1, 24, 10)), (1, 24, 10), 0),
    "reshape into the batch": (lambda b, x: reshape(b, x, (-1, 3, 2, 10)), (4, 3, 2, 10), 0),
    "flatten": (lambda b, x: flatten(b, x), (1, 240), 0),
    "flatten the last axes": (lambda b, x: flatten(b, x, 2), (1, 4, 60), 0),
    "flatten the middle": (lambda b, x: flatten(b, x, 1, 2), (1, 24, 10), 0),
    "unsqueeze": (lambda b, x: unsqueeze(b, x, [1, -1]), (1, 1, 4, 6, 10, 1), 0),
    "squeeze": (lambda b, x: squeeze(b, slice_axis(b, x, 2, slice(1)), [2]), (1, 4, 10), 0),
    "permute": (lambda b, x: permute(b, x, (0, 3, 1, 2)), (1, 10, 4, 6), 0),
    "transpose": (lambda b, x: transpose(b, x, 1, -1), (1, 10, 6, 4), 0),
    "move axes": (lambda b, x: move_axes(b, x, [1], [3]), (1, 6, 10, 4), 0),
    "slices": (lambda b, x: index(b, x, [ALL, slice(1, -1), ..., slice(None, None, 3)]), (1, 2, 6, 4), 0),
    "backward slice": (lambda b, x: index(b, x, [..., slice(7, 1, -2)]), (1, 4, 6, 3), 0),
    "integers and new axes": (lambda b, x: index(b, x, [ALL, None, -1, ..., 2]), (1, 1, 6), 0),
    "split": (lambda b, x: split(b, x, -1, 4)[-1], (1, 4, 6, 2), 0),
    "unstack": (lambda b, x: unstack(b, x, 2)[0], (1, 4, 10), 0),
    "concat": (lambda b, x: concat(b, [x, x], -1), (1, 4, 6, 20), 0),
    "concat a token": (lambda b, x: concat(b, [parameter("token", 1, 1, 6, 10), x], 1), (1, 5, 6, 10), 0),
    "stack": (lambda b, x: stack(b, [x, x, x], 2), (1, 4, 3, 6, 10), 0),
    "pad": (lambda b, x: pad(b, x, [(0, 0), (0, 0), (1, 2), (0, 0)]), (1, 4, 9, 10), 0),
    "pad every axis": (lambda b, x: pad(b, x, [(0, 0), (1, 0), (1, 1), (0, -3)]), (1, 5, 8, 7), 0),
    "flip and roll": (lambda b, x: roll(b, flip(b, x, [1]), [2], [-1]), (1, 4, 6, 10), 0),
    "tile": (lambda b, x: tile(b, x, (2, 3)), (1, 4, 12, 30), 0),
    "repeat": (lambda b, x: repeat(b, x, 1, 2), (1, 8, 6, 10), 0),
    "expand": (lambda b, x: expand(b, slice_axis(b, x, 3, slice(1)), (1, 5)), (1, 4, 6, 5), 0),
    "broadcast a mask": (lambda b, x: elementwise(b, Function.ADD, [x, constant_tensor((6, 1))]), (1, 4, 6, 10), 0),
    "broadcast weights": (lambda b, x: elementwise(b, Function.DIVIDE, [parameter("w", 10), x]), (1, 4, 6, 10), 0),
    "add an embedding": (lambda b, x: elementwise(b, Function.ADD, [x, parameter("w", *SAMPLE)]), (1, 4, 6, 10), 0),
    "reduce the last axis": (lambda b, x: reduce(b, Function.SUM, x, [-1], False), (1, 4, 6), 0),
    "reduce the first axes": (lambda b, x: reduce(b, Function.MEAN, x, [1, 2], False), (1, 10), 0),
    "reduce and keep": (lambda b, x: reduce(b, Function.MAX, x, [2, 3], True), (1, 4, 1, 1), 0),
    "linear": (lambda b, x: linear(b, x, parameter("w", 7, 10), None), (1, 4, 6, 7), 4 * 6 * 10 * 7),
    "matmul": (lambda b, x: matmul(b, x, transpose(b, x)), (1, 4, 6, 6), 4 * 6 * 10 * 6),
    "matmul by weights": (lambda b, x: matmul(b, parameter("w", 3, 6), x), (1, 4, 3, 10), 4 * 3 * 6 * 10),
    "matmul by a vector": (lambda b, x: matmul(b, x, constant_tensor((10,))), (1, 4, 6), 4 * 6 * 10),
    "attention": (lambda b, x: attend(b, x, x, x, constant_tensor((6, 6))), (1, 4, 6, 10), 2 * 4 * 6 * 6 * 10),
    "einsum": (lambda b, x: einsum(b, "bhic,bhjc->bij", [x, x]), (1, 6, 6), 4 * 6 * 6 * 10),
    "einsum with dots": (lambda b, x: einsum(b, "...c,cd", [x, constant_tensor((10, 3))]), (1, 4, 6, 3), 240 * 3),
    "einsum of three": (lambda b, x: einsum(b, "bhic,bhjc,bhjd->bhid", [x] * 3), (1, 4, 6, 10), 2 * 4 * 6 * 6 * 10),
    "einsum without a sum": (lambda b, x: einsum(b, "bhic,bhic->bhic", [x, x]), (1, 4, 6, 10), 0),
    "look up": (lambda b, x: look_up(b, parameter("table", 9, 3), x), (1, 4, 6, 10, 3), 0),
}


@pytest.mark.parametrize("channels_last", [False, True], ids=["channels first", "channels last"])
@pytest.mark.parametrize("builder_type", [GraphBuilder, TraceBuilder])
@pytest.mark.parametrize("name", CASES)
def test_shape_macs_and_recorded_sizes(name, builder_type, channels_last):
    forward, shape, macs = CASES[name]
    model = OperatorModel(forward, SAMPLE, builder_type, channels_last)
    network = model.build()
    assert not network.diagnostics
    assert (model.output_shape, network.total().macs) == (shape, macs)
    assert_replay_equals_rebuild(model, must_replay=False)


SIZE_FREE = {
    "convolve": lambda b, x: convolve(b, x, parameter("w", 8, 4, 3, 3), None, 1, False),
    "flatten": lambda b, x: flatten(b, x),
    "reshape to a vector": lambda b, x: reshape(b, x, (x.size(0), -1)),
    "tokens": lambda b, x: transpose(b, flatten(b, x, 2)),
    "slice the channels": lambda b, x: split(b, x, 1, 2)[0],
    "concat": lambda b, x: concat(b, [x, x], 2),
    "numbers": lambda b, x: elementwise(b, Function.CLAMP, [x, 0, 6]),
    "a mask for each channel": lambda b, x: elementwise(b, Function.MULTIPLY, [x, constant_tensor((4, 1, 1))]),
    "a bias": lambda b, x: elementwise(b, Function.ADD, [x, parameter("bias", 4, 1, 1)]),
    "reduce": lambda b, x: reduce(b, Function.SUM, x, [2], True),
    "matmul": lambda b, x: matmul(b, x, transpose(b, x)),
    "pad": lambda b, x: pad(b, x, [(0, 0), (0, 0), (1, 1), (1, 1)]),
    "resize": lambda b, x: resize(b, x, scales=(2.0, 0.5)),
}


@pytest.mark.parametrize("name", SIZE_FREE)
def test_an_operator_reads_no_spatial_size_that_its_layer_does_not_need(name):
    model = OperatorModel(SIZE_FREE[name], SAMPLE)
    assert [axis for _, axis in model.build().size_dependencies if axis > 0] == []
    assert_replay_equals_rebuild(model)


@pytest.mark.parametrize(
    ("read", "axes"),
    [
        (lambda x: x.shape, {0, 1, 2}),
        (lambda x: x.value_count, {0, 1, 2}),
        (lambda x: x.size(1), {1}),
        (lambda x: x.size(-1), {0}),
        (lambda x: (x.rank, x.size(0), x.is_empty), set()),
    ],
)
def test_reading_a_size_records_the_nodes_axis(read, axes):
    def forward(builder, x):
        read(x)
        return x

    network = OperatorModel(forward, SAMPLE, channels_last=True).build()
    assert {axis for _, axis in network.size_dependencies} == axes


def test_a_scale_that_no_float_holds_is_rounded_as_the_framework_does():
    model = OperatorModel(lambda b, x: resize(b, x, scales=[0.29]), (4, 100))
    model.build()
    assert model.output_shape == (1, 4, int(100 * 0.29))
    assert_replay_equals_rebuild(model, must_replay=False)


@pytest.mark.parametrize(
    ("forward", "code", "said"),
    [
        (lambda b, x: reshape(b, x, (1, 7, -1)), "reshape-mismatch", "a multiple of 7"),
        (lambda b, x: reshape(b, x, (7, 7)), "reshape-mismatch", "cannot make 7×7 of the 240 values"),
        (lambda b, x: permute(b, x, (0, 1, 1, 2)), "rank", "does not suit 1×4×6×10 (from x"),
        (lambda b, x: flip(b, x, [4]), "rank", "no axis 4"),
        (lambda b, x: index(b, x, [0] * 5), "rank", "more indices"),
        (lambda b, x: slice_axis(b, x, 1, 4), "out-of-range", "no position 4 along axis 1"),
        (lambda b, x: split(b, x, 1, [1, 2])[0], "out-of-range", "parts of 3"),
        (lambda b, x: concat(b, [x, flatten(b, x)], 1), "join-mismatch", "3 axes against 1"),
        (lambda b, x: elementwise(b, Function.ADD, [x, constant_tensor((9,))]), "join-mismatch", "10 against 9"),
        (lambda b, x: expand(b, x, (5,)), "join-mismatch", "does not expand"),
        (lambda b, x: attend(b, x, x, x, constant_tensor((5, 6))), "join-mismatch", "6 queries"),
        (lambda b, x: linear(b, x, parameter("w", 2, 240), None), "input-mismatch", "expects 240 features"),
        (lambda b, x: einsum(b, "bhic,bhci->b", [x, x]), "join-mismatch", "both 10 and 6"),
        (lambda b, x: einsum(b, "bi->b", [x]), "rank", "names 2 axes"),
        (lambda b, x: einsum(b, "...->z", [x]), "bad-value", "no operand has"),
        (lambda b, x: einsum(b, "b.1", [x]), "bad-value", "does not parse"),
    ],
)
def test_errors(forward, code, said):
    error = only_error(trace(forward, SAMPLE))
    assert error.code == code
    assert said in error.message
