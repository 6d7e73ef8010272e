"""What a name on the command line stands for."""

import json

import pytest
from support import flow, run


@pytest.mark.parametrize("name", ["lenet5", "lenet5.yaml"])
def test_a_file_that_exists_wins(cli, write, name):
    write(name, flow(4, "dense: 2"))
    assert cli(name, "--json").json["totals"]["params"] == 10
    assert cli(name).err == ""


@pytest.mark.parametrize(
    "arguments",
    ["./lenet5.yaml", "configs/lenet5.yaml", "check lenet5.yaml", "explain lenet5.yaml", "diff lenet5 lenet5.yaml"],
)
def test_nothing_else_falls_back_to_a_built_in(cli, arguments):
    assert cli(*arguments.split())[:2] == (2, "")


def test_an_unknown_name_suggests_near_ones(cli):
    assert "resnet50" in cli("resnet5").err


def test_standard_input():
    process = run("-", "--json", stdin=flow(4, "dense: 2"))
    assert json.loads(process.stdout)["totals"]["params"] == 10
