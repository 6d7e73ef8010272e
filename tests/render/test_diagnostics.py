"""Where a diagnostic's span shows: under the terminal's excerpt, in GitHub's annotations and in SARIF."""

import json
from pathlib import Path

import pytest

from cnncalc.core.codes import Code
from cnncalc.core.diagnostics import Diagnostic
from cnncalc.core.spans import SourceFile, Span
from cnncalc.render.annotations import Annotation, github_annotations, sarif_log
from cnncalc.render.styled import plain_text
from cnncalc.render.writers.terminal_diagnostics import diagnostic_lines

ZERO_WIDTH_SPACE = "\u200b"


def error_at(text, *position):
    return Diagnostic(Code.BAD_VALUE, "bad", at=Span(SourceFile("net.yaml", text), *position))


def terminal_text(diagnostic, width=None):
    """Returns the headline, the line of the source and the marker."""
    return plain_text(diagnostic_lines([diagnostic], width)).splitlines()[1:]


def annotation_of(diagnostic):
    return Annotation(diagnostic, Path(diagnostic.file), diagnostic.at)


def sarif_region(diagnostic):
    (result,) = json.loads(sarif_log([annotation_of(diagnostic)]))["runs"][0]["results"]
    return result["locations"][0]["physicalLocation"]["region"]


@pytest.mark.parametrize(
    ("text", "position", "marker"),
    [
        ("kernel: [3, 5], x", (1, 9, 1, 15), "        ^^^^^^"),
        ("kernel: three, x", (1, 9), "        ^^^^^"),  # without an end, one word
        ("kernel: [3,  \n  5]", (1, 9, 2, 5), "        ^^^"),
        ("卷: 卷积", (1, 4, 1, 6), "    ^^^^"),
        ("kernel:", (1, 8, 1, 8), "       ^"),
    ],
)
def test_the_marker_covers_the_spans_first_line(text, position, marker):
    assert terminal_text(error_at(text, *position))[2] == f"    | {marker}"


def test_a_long_span_is_cut_to_the_width():
    _, excerpt, marker = terminal_text(error_at("a" * 500, 1, 200, 1, 400), width=80)
    assert excerpt.startswith("  1 | …") and excerpt.endswith("…")
    assert len(excerpt) == 80
    assert len(marker) == 79


def test_places_count_invisible_characters_but_the_excerpt_leaves_them_out():
    error = error_at(f"a:{ZERO_WIDTH_SPACE * 2} bad", 1, 4, 1, 7)
    assert terminal_text(error) == ["net.yaml:1:6: error bad-value: bad", "  1 | a: bad", "    |    ^^^"]
    assert "line=1,col=6,endLine=1,endColumn=9," in github_annotations([annotation_of(error)], "")
    assert sarif_region(error) == {"startLine": 1, "startColumn": 6, "endLine": 1, "endColumn": 9}


def test_a_span_over_several_lines():
    error = error_at("kernel: [3,\n  5]", 1, 9, 2, 5)
    assert "line=1,col=9,endLine=2,title=" in github_annotations([annotation_of(error)], "")
    assert sarif_region(error) == {"startLine": 1, "startColumn": 9, "endLine": 2, "endColumn": 5}


def test_a_whole_file_is_marked_at_its_start():
    error = error_at("")
    assert github_annotations([annotation_of(error)], "done") == "::error file=net.yaml,title=bad-value::bad\ndone\n"
    assert sarif_region(error) == {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1}
