"""What one build remembers for the next, which are syntax trees and layers, never changes a result."""

import pytest
from support.read_and_run import IMPORTS, errors_of, module_source, read_network, rows_of

import cnncalc

IMAGE = (4, 8, 8)


@pytest.fixture
def read(tmp_path):
    def read_module(constructor, forward="return self.second(self.first(x))"):
        path = tmp_path / "net.py"
        path.write_text(module_source(constructor, forward), encoding="utf-8")
        return read_network(path, "Net", IMAGE)

    return read_module


def test_a_changed_file_is_parsed_again(tmp_path):
    (tmp_path / "net.py").write_text(IMPORTS + "from sizes import N\nmodel = nn.Conv2d(4, N, 1)\n", encoding="utf-8")
    for filters in (2, 3, 2):
        (tmp_path / "sizes.py").write_text(f"N = {filters}\n", encoding="utf-8")
        assert cnncalc.analyze(f"{tmp_path / 'net.py'}:model", IMAGE).totals.params == filters * (4 + 1)


def test_files_with_the_same_text_keep_their_own_places(tmp_path):
    for name in ("left", "right"):
        (tmp_path / f"{name}.py").write_text(
            module_source("self.conv = nn.Conv2d(4, 2, 1)", "return self.conv(x)"), encoding="utf-8"
        )
    (tmp_path / "net.py").write_text(
        IMPORTS + "import left, right\nmodel = nn.Sequential(left.Net(), right.Net())\n", encoding="utf-8"
    )
    (error,) = errors_of(read_network(tmp_path / "net.py", "model", IMAGE))
    assert error.at.file.name.endswith("right.py")


def test_a_second_build_has_the_same_rows(read):
    constructor = "self.first = nn.Conv2d(4, 6, 3, 2)\nself.second = nn.BatchNorm2d(6, eps=0.0123)"
    assert rows_of(read(constructor)) == rows_of(read(constructor))


@pytest.mark.parametrize(
    ("change", "shape", "params"),
    [
        ("pass", (4, 8, 8), 2 * 148),
        ("self.second.stride = (2, 1)", (4, 4, 8), 2 * 148),
        ("self.second.bias = None", (4, 8, 8), 148 + 144),
        ("self.second.weight = self.first.weight", (4, 8, 8), 148 + 4),
        ("self.second.bias = None\nself.second.weight = nn.Parameter(torch.zeros(2, 4, 5, 5))", (2, 6, 6), 148 + 200),
    ],
)
def test_a_convolution_that_was_made_like_an_earlier_one_may_differ(read, change, shape, params):
    network = read(f"self.first = nn.Conv2d(4, 4, 3, padding=1)\nself.second = nn.Conv2d(4, 4, 3, padding=1)\n{change}")
    assert (network.nodes[-1].shape, network.total().params) == (shape, params)


def test_a_stride_that_equals_an_earlier_one_must_still_be_whole(read):
    network = read("self.first = nn.Conv2d(4, 4, 1)\nself.second = nn.Conv2d(4, 4, 1)\nself.second.stride = (1.0, 1.0)")
    (error,) = errors_of(network)
    assert "needs a whole number" in error.message


def test_a_stride_that_unread_code_may_have_changed_is_not_taken_for_an_earlier_one(read):
    network = read(
        "self.first = nn.Conv2d(4, 4, 1)\nself.second = nn.Conv2d(4, 4, 1)\n"
        "self.first.stride = [1, 1]\nself.second.stride = [1, 1]\n"
        "import mystery\nmystery.change(self.second.stride)"
    )
    (error,) = errors_of(network)
    assert "mystery.change" in error.message


def test_a_known_layer_still_checks_its_input(read):
    (error,) = errors_of(read("self.first = nn.Conv2d(4, 6, 1)\nself.second = nn.Conv2d(4, 6, 1)"))
    assert (error.code, error.layer) == ("input-mismatch", "second")


def test_a_repair_that_was_tried_is_not_remembered(tmp_path):
    path = tmp_path / "net.py"
    path.write_text(IMPORTS + "model = nn.Sequential(nn.Conv2d(11, 13, 1), nn.BatchNorm2d(13))\n", encoding="utf-8")
    with pytest.raises(cnncalc.SpecError):
        cnncalc.analyze(path, "4x8x8")
    assert cnncalc.analyze(path, "11x8x8", layout="channels_first").totals.params == 13 * (11 + 1) + 2 * 13
