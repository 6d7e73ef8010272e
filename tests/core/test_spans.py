"""Spans are reported in the file as it was saved."""

import re

import pytest

from cnncalc.core.spans import SourceFile, Span


@pytest.mark.parametrize(
    "saved",
    [
        "a: 1\nb: word\n",
        "a: 1\r\nb: word\r\n",
        "a: 1\rb: word\r",
        "a:\u200b 1\n\u200bb:\u00a0\u200b\u00adword\u200b\n",
        "a: 1 # \u2028b: word\n",
        "\U0001f600: 1\n\U0001f600: word",
    ],
)
def test_a_span_covers_the_same_characters_in_the_saved_file(saved):
    file = SourceFile("net.yaml", saved)
    span = Span(file, 2, file.lines[1].index("word") + 1)
    line, column = span.start_as_saved
    end_line, end_column = span.end_as_saved
    assert line == end_line
    assert re.split("\r\n?|\n", saved)[line - 1][column - 1 : end_column - 1] == "word"
