"""Functions that generated code may need."""

import torch
import torch.nn.functional as F


def without(name, module):
    """The module, less one of its parameters."""
    module.register_parameter(name, None)
    return module


def check_size(x, shape):
    """Refuses an input of another size than the one that this code is right for."""
    if tuple(x.shape[1:]) != shape:
        raise ValueError(f"each sample must be {shape}, but is {tuple(x.shape[1:])}")


def general_relu(x, max_value=None, negative_slope=0, threshold=0):
    """A ReLU with the options that it has in Keras."""
    x = torch.where(x > threshold, x, negative_slope * (x - threshold))
    return x if max_value is None else x.clamp(max=max_value)


def general_hardsigmoid(x, alpha, beta):
    """A hard sigmoid of any slope and offset."""
    return torch.clamp(alpha * x + beta, 0, 1)


def symmetric_pad(x, margins):
    """Pads as F.pad does, with a mirror image that repeats the edge."""
    for axis in range(2, x.dim()):
        before, after = margins[2 * (x.dim() - 1 - axis) :][:2]
        start = x.narrow(axis, 0, before).flip(axis)
        end = x.narrow(axis, x.size(axis) - after, after).flip(axis)
        x = torch.cat([start, x, end], axis)
    return x


def padded(x, margins, mode, value):
    """F.pad, with the further mode "symmetric"."""
    if mode == "symmetric":
        return symmetric_pad(x, margins)
    return F.pad(x, margins, mode, value)


def crop_to(x, sizes, offsets=None):
    """Cuts the spatial axes down to some sizes, by default around the centre."""
    for index, size in enumerate(sizes):
        axis = index + 2
        start = offsets[index] if offsets else (x.size(axis) - size) // 2
        x = x.narrow(axis, start, size)
    return x


def centre_crop(x, like, keep=1):
    """Cuts the spatial axes of x, but for `keep`, down to those of `like`."""
    for axis in range(2, x.dim()):
        if axis != keep and x.size(axis) > like.size(axis):
            start = (x.size(axis) - like.size(axis)) // 2
            x = x.narrow(axis, start, like.size(axis))
    return x


def each_sample(x, like):
    """Repeats x until it has as many entries in the batch axis as `like`."""
    return x.repeat(like.size(0) // x.size(0), *[1] * (x.dim() - 1))


def each_entry(x, like):
    """Repeats each sample of x for all the entries that it has in `like`."""
    return x.repeat_interleave(like.size(0) // x.size(0), 0)


def depth_to_space(x, factor, channels_innermost=False):
    """A pixel shuffle for any number of spatial axes, in either order of channels."""
    if channels_innermost:
        x = x.unflatten(1, (factor ** (x.dim() - 2), -1)).transpose(1, 2).flatten(1, 2)
    for axis in reversed(range(2, x.dim())):
        x = x.unflatten(1, (-1, factor)).movedim(2, axis + 1).flatten(axis, axis + 1)
    return x


def space_to_depth(x, factor, channels_innermost=False):
    """A pixel unshuffle for any number of spatial axes, in either order of channels."""
    channels = x.size(1)
    for axis in range(2, x.dim()):
        x = x.unflatten(axis, (-1, factor)).movedim(axis + 1, 2).flatten(1, 2)
    if channels_innermost:
        x = x.unflatten(1, (channels, -1)).transpose(1, 2).flatten(1, 2)
    return x


def each_axis(value, rank):
    return value if isinstance(value, tuple) else (value,) * rank


def windows(x, kernel_size, stride, dilation):
    """Adds axes at the end, which run over the taps of the window at each position."""
    rank = x.dim() - 2
    options = [each_axis(option, rank) for option in (kernel_size, stride, dilation)]
    for axis, (taps, step, gap) in enumerate(zip(*options, strict=True), 2):
        x = x.unfold(axis, gap * (taps - 1) + 1, step)[..., ::gap]
    return x
