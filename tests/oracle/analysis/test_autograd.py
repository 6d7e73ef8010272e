"""Training memory and backward MACs, against what autograd really keeps and does."""

import json

import pytest
import torch
from support import report_of
from support.torch_exports import as_tuple, inputs_of, model_of
from torch.utils.flop_counter import FlopCounterMode

from cnncalc import analyze


def saved_bytes(model, inputs):
    """Each storage once, and weights apart."""
    weights = {each.untyped_storage()._cdata for each in (*model.parameters(), *model.buffers())}
    saved = {}

    def pack(tensor):
        saved[tensor.untyped_storage()._cdata] = tensor.untyped_storage()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(pack, lambda tensor: tensor):
        model.train()(*inputs)
    return sum(storage.nbytes() for key, storage in saved.items() if key not in weights)


@pytest.fixture
def in_place(monkeypatch):
    """Activations overwrite their input, as in torchvision's models."""
    for name in ("relu", "relu6", "silu", "hardswish", "leaky_relu"):
        function = getattr(torch.nn.functional, name)

        def overwriting(x, *slope, inplace=False, function=function, name=name):
            return function(x, *slope[: name == "leaky_relu"], inplace=True)

        monkeypatch.setattr(torch.nn.functional, name, overwriting)


@pytest.mark.parametrize(
    "name", ["resnet50", "mobilenet_v2", "vgg16", "unet", "alexnet", "googlenet", "efficientnet_b0", "densenet121"]
)
def test_saved_activations(name, in_place):
    report = analyze(name, batch=2)
    measured = saved_bytes(model_of(report.network), inputs_of(report.network))
    assert report.memory.training.saved_activations == pytest.approx(measured, rel=0.02)


@pytest.mark.parametrize("name", ["resnet50", "mobilenet_v2", "vgg16"])
def test_saved_activations_of_torchvisions_own_model(name):
    model = pytest.importorskip("torchvision").models.get_model(name)
    measured = saved_bytes(model, [torch.randn(2, 3, 224, 224)])
    for report in (analyze(name, batch=2), analyze(model, "3x224x224", batch=2)):
        assert report.memory.training.saved_activations == pytest.approx(measured, rel=0.02)


def after_a_layer_that_learns(step, input=(8, 12, 12)):
    first = {"conv": {"name": "first", "filters": 8, "kernel": 1}}
    return report_of(json.dumps({"layout": "channels_first", "input": input, "layers": [first, step]}))


SEQUENCE = (8, 144)
STEPS = [
    *"relu relu6 tanh sigmoid elu selu celu exp gelu silu mish hardswish hardsigmoid hardtanh softplus abs".split(),
    *"softsign log_sigmoid leaky_relu softmax log_softmax prelu dropout identity scale flatten lrn".split(),
    *"batchnorm layernorm instancenorm global_avgpool global_maxpool position_embedding".split(),
    *({type: 2} for type in "maxpool avgpool subsample groupnorm upsample pixel_shuffle pixel_unshuffle pad".split()),
    *({type: 5} for type in "dense adaptive_avgpool adaptive_maxpool crop".split()),
    *({type: "first"} for type in "add subtract multiply concat matmul".split()),
    *({type: {"filters": 4, "kernel": 3}} for type in ("conv", "conv_transpose", "separable_conv")),
    {"conv": {"filters": 4, "kernel": 3, "frozen": True}},
    {"dense": {"units": 4, "frozen": True}},
    {"linear": {"units": 4, "axis": "width"}},
    {"scale": {"frozen": True}},
    {"batchnorm": {"frozen": True}},
    *({type: "input"} for type in ("multiply", "matmul")),
]


@pytest.mark.parametrize(
    ("step", "input"), [*((step, (8, 12, 12)) for step in STEPS), ({"attention": 2}, SEQUENCE)], ids=str
)
def test_what_each_layer_keeps(step, input, in_place):
    report = after_a_layer_that_learns(step, input)
    measured = saved_bytes(model_of(report.network, "cpu"), inputs_of(report.network, "cpu"))
    assert 2 * report.memory.training.saved_activations == pytest.approx(measured, rel=0.05)


def backward_macs(network):
    outputs = as_tuple(model_of(network)(*inputs_of(network)))
    with FlopCounterMode(display=False) as counter:
        sum(each.sum() for each in outputs).backward()
    return counter.get_total_flops() // 2


# flop_counter overcounts the backward pass of a grouped convolution, so none of these has one.
@pytest.mark.parametrize("name", ["resnet50", "vgg16", "unet", "googlenet", "vit_b_16", "lenet5", "deepid"])
def test_backward_macs(name):
    report = analyze(name, batch=2)
    assert report.memory.training.backward_macs == backward_macs(report.network)


@pytest.mark.parametrize("frozen", [(0,), (1,), (2,), (0, 1), (0, 2), (1, 2)])
@pytest.mark.parametrize("middle", [{"conv": {"filters": 8, "kernel": 3}}, {"attention": {"heads": 2}}], ids=str)
def test_backward_macs_with_frozen_layers(frozen, middle):
    steps = [{"conv": {"filters": 8, "kernel": 3}}, middle, {"dense": {"units": 3}}]
    steps = [
        {type: each | {"frozen": index in frozen}} for index, step in enumerate(steps) for type, each in step.items()
    ]
    report = report_of(json.dumps({"layout": "CL", "input": [4, 20], "layers": steps}))
    assert 2 * report.memory.training.backward_macs == backward_macs(report.network)
