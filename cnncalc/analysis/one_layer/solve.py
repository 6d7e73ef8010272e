"""Works the window formula backwards: which options give a wanted size."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from itertools import islice, product
from typing import Any, NamedTuple

from ...core.errors import ShapeError
from ...core.layer import Layer, per_axis
from ...core.shapes import Shape, axis_names
from ...core.window import padded_window
from ...layers.convolution import ConvTranspose
from ...layers.pooling import WindowPooling
from ..search.replay import try_infer

SOLVABLE = ("kernel", "stride", "padding", "output_padding")
_MOST_ANSWERS = 8
_USUAL = {"kernel": range(1, 12), "stride": range(1, 9), "padding": range(6), "output_padding": range(2)}


class _Choice(NamedTuple):
    """For one axis."""

    kernel: int
    stride: int
    padding: Any
    output_padding: int


class Solutions(NamedTuple):
    answers: list[dict[str, Any]]  # the open options, simplest first
    reason: str = ""  # why there is none


def solve(layer: Layer, shape: Shape, wanted: Shape, open_options: Collection[str]) -> Solutions:
    """`layer` holds the options that are given; those in `open_options` are free."""
    try:
        axes = [_Axis(layer, shape, axis, size, open_options) for axis, size in enumerate(wanted)]
    except ShapeError as mismatch:
        return Solutions([], f"{mismatch.option} does not have a value for each spatial axis")
    found = [axis.solutions() for axis in axes]
    for axis, choices in zip(axes, found):
        if not choices:
            return Solutions([], axis.why_none(axis_names(len(shape))[axis.axis + 1]))
    keys = [{tuple(getattr(choice, name) for name in open_options): choice for choice in choices} for choices in found]
    alike = [tuple(each[key] for each in keys) for key in keys[0] if all(key in each for each in keys)]
    mixed = sorted(
        product(*(choices[:6] for choices in found)),
        key=lambda each: [sum(costs) for costs in zip(*map(_Axis.cost, axes, each))],
    )
    answers = (_options(choices, open_options) for choices in alike or mixed)
    checked = (
        each
        for each in answers
        if (outcome := try_infer(layer.replace(**each), [shape])) and outcome.shape[1:] == wanted
    )
    return Solutions(list(islice(checked, _MOST_ANSWERS)), "the other options do not suit the input")


def _options(choices: tuple[_Choice, ...], names: Collection[str]) -> dict[str, Any]:
    options = {name: tuple(getattr(choice, name) for choice in choices) for name in names}
    return {
        name: each[0] if len(set(each)) == 1 and isinstance(each[0], int) else each for name, each in options.items()
    }


class _Axis:
    def __init__(self, layer: Layer, shape: Shape, axis: int, wanted: int, open_options: Collection[str]) -> None:
        def given(name: str) -> Any:
            return per_axis(name, getattr(layer, name, 0), len(shape) - 1)[axis]

        self.axis, self.size, self.wanted, self.open = axis, shape[axis + 1], wanted, open_options
        self.transposed, self.pooling = isinstance(layer, ConvTranspose), isinstance(layer, WindowPooling)
        self.dilation, self.ceil = given("dilation"), bool(given("ceil"))
        self.ranges: dict[str, Collection[Any]] = {
            name: _USUAL[name] if name in open_options else [given(name)] for name in SOLVABLE
        }
        if "stride" in open_options:
            ratio = max(self.size, wanted) // min(self.size, wanted)
            self.ranges["stride"] = sorted({*_USUAL["stride"], ratio, ratio + 1})
        self.reached: dict[int, _Choice] = {}

    def output(self, choice: _Choice) -> int:
        window = padded_window(choice.kernel, choice.stride, self.dilation, choice.padding, self.size)
        if not self.transposed:
            return window.output(self.size, self.ceil)
        return (
            self.size * window.stride
            if choice.padding == "same"
            else window.transposed_output(self.size) + choice.output_padding
        )

    def allowed(self, choice: _Choice) -> bool:
        if choice.output_padding and (
            choice.output_padding >= max(choice.stride, self.dilation) or choice.padding == "same"
        ):
            return False
        # No framework pools over padding alone.
        return (
            not (self.pooling and "padding" in self.open) or 2 * max(*per_axis("", choice.padding, 2)) <= choice.kernel
        )

    def candidates(self) -> Iterator[_Choice]:
        """The usual values; and for each option, the value that hits the size while the others have usual ones."""
        for usual in map(_Choice._make, product(*self.ranges.values())):
            aims = [name for name in self.open if getattr(usual, name) == _USUAL[name][0]]
            for choice in (usual, *(each for name in aims for each in self.aimed(usual, name))):
                yield choice
                if "padding" in self.open:
                    yield choice._replace(padding=(choice.padding, choice.padding + 1))

    def aimed(self, choice: _Choice, name: str) -> Iterator[_Choice]:
        values = range(
            _USUAL[name][0], min((self.size + self.wanted) * (choice.stride + 1) + choice.kernel * self.dilation, 2**62)
        )
        sign = 1 if name == "output_padding" or (name == "padding") != self.transposed else -1
        index = bisect_left(
            values, sign * self.wanted, key=lambda value: sign * self.output(choice._replace(**{name: value}))
        )
        # The last value that gives the size leaves the fewest pixels unread.
        beyond = bisect_left(
            values, sign * self.wanted + 1, key=lambda value: sign * self.output(choice._replace(**{name: value}))
        )
        for value in {*values[max(index - 1, 0) : index + 1], *values[max(beyond - 1, 0) : beyond]}:
            yield choice._replace(**{name: value})

    def solutions(self) -> list[_Choice]:
        found: list[_Choice] = []
        for choice in sorted(set(filter(self.allowed, self.candidates())), key=self.cost):
            output = self.output(choice)
            self.reached.setdefault(output, choice)
            if output == self.wanted:
                found.append(choice)
        # Last resorts: outputs of padding alone, and unequal padding.
        found = [choice for choice in found if not self.cost(choice)[0]] or found
        return [choice for choice in found if not isinstance(choice.padding, tuple)] or found

    def cost(self, choice: _Choice) -> tuple[int, ...]:
        """Simplest is: no output made of padding alone, no pixel skipped, and then small numbers."""
        window = padded_window(choice.kernel, choice.stride, self.dilation, choice.padding, self.size)
        last_read = window.input_positions(self.output(choice) - 1)[-1]
        wasteful = window.padding >= window.extent
        skips = window.stride > window.extent or (not self.transposed and last_read < self.size - 1)
        total = window.kernel + window.stride + window.padding + choice.output_padding
        return wasteful, skips, total, window.kernel, window.stride, window.before, window.after, choice.output_padding

    def why_none(self, name: str) -> str:
        def described(size: int) -> str:
            settings = ", ".join(f"{option} {getattr(self.reached[size], option)}" for option in self.open)
            return f"{size} ({settings})" if settings else str(size)

        below = max((size for size in self.reached if 1 <= size < self.wanted), default=None)
        above = min((size for size in self.reached if size > self.wanted), default=None)
        lead = f"a {name} of {self.size} cannot become {self.wanted}"
        if not self.open:
            return f"{lead}: every option is given, and they make {described(next(iter(self.reached)))}"
        if below and above:
            return f"{lead}: it steps from {described(below)} to {described(above)}"
        if nearest := below or above:
            return f"{lead}: the {'most' if below else 'least'} that the given options allow is {described(nearest)}"
        return f"{lead}: the kernel never fits"
