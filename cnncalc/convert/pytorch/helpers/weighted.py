"""Modules with weights that generated code may need."""

import torch
import torch.nn.functional as F
from torch import nn

from .functions import each_axis, windows


class Scale(nn.Module):
    """Multiplies each channel by a weight of its own, and by a fixed factor."""

    def __init__(self, channels, bias=False, factor=1):
        super().__init__()
        self.factor = factor
        self.weight = nn.Parameter(torch.ones(channels) / factor)
        self.bias = nn.Parameter(torch.zeros(channels)) if bias else None

    def forward(self, x):
        shape = (-1,) + (1,) * (x.dim() - 2)
        x = x * self.weight.view(shape)
        if self.factor != 1:
            x = x * self.factor
        return x if self.bias is None else x + self.bias.view(shape)


class Shift(nn.Module):
    """Adds a bias to each channel."""

    def __init__(self, channels):
        super().__init__()
        self.bias = nn.Parameter(torch.zeros(channels))

    def forward(self, x):
        return x + self.bias.view((-1,) + (1,) * (x.dim() - 2))


class ShapedPReLU(nn.PReLU):
    """A PReLU whose slopes lie along other axes than the channels."""

    def __init__(self, shape):
        super().__init__(torch.Size(shape).numel())
        self.shape = shape

    def forward(self, x):
        return F.relu(x) - self.weight.view(self.shape) * F.relu(-x)


class LocallyConnected(nn.Module):
    """A convolution with its own kernels for each region in a grid of its outputs."""

    def __init__(
        self,
        in_channels,
        out_channels,
        kernel_size,
        grid,
        region=1,
        stride=1,
        dilation=1,
        groups=1,
        bias=True,
    ):
        super().__init__()
        self.window = kernel_size, stride, dilation
        self.region = each_axis(region, len(grid))
        self.groups = groups
        taps = torch.Size(each_axis(kernel_size, len(grid))).numel()
        fan_in = in_channels // groups * taps
        self.weight = nn.Parameter(torch.empty(*grid, out_channels, fan_in))
        self.bias = nn.Parameter(torch.zeros(*grid, out_channels)) if bias else None
        nn.init.uniform_(self.weight, -(fan_in**-0.5), fan_in**-0.5)

    def at_each_position(self, weights, sizes):
        for axis, (region, size) in enumerate(zip(self.region, sizes, strict=True)):
            if region > 1:
                weights = weights.repeat_interleave(region, axis).narrow(axis, 0, size)
        return weights

    def forward(self, x):
        last = x.dim() - 1
        patches = windows(x, *self.window).movedim(1, last).flatten(last)
        sizes = patches.shape[1:-1]
        kernels = self.at_each_position(self.weight, sizes)
        kernels = kernels.unflatten(-2, (self.groups, -1))
        x = (kernels @ patches.unflatten(-1, (self.groups, -1, 1))).flatten(last)
        if self.bias is not None:
            x = x + self.at_each_position(self.bias, sizes)
        return x.movedim(last, 1)


class ConnectionTable(nn.Module):
    """A convolution in which each filter reads only the channels of its row."""

    def __init__(self, layer, table, **options):
        super().__init__()
        self.table = [list(row) for row in table]
        self.filters = nn.ModuleList(layer(len(row), 1, **options) for row in table)

    def forward(self, x):
        rows = zip(self.filters, self.table, strict=True)
        return torch.cat([layer(x[:, row]) for layer, row in rows], 1)


class RadialBasis(nn.Module):
    """The squared distance from each of some fixed centres."""

    def __init__(self, in_features, out_features):
        super().__init__()
        self.register_buffer("centres", torch.randn(out_features, in_features).sign())

    def forward(self, x):
        lengths = x.square().sum(1, keepdim=True) + self.centres.square().sum(1)
        return lengths - 2 * F.linear(x, self.centres)


class ClassToken(nn.Module):
    """Puts one learnt position before a sequence."""

    def __init__(self, channels):
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(channels))

    def forward(self, x):
        return torch.cat([self.weight[:, None].expand(x.size(0), -1, 1), x], 2)


class PositionEmbedding(nn.Module):
    """Adds a learnt weight to each value."""

    def __init__(self, shape):
        super().__init__()
        self.weight = nn.Parameter(0.02 * torch.randn(shape))

    def forward(self, x):
        return x + self.weight


class UnusedWeights(nn.Identity):
    """Stands for weights that the model holds but does not use in this pass."""

    def __init__(self, count, buffers=0):
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(count))
        self.register_buffer("running_mean", torch.zeros(buffers) if buffers else None)


class Learnt(nn.Module):
    """Weights that are used as a tensor."""

    def __init__(self, shape):
        super().__init__()
        self.weight = nn.Parameter(0.02 * torch.randn(shape))

    def forward(self):
        return self.weight


class FixedValues(nn.Module):
    """A constant tensor."""

    def __init__(self, values, shape):
        super().__init__()
        values = torch.tensor(values, dtype=torch.get_default_dtype())
        self.register_buffer("values", values.view(shape), persistent=False)

    def forward(self):
        return self.values


class Standardise(nn.Module):
    """Standardises by a mean and variance that are to be taken from the data."""

    def __init__(self, shape):
        super().__init__()
        self.register_buffer("mean", torch.zeros(shape))
        self.register_buffer("variance", torch.ones(shape))
        self.register_buffer("count", torch.zeros(()))

    def forward(self, x):
        return (x - self.mean) / self.variance.sqrt().clamp(min=1e-7)


class SelfAttention(nn.Module):
    """Multi-head self-attention on (batch, channels, length)."""

    def __init__(self, channels, heads, head_size=None, bias=True, dropout=0):
        super().__init__()
        inner = heads * head_size if head_size else channels
        self.heads = heads
        self.dropout = dropout
        self.qkv = nn.Linear(channels, 3 * inner, bias=bias)
        self.output = nn.Linear(inner, channels, bias=bias)

    def forward(self, x):
        qkv = self.qkv(x.transpose(1, 2)).unflatten(2, (3, self.heads, -1))
        query, key, value = qkv.permute(2, 0, 3, 1, 4)
        dropout = self.dropout if self.training else 0
        x = F.scaled_dot_product_attention(query, key, value, dropout_p=dropout)
        return self.output(x.transpose(1, 2).flatten(2)).transpose(1, 2)


class Recurrent(nn.Module):
    """Runs a recurrent layer along (batch, channels, length).

    Without `sequences` it gives the last state alone. With `one_bias` it drops
    PyTorch's second bias for each gate, which Keras's LSTM does not have.
    """

    def __init__(self, rnn, sequences=True, one_bias=False):
        super().__init__()
        self.rnn = rnn
        self.sequences = sequences
        names = [name for name, _ in rnn.named_parameters()]
        self.dropped = [name for name in names if one_bias and "bias_hh" in name]
        for name in self.dropped:
            delattr(rnn, name)

    def forward(self, x):
        for name in self.dropped:
            setattr(self.rnn, name, torch.zeros_like(self.rnn.bias_ih_l0))
        x, state = self.rnn(x.permute(2, 0, 1))
        if self.sequences:
            return x.permute(1, 2, 0)
        hidden = state[0] if isinstance(state, tuple) else state
        return hidden[-1 - self.rnn.bidirectional :].transpose(0, 1).flatten(1)
