"""A shape is channels, then the spatial axes. It has no batch axis."""

Shape = tuple[int, ...]

_AXIS_NAMES = (
    (),
    ("channels",),
    ("channels", "length"),
    ("channels", "height", "width"),
    ("channels", "depth", "height", "width"),
)
AXES = ("channels", "length", "depth", "height", "width")
MAX_NAMED_RANK = len(_AXIS_NAMES) - 1


def axis_names(rank: int) -> tuple[str, ...]:
    """Only imported graphs have more axes than there are names."""
    return _AXIS_NAMES[rank] if rank <= MAX_NAMED_RANK else tuple(f"axis {axis + 1}" for axis in range(rank))


def format_shape(shape: Shape, channels_last: bool = False, times: str = "×") -> str:
    return times.join(map(str, shape[1:] + shape[:1] if channels_last else shape)) or "1"


def format_per_axis(values: Shape) -> str:
    """As a spec would say it: one number where the axes agree."""
    return str(values[0]) if len(set(values)) == 1 else format_shape(values, times="x")


def ceil_div(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)
