"""Works the window formula backwards: finds the options that give a wanted size."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from itertools import islice, product
from typing import Any, NamedTuple

from ...core.errors import ShapeError
from ...core.layer import Layer, per_axis
from ...core.shapes import Shape, axis_names
from ...core.window import Window, padded_window
from ...layers.convolution import ConvTranspose
from ...layers.pooling import WindowPooling
from ..search.replay import try_infer

_USUAL_VALUES = {"kernel": range(1, 12), "stride": range(1, 9), "padding": range(6), "output_padding": range(2)}
SOLVABLE = tuple(_USUAL_VALUES)
_MAX_ANSWERS = 8
_MAX_MIXED_PER_AXIS = 6
_MAX_RANGE_LENGTH = 2**62  # that `bisect` can take


class _AxisOptions(NamedTuple):
    """The solvable options, for one axis."""

    kernel: int
    stride: int
    padding: Any
    output_padding: int


class Solutions(NamedTuple):
    """Values for the open options, or the reason why there are none."""

    answers: list[dict[str, Any]]  # simplest first
    reason: str = ""


def solve(layer: Layer, shape: Shape, wanted: Shape, open_options: Collection[str]) -> Solutions:
    """Finds values of `open_options` that turn `shape` into the spatial sizes `wanted`. `layer` has the others."""
    try:
        solvers = [_AxisSolver(layer, shape, axis, size, open_options) for axis, size in enumerate(wanted)]
    except ShapeError as error:
        return Solutions([], f"{error.option} does not have a value for each spatial axis")
    solutions = [solver.solutions() for solver in solvers]
    for axis_name, solver, axis_solutions in zip(axis_names(len(shape))[1:], solvers, solutions):
        if not axis_solutions:
            return Solutions([], solver.why_no_solution(axis_name))

    def gives_wanted_size(options: dict[str, Any]) -> bool:
        outcome = try_infer(layer.replace(**options), [shape])
        return outcome is not None and outcome.shape[1:] == wanted

    combinations = _same_on_all_axes(solutions, open_options) or _different_by_axis(solutions, solvers)
    answers = (_as_layer_options(combination, open_options) for combination in combinations)
    checked = islice(filter(gives_wanted_size, answers), _MAX_ANSWERS)
    return Solutions(list(checked), "the other options do not suit the input")


def _same_on_all_axes(solutions: list[list[_AxisOptions]], names: Collection[str]) -> list[tuple[_AxisOptions, ...]]:
    """Combines the solutions whose open options are the same for every axis."""

    def open_values(options: _AxisOptions) -> tuple[object, ...]:
        return tuple(getattr(options, name) for name in names)

    tables = [{open_values(options): options for options in axis_solutions} for axis_solutions in solutions]
    shared = [values for values in tables[0] if all(values in table for table in tables)]
    return [tuple(table[values] for table in tables) for values in shared]


def _different_by_axis(
    solutions: list[list[_AxisOptions]], solvers: list["_AxisSolver"]
) -> list[tuple[_AxisOptions, ...]]:
    """Combines the simplest solutions of each axis in every way."""

    def total_complexity(combination: tuple[_AxisOptions, ...]) -> list[int]:
        by_axis = [solver.complexity(options) for solver, options in zip(solvers, combination)]
        return [sum(terms) for terms in zip(*by_axis)]

    simplest = [axis_solutions[:_MAX_MIXED_PER_AXIS] for axis_solutions in solutions]
    return sorted(product(*simplest), key=total_complexity)


def _as_layer_options(combination: tuple[_AxisOptions, ...], names: Collection[str]) -> dict[str, Any]:
    layer_options = {}
    for name in names:
        values = tuple(getattr(options, name) for options in combination)
        is_one_number = len(set(values)) == 1 and isinstance(values[0], int)
        layer_options[name] = values[0] if is_one_number else values
    return layer_options


class _AxisSolver:
    """Solves for one spatial axis."""

    def __init__(self, layer: Layer, shape: Shape, axis: int, wanted: int, open_options: Collection[str]) -> None:
        def given(name: str) -> Any:
            return per_axis(name, getattr(layer, name, 0), len(shape) - 1)[axis]

        self._size = shape[axis + 1]
        self._wanted = wanted
        self._open = open_options
        self._is_transposed = isinstance(layer, ConvTranspose)
        self._is_pooling = isinstance(layer, WindowPooling)
        self._dilation = given("dilation")
        self._ceil = bool(given("ceil"))
        self._values: dict[str, Collection[Any]] = {
            name: _USUAL_VALUES[name] if name in open_options else [given(name)] for name in SOLVABLE
        }
        if "stride" in open_options:
            ratio = max(self._size, wanted) // min(self._size, wanted)
            self._values["stride"] = sorted({*_USUAL_VALUES["stride"], ratio, ratio + 1})
        self._simplest_by_size: dict[int, _AxisOptions] = {}  # of every output size that was reached

    def solutions(self) -> list[_AxisOptions]:
        """Lists the options that give the wanted size, simplest first."""
        solutions = []
        for options in sorted(set(filter(self._is_allowed, self._candidates())), key=self.complexity):
            size = self._output_size(options)
            self._simplest_by_size.setdefault(size, options)
            if size == self._wanted:
                solutions.append(options)
        # Too much padding and unequal padding are last resorts.
        solutions = [options for options in solutions if not _pads_too_much(self._window(options))] or solutions
        return [options for options in solutions if not isinstance(options.padding, tuple)] or solutions

    def complexity(self, options: _AxisOptions) -> tuple[int, ...]:
        """Gives a sort key. Simplest is no output made of padding alone, no pixel skipped, and then small numbers."""
        window = self._window(options)
        last_read = window.input_positions(self._output_size(options) - 1)[-1]
        stops_short = not self._is_transposed and last_read < self._size - 1
        skips_pixels = window.stride > window.extent or stops_short
        total = window.kernel + window.stride + window.padding + options.output_padding
        tie_breakers = (window.kernel, window.stride, window.before, window.after, options.output_padding)
        return _pads_too_much(window), skips_pixels, total, *tie_breakers

    def why_no_solution(self, axis_name: str) -> str:
        """Says which sizes can be had instead. It needs `solutions` to have run."""
        reached = self._simplest_by_size
        below = max((size for size in reached if 1 <= size < self._wanted), default=None)
        above = min((size for size in reached if size > self._wanted), default=None)
        if not self._open:
            reason = f"every option is given, and they make {next(iter(reached))}"
        elif below and above:
            reason = f"it steps from {self._describe(below)} to {self._describe(above)}"
        elif below:
            reason = f"the most that the given options allow is {self._describe(below)}"
        elif above:
            reason = f"the least that the given options allow is {self._describe(above)}"
        else:
            reason = "the kernel never fits"
        return f"a {axis_name} of {self._size} cannot become {self._wanted}: {reason}"

    def _describe(self, size: int) -> str:
        options = self._simplest_by_size[size]
        settings = ", ".join(f"{name} {getattr(options, name)}" for name in self._open)
        return f"{size} ({settings})"

    def _window(self, options: _AxisOptions) -> Window:
        return padded_window(options.kernel, options.stride, self._dilation, options.padding, self._size)

    def _output_size(self, options: _AxisOptions) -> int:
        window = self._window(options)
        if not self._is_transposed:
            return window.output(self._size, self._ceil)
        if options.padding == "same":
            return self._size * window.stride
        return window.transposed_output(self._size) + options.output_padding

    def _is_allowed(self, options: _AxisOptions) -> bool:
        if options.output_padding and options.padding == "same":
            return False
        if options.output_padding >= max(options.stride, self._dilation):
            return False
        if self._is_pooling and "padding" in self._open:  # no framework pools over padding alone
            window = self._window(options)
            return 2 * max(window.before, window.after) <= options.kernel
        return True

    def _candidates(self) -> Iterator[_AxisOptions]:
        """Yields the usual values, and for each option the values near the wanted size while the others are usual."""
        for usual in map(_AxisOptions._make, product(*self._values.values())):
            candidates = [usual]
            for name in self._open:
                if getattr(usual, name) == _USUAL_VALUES[name][0]:  # once for each setting of the others
                    candidates += self._bisect_option(usual, name)
            for options in candidates:
                yield options
                if "padding" in self._open:
                    yield options._replace(padding=(options.padding, options.padding + 1))

    def _bisect_option(self, options: _AxisOptions, name: str) -> list[_AxisOptions]:
        """Finds the values of one option at which the output size reaches the wanted one, and leaves it again."""
        upper_bound = (self._size + self._wanted) * (options.stride + 1) + options.kernel * self._dilation
        values = range(_USUAL_VALUES[name][0], min(upper_bound, _MAX_RANGE_LENGTH))
        growing_options = ("kernel", "stride", "output_padding") if self._is_transposed else ("padding",)
        sign = 1 if name in growing_options else -1

        def rising_size(value: int) -> int:
            return sign * self._output_size(options._replace(**{name: value}))

        first = bisect_left(values, sign * self._wanted, key=rising_size)
        past_last = bisect_left(values, sign * self._wanted + 1, key=rising_size)
        around_first = values[max(first - 1, 0) : first + 1]
        last = values[max(past_last - 1, 0) : past_last]  # it leaves the fewest pixels unread
        return [options._replace(**{name: value}) for value in {*around_first, *last}]


def _pads_too_much(window: Window) -> bool:
    """Whether some output may be made of padding alone."""
    return window.padding >= window.extent
