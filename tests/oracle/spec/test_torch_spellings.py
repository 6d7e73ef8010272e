"""A step that is spelt as a class of torch.nn gives that class's result, or an error where the class refuses."""

import json

import pytest
import torch
from support import report_of
from support.random_specs import Dice
from support.torch_exports import weights_of


def window(dice, rank):
    def each(choices):
        value = dice.per_axis(rank, choices)
        return tuple(value) if isinstance(value, list) else value

    return {"kernel_size": each([1, 2, 3, 5]), **dice.some(0.6, stride=each([1, 2, 3]), padding=each([0, 1, 2]))}, each


def classes(dice, shape):
    """Names, and the arguments of each."""
    channels, rank = shape[0], len(shape) - 1
    sliding, each = window(dice, rank)
    dilation, ceil = dice.some(dilation=each([1, 2])), dice.some(ceil_mode=True)
    conv = {"in_channels": channels, "out_channels": 4, **sliding, **dilation, **dice.some(groups=2, bias=False)}
    norm = {"num_features": channels, **dice.some(0.6, affine=dice.chance(0.5), track_running_stats=dice.chance(0.5))}
    ends = dice.choice([1, tuple(dice.randint(0, 2) for _ in range(2 * rank))])
    yield f"Conv{rank}d", conv
    yield f"Conv{rank}d", conv | {"stride": 1, "padding": dice.choice(["same", "valid"])}
    yield f"ConvTranspose{rank}d", conv | dice.some(output_padding=each([0, 1]))
    yield f"MaxPool{rank}d", sliding | dilation | ceil
    yield f"AvgPool{rank}d", sliding | ceil | dice.some(count_include_pad=False)
    yield f"AdaptiveAvgPool{rank}d", {"output_size": each([1, 3, 20])}
    yield f"AdaptiveMaxPool{rank}d", {"output_size": each([1, 3, 20])}
    yield f"BatchNorm{rank}d", norm | dice.some(eps=0.001, momentum=0.5)
    yield f"InstanceNorm{rank}d", norm
    yield f"Dropout{rank}d", {"p": 0.1}
    for kind in ("Zero", "Reflection", "Replication", "Circular"):
        yield f"{kind}Pad{rank}d", {"padding": ends}
    yield f"ConstantPad{rank}d", {"padding": ends, "value": 1}
    yield "GroupNorm", {"num_groups": 2, "num_channels": channels, **dice.some(affine=False)}
    layer_norm = dice.some(elementwise_affine=False, bias=False)
    yield "LayerNorm", {"normalized_shape": shape[dice.randrange(len(shape)) :], **layer_norm}
    yield "LocalResponseNorm", {"size": 3}
    yield "PReLU", dice.some(0.6, num_parameters=channels)
    yield "Flatten", dice.some(start_dim=2)
    yield "Upsample", dice.choice([{"scale_factor": each([2, 1.5, 0.5])}, {"size": each([3, 20])}])
    yield "ChannelShuffle", {"groups": 2}
    if rank == 2:
        yield "UpsamplingBilinear2d", {"scale_factor": 2}
        yield "UpsamplingNearest2d", {"size": each([3, 20])}
        yield "PixelShuffle", {"upscale_factor": 2}
        yield "PixelUnshuffle", {"downscale_factor": 2}


def ours(name, options, shape, layout="channels_first"):
    report = report_of(json.dumps({"layout": layout, "input": shape, "layers": [{name: options}]}))
    return report.totals and (report.outputs[0].shape, report.totals.params, report.totals.buffers)


def theirs(name, options, shape, run=lambda module, x: module(x)):
    try:
        module = getattr(torch.nn, name)(**options).eval()
        output = run(module, torch.zeros(2, *shape))
    except (RuntimeError, ValueError):
        return None
    params, _, buffers = weights_of(module)
    return (tuple(output.shape[1:]), params, buffers) if output.numel() else None


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(90))
def test_random_arguments(seed):
    dice = Dice(seed)
    shape = (dice.choice([2, 4, 6]), *(dice.randint(5, 9) for _ in range(1 + seed % 3)))
    for name, options in classes(dice, shape):
        assert ours(name, options, shape) == theirs(name, options, shape), (name, options, shape)


@pytest.mark.parametrize(
    "name",
    "ReLU ReLU6 LeakyReLU ELU SELU CELU GELU SiLU Mish Hardswish Hardsigmoid Hardtanh Softplus Softsign LogSigmoid "
    "Tanh Sigmoid Dropout AlphaDropout Identity".split(),
)
def test_a_class_without_arguments(name):
    assert ours(name, {}, (4, 5, 6)) == theirs(name, {}, (4, 5, 6)) == ((4, 5, 6), 0, 0)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize(
    ("name", "options", "run"),
    [
        ("Linear", {"in_features": 8, "out_features": 3}, lambda module, x: module(x)),
        ("MultiheadAttention", {"embed_dim": 8, "num_heads": 2}, lambda module, x: module(x, x, x)[0]),
        *(
            (name, {"input_size": 8, "hidden_size": 3, "batch_first": True, **more}, lambda module, x: module(x)[0])
            for name in ("LSTM", "GRU")
            for more in ({}, {"num_layers": 3, "bidirectional": True})
        ),
    ],
)
def test_a_class_that_takes_its_features_last(name, options, run, bias):
    (length, features), params, buffers = theirs(name, options | {"bias": bias}, (5, 8), run)
    assert ours(name, options | {"bias": bias}, (5, 8), "LC") == ((features, length), params, buffers)
