"""`model.py:Net` on the command line."""

import json

import pytest
from support import run

MODEL = """\
import os

import torch
from torch import nn

print("imported")


class Net(nn.Module):
    def __init__(self, width=1, features=None):
        super().__init__()
        self.conv = nn.Conv2d(1, 8 * width, 3, padding=1)
        self.pool = nn.MaxPool2d(2)
        self.fc = nn.Linear(features or 1568 * width, 10)

    def forward(self, x):
        print("running")
        return self.fc(self.pool(self.conv(x)).flatten(1))


class Skip(nn.Module):
    def __init__(self):
        super().__init__()
        self.down = nn.Conv2d(3, 3, 3, stride=4, padding=1)
        self.up = nn.ConvTranspose2d(3, 3, 4, stride=4)

    def forward(self, x):
        return torch.cat([x, self.up(self.down(x))], 1)


class Raises(Net):
    def forward(self, x):
        return self.conv(x).missing


def widths():
    return nn.Sequential(*[nn.Conv2d(size, size + 1, 1) for size in torch.arange(1, 3).tolist()])


def loud():
    os.write(1, b"from C")
    return Net()


def on_gpu():
    return Net().to(torch.device("cuda:0"))


class Keyed(Skip):
    def forward(self, batch):
        return super().forward(batch["image"])


made = Net().cuda()
"""
DIGIT = ("--input", "1x28x28")


@pytest.fixture(autouse=True)
def model(write):
    write("model.py", MODEL)


def test_arguments_are_set_and_prints_keep_out_of_the_json(cli):
    outcome = cli("model.py:Net", *DIGIT, "--set", "width=2", "--json", "--run")
    assert outcome.json["totals"]["params"] == 16 * 10 + 3137 * 10
    assert outcome.err.split() == ["running"]  # the model does not need the print at the top level


def test_what_is_written_to_the_descriptor_keeps_out_too(tmp_path):
    done = run("model.py:loud", *DIGIT, "--json", "--run", cwd=tmp_path)
    assert json.loads(done.stdout)["ok"]
    assert "from C" in done.stderr


def test_a_constructor_that_needs_values(cli):
    assert cli("model.py:widths", *DIGIT, "--json").json["totals"]["params"] == 4 + 9


@pytest.mark.parametrize("name", ["on_gpu", "made"])
def test_a_model_for_a_gpu_needs_none(name, cli):
    assert cli(f"model.py:{name}", *DIGIT, "--json").json["totals"]["params"] == 80 + 15690


def test_a_mismatch_gives_the_table_so_far_the_line_and_the_diagnosis(cli):
    outcome = cli("model.py:Net", *DIGIT, "--set", "features=1050", "--json", "--run")
    (error,) = outcome.json["diagnostics"]
    assert (outcome.status, outcome.json["totals"]) == (1, None)
    assert [row["name"] for row in outcome.json["layers"]] == ["conv", "pool", "flatten"]
    assert (error["file"], error["line"]) == ("model.py", 18)
    assert error["message"] == "fc expects 1050 features; flatten gives 1568"
    assert outcome.err.count("running") == 1  # though other sizes were tried for the hint


def test_a_join_that_fails_is_given_sizes_that_work(cli):
    (error,) = cli("model.py:Skip", "--input", "3x30x30", "--json").json["diagnostics"]
    assert "3×28×28 or 3×32×32" in error["hint"]


def test_an_exception_is_shown_at_its_line(cli):
    report = cli("model.py:Raises", *DIGIT, "--json").json
    (error,) = report["diagnostics"]
    assert (error["code"], error["line"], len(report["layers"])) == ("model-failed", 33, 1)
    assert "AttributeError" in error["message"]


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (("model.py:Net",), 1, "--input"),
        (("model.py:Nett", *DIGIT), 2, "did you mean 'Net'"),
        (("modl.py:Net", *DIGIT), 2, "did you mean 'model.py'"),
        (("model.py:Net", *DIGIT, "--set", "widht=2"), 2, "did you mean 'width'"),
        (("no_such_package.models:net", *DIGIT), 2, "no Python module no_such_package"),
        (("model.py:Net", "--input", "3x28x28"), 1, "conv expects 1 channels; x gives 3"),
    ],
)
def test_mistakes_in_the_command(arguments, status, said, cli):
    outcome = cli(*arguments)
    assert outcome.status == status
    assert said in outcome.out + outcome.err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("check", "model.py:Net"), "passed"),
        (("explain", "model.py:Net", "conv"), "= 56,448"),
        (("draw", "model.py:Net"), "<svg"),
        (("diff", "model.py:Net", "model.py:widths"), "15,770"),
        (("sweep", "model.py:Net", "--set", "width=1,2"), "31,530"),
    ],
)
def test_other_commands(arguments, said, cli):
    outcome = cli(*arguments, *DIGIT)
    assert outcome.status == 0
    assert said in outcome.out + outcome.err


@pytest.mark.parametrize(
    ("name", "input", "rule"),
    [
        ("Net", "1x28x28", [28, 29, 1, [0]]),
        ("Skip", "3x30x30", [4, None, 4, [0]]),
        ("Keyed", "image=3x30x30", [4, None, 4, [0]]),
    ],
)
def test_sizes(name, input, rule, cli):
    height, _ = cli("sizes", f"model.py:{name}", "--input", input, "--json").json["axes"]
    assert [height[key] for key in ("min", "max", "period", "residues")] == rule


@pytest.mark.parametrize("initializer", ["from .net import Net", "from . import net\nNet = net.Net", ""])
@pytest.mark.parametrize("own_import", ["from .sizes import WIDTH", "from pkg.sizes import WIDTH"])
def test_a_file_whose_package_imports_from_it(initializer, own_import, cli, write):
    write("pkg/__init__.py", initializer)
    write("pkg/sizes.py", "WIDTH = 4")
    write("pkg/net.py", f"from torch import nn\n{own_import}\ndef Net():\n    return nn.Conv2d(1, WIDTH, 3)")
    assert cli("pkg/net.py:Net", *DIGIT, "--json").json["totals"]["params"] == 40


def test_a_file_that_imports_nothing_from_its_package_does_not_run_it(cli, write):
    write("pkg/__init__.py", "import something_that_is_missing")
    write("pkg/net.py", "from torch import nn\nnet = nn.Conv2d(1, 4, 3)")
    assert cli("pkg/net.py:net", *DIGIT).status == 0
