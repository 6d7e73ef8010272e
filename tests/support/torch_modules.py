"""Small PyTorch modules in a line, and what PyTorch itself counts for them."""

from unittest.mock import patch

import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from cnncalc import analyze

IMAGE = (3, 8, 8)
TOKENS = (5, 8)


class Lambda(nn.Module):
    """Its forward is `function(self, *inputs)`. Plain tensors among its members become buffers."""

    def __init__(self, function, **members):
        super().__init__()
        self.function = function
        for name, member in members.items():
            if type(member) is torch.Tensor:
                self.register_buffer(name, member)
            else:
                setattr(self, name, member)

    def forward(self, *inputs):
        return self.function(self, *inputs)


def weights(*shape):
    return nn.Parameter(torch.randn(shape))


def conv(channels=3, filters=4, kernel=3, **options):
    return nn.Conv2d(channels, filters, kernel, **options)


def counted_by_pytorch(module, *shapes):
    """Parameters and MACs. The counter is blind to the CPU's fused attention and recurrent layers, so they are off."""
    with (
        patch.object(torch.backends.mha, "get_fastpath_enabled", bool),
        torch.backends.mkldnn.flags(enabled=False),
        sdpa_kernel(SDPBackend.MATH),
        FlopCounterMode(display=False) as counter,
    ):
        module.eval()(*[torch.rand(1, *shape) for shape in shapes])
    return sum(parameter.numel() for parameter in module.parameters()), counter.get_total_flops() // 2


def read_module(module, *shapes):
    """Analyses a module on inputs of exactly these shapes."""
    return analyze(module, list(shapes), layout="channels_first")


def rows_by_name(report):
    return {row.name: row for row in report.layers}
