"""The window formula against counting the windows."""

import random
from itertools import count, takewhile

import pytest

from cnncalc.core.window import TransposedWindow, Window, padded_window


def random_windows(seed):
    rng = random.Random(seed)
    for _ in range(1500):
        yield (
            Window(*(rng.randint(1, most) for most in (6, 5, 3)), rng.randint(0, 4), rng.randint(0, 4)),
            rng.randint(1, 24),
        )


def taps(window, start):
    return [start + tap * window.dilation for tap in range(window.kernel)]


def test_floor_counts_the_windows_that_fit():
    for window, size in random_windows(1):
        starts = count(-window.before, window.stride)
        fitting = list(takewhile(lambda start: taps(window, start)[-1] < size + window.after, starts))  # noqa: B023
        assert max(window.output(size), 0) == len(fitting)
        assert [list(window.input_positions(index)) for index in range(len(fitting))] == [
            taps(window, each) for each in fitting
        ]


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
    assert padded_window(3, 1, 2, word, 10)[3:] == ends
