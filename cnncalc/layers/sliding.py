"""What convolution and pooling have in common: a window that slides along each spatial axis."""

from ..core.codes import Code
from ..core.errors import ShapeError
from ..core.layer import per_axis, spatial_axes
from ..core.options import Padding, PerAxis
from ..core.shapes import Shape, axis_names, format_shape
from ..core.window import Window, padded_window


def windows_over(
    shape: Shape, kernel: PerAxis, stride: PerAxis, dilation: PerAxis, padding: Padding
) -> tuple[Window, ...]:
    sizes = spatial_axes(shape)
    rank = len(sizes)
    if isinstance(kernel, int) and isinstance(stride, int) and isinstance(dilation, int) and isinstance(padding, int):
        return (padded_window(kernel, stride, dilation, padding, sizes[0]),) * rank  # the usual case: all axes alike
    paddings: tuple[int | str | tuple[int, int], ...] = per_axis("padding", padding, rank)
    kernels, strides = per_axis("kernel", kernel, rank), per_axis("stride", stride, rank)
    return tuple(map(padded_window, kernels, strides, per_axis("dilation", dilation, rank), paddings, sizes))


def slide(shape: Shape, windows: tuple[Window, ...], ceil: bool = False) -> Shape:
    """The spatial axes of the output."""
    sizes = tuple([window.output(size, ceil) for window, size in zip(windows, shape[1:])])
    if min(sizes) < 1:
        axis = sizes.index(min(sizes))
        window, size, name = windows[axis], shape[axis + 1], axis_names(len(shape))[axis + 1]
        kernel = format_shape(tuple(each.kernel for each in windows))
        dilated = f", which spans {window.extent} when dilated," if window.dilation > 1 else ""
        padded = f", {size + window.padding} with padding" if window.padding else ""
        message = f"{{layer}}'s {kernel} kernel{dilated} is larger than its input {{0}}: the {name} is {size}{padded}"
        hint = "use a smaller kernel, or fewer layers that shrink the maps"
        raise ShapeError(Code.KERNEL_TOO_LARGE, message, hint)
    return sizes
