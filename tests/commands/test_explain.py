"""`explain`."""

import re
from fractions import Fraction
from math import ceil, floor

import pytest
from support import flow, good
from support.layer_cases import CASES

from cnncalc.analysis.explain.layer_formulas import formulas_of
from cnncalc.spec.builtins import builtin_names

EQUATION = re.compile(r"(?:^|\s{2})([⌊⌈(−\d][^=a-z\n]*?) = (−?[\d,]+)(?:;|$)", re.MULTILINE)
PYTHON = {"×": "*", "·": "*", "−": "-", "⌊": "floor(", "⌈": "ceil(", "⌋": ")", "⌉": ")", "^": "**", ",": ""}


def value_of(text):
    """Evaluates one side of a printed equation, exactly."""
    python = re.sub(r"\d+", r"Fraction(\g<0>)", text.translate(str.maketrans(PYTHON)))
    return eval(python, {"Fraction": Fraction, "floor": floor, "ceil": ceil})


def check_equations(text):
    equations = EQUATION.findall(text)
    assert len(equations) == text.count(" = ")
    for left, right in set(equations):
        assert value_of(left) == value_of(right), left


@pytest.mark.parametrize("name", builtin_names())
def test_every_printed_equation_holds(cli, name):
    check_equations(cli("explain", name).out)


@pytest.mark.parametrize(("input", "step"), [case[:2] for case in CASES])
def test_every_layers_formulas_hold_and_end_in_its_figures(input, step):
    report = good(flow(input, step))
    node = report.network.nodes[-1]
    statements = formulas_of(report, node)
    check_equations("\n".join(statement.text for statement in statements))
    stated = {statement.label: statement.term.value for statement in statements if statement.term}
    assert [stated.get(label, 0) for label in ("params", "buffers", "MACs", "connections")] == [
        report.network.counts[node].params,
        report.network.counts[node].buffers,
        node.macs,
        node.connections,
    ]


@pytest.mark.parametrize(
    "line",
    [
        "⌊(32 + 2·0 − 5) / 1⌋ + 1 = 28",
        "(5×5×1 + 1) × 6 = 156",
        "156 × 28×28 = 122,304",
        "(25×3 + 1)×6 + (25×4 + 1)×9 + (25×6 + 1)×1 = 1,516",
        "channel 0   X  .  .  .  X  X  X  .  .  X  X  X  X  .  X  X",
        "6 + (5 − 1)×2 = 14",
    ],
)
def test_lenet5_as_in_the_paper(cli, line):
    assert line in cli("explain", "lenet5", "C1", "C3").out


def test_same_groups_sharing_and_unread_pixels(cli, write):
    conv = "filters: 4, kernel: 3, groups: 2"
    first = f"conv: {{name: a, {conv}, stride: 2, padding: same}}"
    second = f"conv: {{{conv}, stride: 2, shares: a}}"
    write("net.yaml", flow("4x12x12", first, second))
    text = cli("explain", "net.yaml").out
    expected = [
        "(⌈12 / 2⌉ − 1)×2 + 3 − 12 = 1",
        "⌊(12 + 0 + 1 − 3) / 2⌋ + 1 = 6",
        "⌊4 / 2⌋ = 2",
        "shared with a",
        "the last row",
    ]
    assert [line for line in expected if line not in text] == []


def test_a_broken_network_is_explained_up_to_the_error(cli):
    result = cli("explain", "lenet5", "--input", "1x12x12")
    assert result.status == 1
    assert "= 156" in result.out
    assert "⌊(4 + 2·0 − 5) / 1⌋ + 1 = 0" in result.out
    assert "total" not in result.out


def test_a_block_is_chosen_by_name_and_an_unknown_name_is_refused(cli):
    assert cli("explain", "resnet50", "layer1.1").out.count("  conv, ") == 3
    assert cli("explain", "lenet5", "C2").status == 2


def test_markdown_and_latex(cli, write):
    write("net.yaml", flow("1x8x8", "conv: {name: 50%_x|<b>, filters: 200, kernel: 3}"))
    assert "(3×3×1 + 1) × 200 = 2,000" in cli("explain", "net.yaml", "-f", "markdown").out
    assert "<b>" not in cli("explain", "net.yaml", "-f", "markdown").out.replace("\\<", "")
    latex = cli("explain", "net.yaml", "-f", "latex").out
    assert r"$\lfloor (8 + 2 \cdot 0 - 3) / 1 \rfloor + 1 = 6$" in latex
    assert r"50\%\_x" in latex
