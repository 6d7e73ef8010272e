"""An error in a constructor leaves the table of the layers before it."""

import pytest

NET = """from torch import nn
import os, other
class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Conv2d(3, 8, 3)
        self.second = {second}
        self.third = {third}
    def forward(self, x):
        return self.third(self.second(self.first(x)))
model = Net()
"""


@pytest.fixture
def read(cli, write):
    def rows_and_error_lines(text):
        write("net.py", text)
        report = cli("net.py", "--input", "3x8x8", "--json").json
        assert report["totals"] is None
        return [layer["name"] for layer in report["layers"]], [error["line"] for error in report["diagnostics"]]

    return rows_and_error_lines


@pytest.mark.parametrize(
    "second",
    ["nn.Conv2d(8, 8, 3, groups=3)", "nn.Linear(5)", "nn.Linear(6, os.x)", "other.Layer()", "Block()", "[][0]"],
)
def test_the_layers_before_the_error_are_shown(read, second):
    assert read(NET.format(second=second, third="nn.ReLU()")) == (["first"], [10])


def test_each_layer_that_cannot_be_made_is_reported(read):
    text = NET.format(second="nn.Sequential(nn.MaxPool2d(2), nn.Conv2d(8, 8, 3, groups=3))", third="nn.Linear(5)")
    assert read(text) == (["first", "second.0"], [10, 11])


def test_a_sequential_with_a_member_that_is_no_layer(read):
    assert read("from torch import nn\nmodel = nn.Sequential(nn.Conv2d(3, 8, 3), nn.ReLU)") == (["0"], [2])


@pytest.mark.parametrize("layer", ["nn.Linear(6, self.width)", "nn.Conv2d(8, 8, (self.width, 1))", "Wide(self.width)"])
def test_a_layer_whose_size_comes_of_an_error_has_no_error_of_its_own(read, layer):
    text = f"""from torch import nn
import os
class Wide(nn.Linear):
    def __init__(self, width):
        super().__init__(6, width)
class Net(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.width = width
        self.first = nn.Conv2d(3, 8, 3)
        self.second = {layer}
    def forward(self, x):
        return self.second(self.first(x))
import other
model = Net(other.width())
"""
    assert read(text) == (["first"], [15])
