"""Single Keras layers and operations. tests/oracle has Keras itself judge the counts of every type."""

from fractions import Fraction
from math import inf

import pytest
from support.keras_models import IMAGE, SEQUENCE, blueprint_of, errors, layer, one_call, operation, sequential
from support.size_replay import assert_replay_equals_rebuild

from cnncalc.core.request import Request
from cnncalc.layers.imported.functions import ConstantOperand, Function
from cnncalc.layers.imported.rearranging import ChannelsLastFlatten, ChannelsLastReshape
from cnncalc.layers.reshaping import Flatten


@pytest.mark.parametrize(
    ("shape", "saved", "output", "params", "buffers"),
    [
        (IMAGE, layer("Conv2D", filters=6, kernel_size=[3, 2], strides=[2, 2], padding="same"), [6, 5, 4], 25 * 6, 0),
        ((4, 9, 8), layer("Conv2D", filters=6, kernel_size=[3, 3], data_format="channels_first"), [6, 7, 6], 37 * 6, 0),
        (IMAGE, layer("Conv2DTranspose", filters=2, kernel_size=[1, 1], strides=[3, 3]), [2, 27, 24], 5 * 2, 0),
        (IMAGE, layer("DepthwiseConv2D", kernel_size=[3, 3], depth_multiplier=2), [8, 7, 6], 10 * 8, 0),
        (IMAGE, layer("SeparableConv2D", filters=5, kernel_size=[3, 3]), [5, 7, 6], 9 * 4 + 5 * 5, 0),
        (IMAGE, layer("Dense", units=3), [3, 9, 8], 5 * 3, 0),
        (IMAGE, layer("PReLU"), [4, 9, 8], 9 * 8 * 4, 0),
        (IMAGE, layer("BatchNormalization", axis=-1, scale=False), [4, 9, 8], 4, 8),
        (IMAGE, layer("Normalization", axis=[3]), [4, 9, 8], 0, 4 + 4 + 1),
        (IMAGE, layer("LayerScale", "keras.src.applications.convnext", projection_dim=4), [4, 9, 8], 4, 0),
        (IMAGE, layer("Reshape", target_shape=[-1, 2]), [2, 144], 0, 0),
        (IMAGE, layer("Activation", activation="log_softmax_v2"), [4, 9, 8], 0, 0),
        (IMAGE, layer("TimeDistributed", layer=layer("Conv1D", filters=2, kernel_size=[3])), [2, 9, 6], 13 * 2, 0),
        ((7,), layer("Embedding", input_dim=11, output_dim=4), [4, 7], 44, 0),
        (SEQUENCE, layer("LSTM", units=5), [5], 4 * (6 + 5 + 1) * 5, 0),
        (SEQUENCE, layer("GRU", units=5, reset_after=True, return_sequences=True), [5, 7], 3 * (6 + 5 + 2) * 5, 0),
        (SEQUENCE, layer("GRU", units=5, reset_after=False), [5], 3 * (6 + 5 + 1) * 5, 0),
        (SEQUENCE, layer("SimpleRNN", units=5), [5], (6 + 5 + 1) * 5, 0),
    ],
    ids=lambda value: value["class_name"] if isinstance(value, dict) else "",
)
def test_layers_count_as_in_keras(show, shape, saved, output, params, buffers):
    report = show(sequential(shape, saved))
    assert (report["outputs"][0]["shape"], report["totals"]["params"], report["totals"]["buffers"]) == (
        output,
        params,
        buffers,
    )


def test_one_run_names_every_layer_that_cannot_be_counted(show):
    unknown = (layer("Mine", None), layer("Lambda"), layer("Dense", "my_layers", name="namesake"), layer("Hashing"))
    report = show(sequential((4,), layer("Dense", units=3), *unknown))
    reported = errors(report)
    assert [code for code, _ in reported] == ["unsupported"] * 4
    for (_, message), said in zip(reported, ("custom layer 'Mine'", "Lambda", "custom layer 'Dense'", "'Hashing'")):
        assert said in message
    assert [row["params"] for row in report["layers"]] == [15]


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        (layer("Dense", units=3, lora_rank=2), "LoRA"),
        (layer("Dense", units=3, dtype="int8_from_float32"), "quantised"),
        (layer("Dense", units=3, activation="glu"), "'glu'"),
        (layer("Normalization"), "custom layer"),
        (layer("Cumsum", "keras.src.ops.numpy", axis=None), "batch axis"),
        (layer("Where", "keras.src.ops.numpy"), "positions"),
        (layer("Svd", "keras.src.ops.linalg"), "operation 'svd'"),
    ],
)
def test_what_would_change_the_figures_unseen_is_refused(show, saved, said):
    ((code, message),) = errors(show(sequential((4,), saved)))
    assert (code, said in message) == ("unsupported", True)


def last_layer(model):
    network = blueprint_of(model).build(Request())
    assert not network.diagnostics
    return network.nodes[-1].layer


@pytest.mark.parametrize(
    ("saved", "type", "options"),
    [
        (layer("BatchNormalization", epsilon=1.001e-5, momentum=0.9), "batchnorm", {"eps": Fraction("1.001e-5")}),
        (layer("LayerNormalization", epsilon=1e-6), "layernorm", {"eps": Fraction("1e-6")}),
        (layer("LayerNormalization"), "layernorm", {"eps": Fraction("1e-3")}),
        (layer("Rescaling", scale=1 / 255, offset=-1), "identity", {"scale": Fraction(1, 255), "offset": -1}),
        (layer("ELU", alpha=0.5), "elu", {"alpha": Fraction(1, 2)}),
        (layer("LeakyReLU", alpha=0.30000001192092896), "leaky_relu", {"slope": Fraction("0.3")}),
        (layer("ReLU", max_value=6.0, negative_slope=0.0, threshold=0.0), "relu6", {}),
        (layer("ReLU", max_value=6.0, negative_slope=0.5), "relu", {"max_value": 6, "negative_slope": 0.5}),
        (layer("Activation", activation="leaky_relu"), "leaky_relu", {"slope": Fraction("0.2")}),
        (operation("Gelu", approximate=True), "gelu", {"approximate": "tanh"}),
        (layer("SpatialDropout1D", rate=0.25), "dropout", {"rate": 0.25, "variant": "channels"}),
        (layer("LSTM", units=2, activation="relu"), "lstm", {"state_activation": "relu"}),
        (layer("GRU", units=2, go_backwards=True), "gru", {"reverse": True}),
        (operation("Pad", pad_width=[[0, 0], [1, 1], [0, 0]], mode="reflect"), "pad", {"mode": "reflect"}),
        (layer("ELU", alpha="much"), "elu", {"not_understood": (("alpha", "much"),)}),
    ],
    ids=lambda value: value.get("class_name", "") if isinstance(value, dict) else "",
)
def test_a_layer_keeps_the_options_that_define_its_function(saved, type, options):
    built = last_layer(sequential(SEQUENCE, saved))
    assert built.type == type
    assert {name: getattr(built, name) for name in options} == options


@pytest.mark.parametrize(
    ("saved", "arguments", "function", "constants"),
    [
        (operation("Subtract"), (2, "x"), Function.SUBTRACT, [(0, (2,))]),
        (operation("Power"), ("x", 3), Function.POW, [(1, (3,))]),
        (operation("Clip", x_min=None, x_max=1), ("x",), Function.CLAMP, [(1, (-inf,)), (2, (1,))]),
        (operation("Multiply"), ("x", [1, 2, 3, 4]), Function.MULTIPLY, [(1, (1, 2, 3, 4), (4, 1, 1))]),
    ],
)
def test_arithmetic_keeps_its_constants(saved, arguments, function, constants):
    built = last_layer(one_call(IMAGE, saved, *arguments))
    assert (built.function, built.constants) == (function, tuple(ConstantOperand(*fields) for fields in constants))


def test_a_norm_keeps_its_order():
    assert last_layer(sequential(IMAGE, operation("Norm", ord=1, axis=1))).argument("order") == 1


def test_a_reshape_keeps_the_order_of_the_values():
    assert type(last_layer(sequential(IMAGE, layer("Reshape", target_shape=[-1, 2])))) is ChannelsLastReshape
    assert type(last_layer(sequential(IMAGE, layer("Flatten")))) is ChannelsLastFlatten


@pytest.mark.parametrize(
    ("data_format", "flatten"), [("channels_first", ChannelsLastFlatten), ("channels_last", Flatten)]
)
def test_flatten_moves_the_channels_to_the_end_only_if_it_knows_that_they_come_first(data_format, flatten):
    pool = layer("MaxPooling2D", data_format="channels_first")
    assert type(last_layer(sequential(IMAGE, pool, layer("Flatten", data_format=data_format)))) is flatten


def test_an_einsum_of_three_tensors():
    model = one_call(SEQUENCE, operation("Einsum", subscripts="bic,bjc,bjd->bid"), "x", "x", "x")
    assert blueprint_of(model).build(Request()).total().macs == 2 * 7 * 7 * 6


@pytest.mark.parametrize(
    "saved",
    [
        layer("Conv2D", filters=2, kernel_size=[3, 3], strides=[2, 2], padding="same"),
        layer("DepthwiseConv2D", kernel_size=[3, 3]),
        layer("Reshape", target_shape=[-1, 8]),
        layer("Flatten"),
        layer("Permute", dims=[2, 1, 3]),
        layer("GroupNormalization", groups=-1),
        layer("UpSampling2D"),
        operation("Mean", axis=[1]),
        operation("GetItem", key=[{"class_name": "__ellipsis__"}, {"start": 1}]),
    ],
    ids=lambda saved: saved["class_name"],
)
def test_a_layer_that_reads_no_spatial_size_is_replayed(saved):
    blueprint = blueprint_of(sequential(IMAGE, saved))
    assert [axis for _, axis in blueprint.build(Request()).size_dependencies if axis > 0] == []
    assert_replay_equals_rebuild(blueprint)


@pytest.mark.parametrize(
    "saved",
    [
        layer("PReLU", shared_axes=[1]),
        layer("CenterCrop", height=8, width=8),
        layer("LayerNormalization", axis=[2, 3]),
        layer("Embedding", input_dim=5, output_dim=2),
        layer("TimeDistributed", layer=layer("Conv1D", filters=2, kernel_size=[3])),
        operation("Reshape", newshape=[-1, 8, 4]),
        operation("Squeeze", axis=None),
        operation("Split", axis=2, indices_or_sections=2),
        operation("Max", axis=[-1]),
    ],
    ids=lambda saved: saved["class_name"],
)
def test_a_layer_that_reads_a_size_is_rebuilt_when_that_changes(saved):
    assert_replay_equals_rebuild(blueprint_of(sequential(IMAGE, saved)), must_replay=False)
