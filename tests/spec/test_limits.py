"""Past a limit, the answer is a diagnostic. How soon it comes is measured by the benchmark."""

import pytest
from support import errors_of, flow, good

import cnncalc
from cnncalc.core import limits


def doubling(first, template):
    return "".join(
        [f"  a0: {first}\n", *(f"  a{level + 1}: {template.format(level, level + 1)}\n" for level in range(60))]
    )


PAST_A_LIMIT = {
    "repeat": flow(4, "relu: {repeat: 10**9}"),
    "nested repeats": flow(4, "b: {repeat: 1000}", top="blocks: {b: [relu: {repeat: 1000}]}"),
    "empty work": flow(4, "b: {repeat: 100000}", top="blocks: {b: [relu: {repeat: 100000, if: false}]}"),
    "doubling blocks": flow(4, "a60", top="blocks:\n" + doubling("[]", "[a{0}, a{0}]")),
    "power": flow(4, "dense: 9**9**9"),
    "digits": flow(4, "dense: " + "9" * 900),
    "growing axis": flow("1x8x8", "upsample: {scale: 1000, repeat: 100}"),
    "long expression": flow(4, "dense: " + "1+" * 5000 + "1"),
    "deep expression": flow(4, "dense: " + "-" * 900 + "1"),
    "recursive block": flow(4, "b", top="blocks: {b: [b]}"),
    "branching recursion": flow(4, "b", top="blocks: {b: [add: {branches: [[b], [b]]}]}"),
    "recursive activation": flow(4, "b", top="blocks: {b: [dense: {units: 1, activation: b}]}"),
    "activation of itself": flow(
        4, "dense: 1", top="defaults: {dense: {activation: prelu}, prelu: {activation: prelu}}"
    ),
    "branches of itself": flow(4, "add: input", top="defaults: {add: {via: [add: input]}}"),
    "multiplying aliases": flow(4, "relu", top="vars:\n" + doubling("&a0 [1]", "&a{1} [*a{0}, *a{0}]")),
    "looping alias": "input: 4\nlayers: &all [add: {branches: [*all]}]",
    "doubling lists": flow(4, "relu", top="vars:\n" + doubling("[1]", "[a{0}, a{0}]")),
    "brackets": flow(4, "[" * 5000 + "]" * 5000),
}


@pytest.mark.parametrize("text", PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_past_a_limit(text):
    assert {error.code for error in errors_of(text)} == {"limit"}


def test_a_hundred_thousand_layers_are_within_the_limits():
    assert good(flow(4, "dense: {units: 4, repeat: 100_000}")).totals.params == 2_000_000


def test_a_file_that_is_too_large(cli, write):
    result = cli(write("net.yaml", "#" * (limits.FILE_BYTES + 1)), "--json")
    assert (result.status, result.json["diagnostics"][0]["code"]) == (1, "limit")


def test_includes_in_a_circle(cli, write):
    write("b.yaml", "include: a.yaml")
    result = cli(write("a.yaml", flow(4, "relu", top="include: b.yaml")))
    assert result.status == 1
    assert "includes itself" in result.err


def test_data_that_holds_itself():
    steps = []
    steps.append(steps)
    with pytest.raises(cnncalc.SpecError, match="limit"):
        cnncalc.analyze({"input": 4, "layers": steps})


def test_a_python_tag_runs_nothing(tmp_path):
    marker = tmp_path / "ran"
    errors = errors_of(flow(4, f"dense: !!python/object/apply:os.mkdir ['{marker}']"))
    assert "syntax" in {error.code for error in errors}
    assert not marker.exists()
