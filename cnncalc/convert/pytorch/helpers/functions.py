"""Functions that generated code may need."""


def without(name, module):
    """The module, less one of its parameters."""
    module.register_parameter(name, None)
    return module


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


def depth_to_space(x, factor):
    """A pixel shuffle for any number of spatial axes."""
    for axis in reversed(range(2, x.dim())):
        x = x.unflatten(1, (-1, factor)).movedim(2, axis + 1).flatten(axis, axis + 1)
    return x


def space_to_depth(x, factor):
    """A pixel unshuffle for any number of spatial axes."""
    for axis in range(2, x.dim()):
        x = x.unflatten(axis, (-1, factor)).movedim(axis + 1, 2).flatten(1, 2)
    return x


def each_axis(value, rank):
    return value if isinstance(value, tuple) else (value,) * rank


def windows(x, kernel_size, stride, dilation):
    """Adds axes at the end, which run over the taps of the window at each position."""
    options = [each_axis(each, x.dim() - 2) for each in (kernel_size, stride, dilation)]
    for axis, (taps, step, gap) in enumerate(zip(*options, strict=True), 2):
        x = x.unfold(axis, gap * (taps - 1) + 1, step)[..., ::gap]
    return x
