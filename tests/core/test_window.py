"""The window formula against counting the windows."""

import random

import pytest

from cnncalc.core.window import Interpolation, TransposedWindow, Window, padded_window


def random_windows(seed):
    """Yields windows, each with the size of an input."""
    rng = random.Random(seed)
    for _ in range(1500):
        window = Window(
            kernel=rng.randint(1, 6),
            stride=rng.randint(1, 5),
            dilation=rng.randint(1, 3),
            before=rng.randint(0, 4),
            after=rng.randint(0, 4),
        )
        yield window, rng.randint(1, 24)


def taps(window, start):
    """Lists the positions that a window covers when it begins at `start`."""
    return [start + tap * window.dilation for tap in range(window.kernel)]


def test_floor_counts_the_windows_that_fit():
    for window, size in random_windows(1):
        end = size + window.after
        fitting = [start for start in range(-window.before, end, window.stride) if taps(window, start)[-1] < end]
        assert max(window.output(size), 0) == len(fitting)
        for position, start in enumerate(fitting):
            assert list(window.input_positions(position)) == taps(window, start)


def test_ceil_adds_windows_that_overhang_by_less_than_a_stride_and_start_inside():
    for window, size in random_windows(2):
        starts = range(-window.before, size, window.stride)
        kept = [start for start in starts if taps(window, start)[-1] + 1 - (size + window.after) < window.stride]
        assert max(window.output(size, ceil=True), 0) == len(kept)


def test_same_is_the_least_padding_that_gives_a_window_for_each_stride():
    for (kernel, stride, dilation, *_), size in random_windows(3):
        window = padded_window(kernel, stride, dilation, "same", size)
        assert window.output(size) == len(range(0, size, stride))
        assert window.after - window.before in (0, 1)
        assert window.padding == 0 or window._replace(after=window.after - 1).output(size) < window.output(size)


def test_a_transposed_window_spans_what_its_inputs_write():
    for window, size in random_windows(4):
        written = {index: taps(window, index * window.stride - window.before) for index in range(-40, size + 40)}
        assert window.transposed_output(size) == written[size - 1][-1] + 1 - window.after
        for position in range(size):
            assert list(TransposedWindow(window).input_positions(position)) == [
                index for index in written if position in written[index]
            ]


@pytest.mark.parametrize(("word", "ends"), [("valid", (0, 0)), ("full", (4, 4)), ("causal", (4, 0))])
def test_padding_words(word, ends):
    window = padded_window(kernel=3, stride=1, dilation=2, padding=word, size=10)
    assert (window.before, window.after) == ends


@pytest.mark.parametrize(("from_centre", "positions"), [(False, [0, 1, 3]), (True, [0, 2, 4])])
def test_nearest_interpolation_from_five_positions_to_three(from_centre, positions):
    """PyTorch's nearest reads floor(i × 5/3), and its nearest-exact reads floor((i + 0.5) × 5/3)."""
    interpolation = Interpolation(outputs=3, inputs=5, from_centre=from_centre)
    assert [interpolation.input_positions(position)[0] for position in range(3)] == positions
