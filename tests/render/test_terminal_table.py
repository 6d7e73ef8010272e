"""The table that `show` prints on a terminal."""

import re

import pytest
from rich.cells import cell_len
from support import flow, report_of

from cnncalc.spec.builtins import builtin_names


def rows_of(text):
    """Takes the lines between the table's two rules."""
    return re.split("─+\n", text)[1].splitlines()


def test_default_depths(cli):
    assert [row.split()[0] for row in rows_of(cli("lenet5").out)] == ["C1", "S2", "C3", "S4", "C5", "F6", "output"]


@pytest.mark.parametrize(
    ("options", "row_count"), [([], 20), (["--depth", "1"], 8), (["--depth", "3"], 72), (["--unfold"], 174)]
)
def test_options_choose_the_rows(cli, options, row_count):
    assert len(rows_of(cli("resnet50", *options).out)) == row_count


@pytest.mark.parametrize("name", ["resnet50", "unet", "googlenet", "vit_b_16"])
@pytest.mark.parametrize("option", ["--depth=1", "--depth=2", "--depth=9", "--unfold"])
def test_the_rows_sum_to_the_totals(cli, name, option):
    rows = [
        row.replace(",", "").split() for row in rows_of(cli(name, option, "--columns", "params,connections,macs").out)
    ]
    totals = cli(name, "--json").json["totals"]
    assert [sum(map(int, column)) for column in zip(*rows)] == [totals["params"], totals["connections"], totals["macs"]]


@pytest.mark.parametrize("name", builtin_names())
def test_at_80_columns_no_count_is_lost(cli, monkeypatch, name):
    counts = re.findall(r"\d{1,3}(?:,\d{3})+", cli(name).out)
    monkeypatch.setenv("COLUMNS", "80")
    narrow = cli(name).out
    assert re.findall(r"\d{1,3}(?:,\d{3})+", narrow) == counts
    assert max(map(cell_len, narrow.splitlines())) <= 80


def test_a_row_says_where_it_reads_from(cli, write):
    write("net.yaml", flow(4, "dense: {name: a, units: 4, activation: relu}", "dense: {name: b, units: 4}", "add: a"))
    assert [bool(re.search(r"\bb, a\b", row)) for row in rows_of(cli("net.yaml").out)] == [False, False, True]


def test_names_stay_text_and_columns_stay_aligned(cli, write):
    names = ["卷积层", "[red]x[/]", "a\\e[2Jb\\n"]
    write("net.yaml", flow(4, *(f'dense: {{name: "{name}", units: 4}}' for name in names)))
    rows = rows_of(cli("net.yaml").out)
    assert [row.split()[0] for row in rows] == ["卷积层", "[red]x[/]", "a\\x1b[2Jb\\n"]
    assert len(set(map(cell_len, rows))) == 1


def test_columns(cli):
    assert cli("lenet5", "--columns", "name,flops,shape").out.splitlines()[2].split() == ["layer", "FLOPs", "output"]
    assert cli("lenet5", "--columns", "+buffers").out.splitlines()[2].endswith("% MACs  buffers")


def test_repeats_that_an_error_cut_short_claim_no_count():
    text = flow("8x16x16", "res: {repeat: 3}", top="blocks: {res: [conv: {filters: 8, kernel: 3}, add: input]}")
    assert report_of(text).render("csv", 1, ["type"]).splitlines()[1] == "res"
