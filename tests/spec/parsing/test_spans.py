"""A diagnostic's span covers exactly the text at fault, in the file as it was saved."""

import json

import pytest
from support import errors_of, flow

EMOJI = "\U0001f600"
ZERO_WIDTH = "\u200b"


def covered_text(saved):
    """Cuts the text of the only error out of the file, by its lines and columns."""
    (error,) = errors_of(saved)
    lines = saved.split("\n")[error.line - 1 : error.end_line]
    lines[-1] = lines[-1][: error.end_column - 1]
    lines[0] = lines[0][error.column - 1 :]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("step", "covered"),
    [
        ("dense: 2 * chanels  # a comment", "2 * chanels"),
        ('dense: "2 * chanels"', '"2 * chanels"'),
        ("dense: {units: [1, 2], bias: no}", "[1, 2]"),
        ("dense: {units: min(0, 1, 2), bias: no}", "min(0, 1, 2)"),
        ("dense: {units: 3, expect: {params: 1,000}}", "1,000"),
        ("add: {branches: [[dense: min(0,1), relu]]}", "min(0,1)"),
        ("add: {branches: [[maxpool: max(2,1), relu]]}", "maxpool: max(2,1)"),
        ("add: {branches: [[maxpool: 2 , relu]]}", "maxpool: 2"),
        ("maxpool: {kernel: 2}  # a comment", "maxpool: {kernel: 2}"),
        ("maxpool:\n      kernel: 2\n\n  # a comment", "maxpool:\n      kernel: 2"),
        ("maxpool: *two", "maxpool: *two"),
    ],
)
def test_the_span_of_each_form(step, covered):
    assert covered_text("vars: {two: &two 2}\n" + flow(4, step, "relu")) == covered


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["plain", EMOJI * 3, f"a{ZERO_WIDTH}b{ZERO_WIDTH}", "卷积"])
def test_what_stands_earlier_on_the_line_does_not_shift_it(name, line_end):
    saved = flow(4, f"dense: {{name: {name}, units: 1 - 1, bias: no}}").replace("\n", line_end)
    assert covered_text(saved) == "1 - 1"


def test_an_invisible_character_inside_it_is_covered():
    assert covered_text(flow(4, f"dense: 1 -{ZERO_WIDTH} 1{ZERO_WIDTH}")) == f"1 -{ZERO_WIDTH} 1"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_takes_no_column(cli, write, encoding):
    path = write("net.yaml", "input: 1 - 1\r\nlayers: [relu]\r\n".encode(encoding))
    (error,) = cli(path, "--json").json["diagnostics"]
    assert (error["line"], error["column"], error["end_line"], error["end_column"]) == (1, 8, 1, 13)


@pytest.mark.parametrize("indent", [None, 2])
def test_escaped_emoji_in_json(indent):
    def spec(**options):
        return json.dumps({"name": EMOJI * 2, "input": 4, "layers": [{"dense": options}]}, indent=indent)

    assert covered_text(spec(name=EMOJI, units=0)) == "0"
    assert covered_text(spec(units=EMOJI * 2)) == json.dumps(EMOJI * 2)


def test_a_syntax_error_after_an_escaped_emoji():
    saved = f'{{"name": {json.dumps(EMOJI)}, "input": 4]'
    (error,) = errors_of(saved)
    assert saved[error.column - 1] == "]"
