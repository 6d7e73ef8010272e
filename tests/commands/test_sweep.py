import csv

import pytest
from support import flow

from cnncalc.cli.ranges import parse_shapes, parse_values

SPEC = flow("1x8x8", "conv: {filters: n, kernel: 5}", top="vars: {n: 1}\nbudget: {params: 60}\nexpect: {params: 26}")


def test_a_row_for_each_combination(cli, write):
    result = cli(
        "sweep",
        write("net.yaml", SPEC),
        "--set",
        "n=1..3",
        "--input",
        "1x4x4",
        "--input",
        "1x6x6",
        "--sort",
        "-macs",
        "--json",
    )
    rows = [(row["variables"]["n"], row["params"], row["macs"], row["meets_budget"]) for row in result.json["rows"]]
    assert rows == [
        (3, 78, 300, False),
        (2, 52, 200, True),
        (1, 26, 100, True),
        *((n, None, None, None) for n in (1, 2, 3)),
    ]
    assert (result.status, "larger than its input" in result.json["rows"][-1]["reason"]) == (0, True)


def test_csv(cli, write):
    rows = list(
        csv.DictReader(
            cli("sweep", write("net.yaml", SPEC), "--set", "n=100,2", "--sort", "n", "-f", "csv").out.splitlines()
        )
    )
    assert [(row["n"], row["params"], row["budget"]) for row in rows] == [("2", "52", "met"), ("100", "2600", "over")]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [("--input 1x2x2", 1), ("--set m=1,2", 2), ("--set n=5..1", 2), ("--set n=1..999999999999", 2), ("--sort m", 2)],
)
def test_status(cli, write, arguments, status):
    assert cli("sweep", write("net.yaml", SPEC), *arguments.split()).status == status


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0.5, 1", ["0.5", "1"]),
        ("0.1..0.3:0.1,2", ["0.1", "0.2", "0.3", "2"]),
        ("10:30:10", ["10", "20", "30"]),
        ("[1, 2],[3]", ["[1, 2]", "[3]"]),
    ],
)
def test_values(text, values):
    assert parse_values(text) == values


@pytest.mark.parametrize(
    ("text", "shapes"),
    [("3x8x8..3x17x17:4", ["3x8x8", "3x12x12", "3x16x16"]), ("3x8x8,3x9x9", ["3x8x8", "3x9x9"]), ("3,8,8", ["3,8,8"])],
)
def test_shapes(text, shapes):
    assert parse_shapes(text) == shapes
