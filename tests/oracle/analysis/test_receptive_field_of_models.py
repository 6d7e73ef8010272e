"""The receptive field against gradients, on the first stages of torchvision's and timm's models."""

import pytest
import torch
from torch import nn
from torch.overrides import TorchFunctionMode

import cnncalc

torchvision = pytest.importorskip("torchvision")
timm = pytest.importorskip("timm")

# The input's size, how many of the model's `features` to keep, and whether a global layer feeds the last.
TORCHVISION_MODELS = {
    "alexnet": (256, 13, False),
    "vgg11": (128, 11, False),
    "squeezenet1_1": (192, 9, False),
    "densenet121": (160, 6, False),
    "mobilenet_v2": (192, 8, False),
    "mobilenet_v3_small": (192, 5, True),
    "efficientnet_b0": (128, 4, True),
    "convnext_tiny": (320, 4, False),
    "swin_t": (448, 4, False),
    "swin_v2_t": (256, 2, False),
}
# The input's size, the stage whose output is measured, and whether a global layer feeds it.
TIMM_MODELS = {
    "resnet18": (160, 2, False),
    "resnetblur18": (192, 2, False),
    "res2net50_26w_4s": (128, 1, False),
    "seresnet18": (160, 2, True),
    "resnest14d": (128, 2, True),
    "skresnet18": (160, 2, True),
    "ecaresnet26t": (128, 2, True),
    "regnety_002": (128, 2, True),
    "ghostnet_050": (160, 2, True),
    "mixnet_s": (128, 1, False),
    "cspdarknet53": (96, 2, False),
    "dla34": (256, 3, False),
    "convnext_atto": (256, 1, False),
    "convnextv2_atto": (256, 1, True),
    "inception_next_atto": (192, 0, False),
    "mambaout_femto": (160, 0, False),
    "focalnet_tiny_srf": (192, 0, True),
    "fasternet_t0": (128, 1, False),
    "poolformer_s12": (128, 1, True),
    "repvit_m0_9": (128, 1, True),
    "swin_tiny_patch4_window7_224": (224, 0, False),
    "hiera_tiny_224": (224, 1, False),
}
# Their global attention has no branch to cut, so the gradient can only confirm the mark.
TIMM_MODELS_WITH_ATTENTION = ["vit_tiny_patch16_224", "pvt_v2_b0", "mobilevit_xxs", "mixer_s32_224", "levit_128s"]
UNITS_MEASURED = 8  # along the diagonal, since the field depends on a unit's place in its window


class WithoutGlobalPaths(TorchFunctionMode):
    """Stops the gradient at statistics of whole feature maps."""

    def __torch_function__(self, function, types, arguments=(), options=None):
        if function is nn.functional.group_norm:
            return arguments[0]
        result = function(*arguments, **(options or {}))
        if function.__name__ in ("mean", "adaptive_avg_pool2d", "norm", "linalg_vector_norm"):
            batch, *sizes = arguments[0].shape
            if result.numel() <= batch * max(sizes[0], sizes[-1]):
                return result.detach()
        return result


class LastStage(nn.Module):
    def __init__(self, name, stage):
        super().__init__()
        self.stages = timm.create_model(name, features_only=True, out_indices=[stage])

    def forward(self, image):
        return self.stages(image)[0]


def with_random_weights(model):
    """Replaces zeros and tiny layer scales, which would hide a branch from the gradient."""
    torch.manual_seed(0)
    for weights in model.parameters():
        if weights.abs().max() < 1e-3:
            nn.init.uniform_(weights, 0.05, 0.1)
    return model.eval().requires_grad_(False)


def span(is_reached):
    positions = is_reached.nonzero()
    return int(positions.max() - positions.min()) + 1


def measured_field(model, size):
    image = torch.randn(1, 3, size, size, requires_grad=True)
    with WithoutGlobalPaths():
        output = model(image)[0]
    if output.shape[1] != output.shape[2]:
        output = output.permute(2, 0, 1)  # it has its channels last
    heights = []
    widths = []
    first_unit = (output.shape[1] - UNITS_MEASURED) // 2
    for unit in range(first_unit, first_unit + UNITS_MEASURED):
        channels = output[:, unit, unit]
        (gradient,) = torch.autograd.grad(channels, image, torch.randn_like(channels), retain_graph=True)
        is_reached = gradient[0].ne(0).any(0)
        heights.append(span(is_reached.any(1)))
        widths.append(span(is_reached.any(0)))
    return max(heights), max(widths)


def output_layer(model, size):
    report = cnncalc.analyze(model, input=(3, size, size))
    name = report.to_dict()["outputs"][0]["layer"]
    return next(layer for layer in report.layers if layer.name == name)


def check(model, size, has_global_path):
    model = with_random_weights(model)
    layer = output_layer(model, size)
    assert (layer.receptive_field, layer.global_context) == (measured_field(model, size), has_global_path)


@pytest.mark.parametrize("name", TORCHVISION_MODELS)
def test_torchvision(name):
    size, length, has_global_path = TORCHVISION_MODELS[name]
    check(torchvision.models.get_model(name).features[:length], size, has_global_path)


@pytest.mark.parametrize("name", TIMM_MODELS)
def test_timm(name):
    size, stage, has_global_path = TIMM_MODELS[name]
    check(LastStage(name, stage), size, has_global_path)


@pytest.mark.parametrize("name", TIMM_MODELS_WITH_ATTENTION)
def test_global_attention_is_marked(name):
    report = cnncalc.analyze(timm.create_model(name).eval(), input=(3, 224, 224))
    measured_layers = [layer for layer in report.layers if layer.receptive_field]
    assert not measured_layers[0].global_context
    assert measured_layers[-1].global_context
