"""`layer`."""

import random
from itertools import product

import pytest
from support import ROOT


def layer(cli, words):
    return cli("layer", *words.split(), "--json").json


@pytest.mark.parametrize(
    ("words", "shape", "params"),
    [
        ("conv --input 3x224x224 --filters 64 --kernel 7 --stride 2 --padding 3", [64, 112, 112], 9472),
        ("Conv2D --input 8x9x3 --layout HWC --filters=2 --kernel-size 1x3 --no-use-bias", [2, 8, 7], 18),
        ("maxpool 2 --ceil --input 1x5x5", [1, 3, 3], 0),
        ("slice --start -2 --input 8", [2], 0),
        ("concat --input 3x4x4 --input 5x4x4", [8, 4, 4], 0),
        ("dense 3 --input 4 --norm layer", [3], 21),
    ],
)
def test_one_layer(cli, words, shape, params):
    report = layer(cli, words)
    assert (report["outputs"][0]["shape"], report["totals"]["params"]) == (shape, params)


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("conv", 0),
        ("cnov --input 4", 2),
        ("conv --filters 2", 2),
        ("dense --unts 2 --input 4", 2),
        ("dense 2 --units 2 --input 4", 2),
        ("add --input 4", 2),
        ("relu --input 1x4x4 --want 2", 2),
        ("relu --input 4 --sharing", 2),
        ("maxpool 5 --input 1x4x4", 1),
        ("conv --input 1x4x4", 1),
    ],
)
def test_status(cli, words, status):
    assert cli("layer", *words.split()).status == status


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("conv --input 3x224x224 --kernel 7 --want 112x112", {"stride": 2, "padding": 3}),
        ("conv --input 3x32x32 --stride 1 --padding 0 --want 6x28x28", {"kernel": 5}),
        ("conv --input 1x100x100 --stride 1 --padding 0 --want 41x71", {"kernel": [60, 30]}),
        ("conv --input 3x32x32 --kernel 4 --stride 1 --want 32", {"padding": [[1, 2], [1, 2]]}),
        ("maxpool --input 3x224x224 --want 7", {"kernel": 32, "stride": 32, "padding": 0}),
        ("conv_transpose --input 3x7x7 --kernel 3 --stride 2 --want 14", {"padding": 1, "output_padding": 1}),
    ],
)
def test_the_simplest_answer_is_first(cli, words, first):
    assert layer(cli, words)["solutions"][0] == first


def can_give(size, want, given):
    """Whether any choice of the options that are not given turns a length of `size` into `want`, by trying them all."""
    kernels = [given["kernel"]] if "kernel" in given else range(1, 130)
    strides = [given["stride"]] if "stride" in given else range(1, 130)
    total_paddings = [2 * given["padding"]] if "padding" in given else range(260)
    for kernel, stride, padding in product(kernels, strides, total_paddings):
        window_starts = range(0, size + padding - kernel + 1, stride)
        if len(window_starts) == want:
            return True
    return False


def test_there_is_an_answer_exactly_when_trying_everything_finds_one(cli):
    rng = random.Random(0)
    for _ in range(120):
        size = rng.randint(5, 40)
        want = rng.randint(1, 40)
        choices = [("kernel", rng.randint(1, 7)), ("stride", rng.randint(1, 4)), ("padding", rng.randint(0, 3))]
        given = dict(rng.sample(choices, 2))
        options = " ".join(f"--{name} {value}" for name, value in given.items())
        report = layer(cli, f"conv 1 --input 1x{size} --layout CL {options} --want {want}")
        assert report["ok"] == can_give(size, want, given), (size, want, given)
        if report["ok"]:
            assert report["outputs"][0]["shape"] == [1, want]
        else:
            assert report["diagnostics"][0]["code"] == "no-solution"


def test_without_filters_there_are_no_counts(cli):
    assert "params" not in cli("layer", "conv", "--input", "3x8x8", "--want", "4").out


def test_sharing(cli):
    rows = layer(cli, "conv --input 1x1000x1000 --filters 1 --kernel 10 --padding same --no-bias --sharing")["sharing"]
    assert [row["params"] for row in rows] == [10**12, 10**8, 100]


def test_the_windows_are_drawn_on_a_small_input_only(cli):
    words = ["layer", "maxpool", "2", "--padding", "1", "--input"]
    assert "  ▪ ▪ · ·    · · ▪ ▪\n  ▪ ■ □ ·    · □ ■ ▪\n  · □ □ ·    · □ □ ·\n" in cli(*words, "1x2x2").out
    assert "■" not in cli(*words, "1x64x64").out


IMAGE = "input: [[1, -1, 0], [-1, -2, 2], [1, 2, -2]]\n"


@pytest.mark.parametrize(
    ("words", "text", "output"),
    [
        ("conv", IMAGE + "kernel: [[-1, 1, 2], [1, -1, 3], [0, -1, -2]]", [[[7]]]),
        ("conv --dilation 2", IMAGE + "kernels: [[[1, 1], [1, 1]], [[0.1, 0], [0, 0.2]]]\nbias: 1", [[[1]], [[0.7]]]),
        ("conv --stride 2", IMAGE + "kernel: [[1, 2], [3, 4]]\npadding: 1", [[[4, -3], [2, -2 + 4 + 6 - 8]]]),
        ("conv --groups 2", "input: [[[1, 2]], [[3, 4]]]\nkernels: [[[1, 1]], [[1, -1]]]", [[[3]], [[-1]]]),
        ("conv", '{"input": [1, 2, 3], "kernel": [1, -1]}', [[-1, -1]]),
        ("maxpool 2 --padding 1", "input: [[-1, -2], [-3, -4]]", [[[-1, -2], [-3, -4]]]),
        ("avgpool 2 --padding 1", "input: [[4, 8], [12, 16]]", [[[1, 2], [3, 4]]]),
        ("avgpool 2 --ceil", "input: [1, 2, 4]", [[1.5, 4]]),
    ],
)
def test_values(cli, write, words, text, output):
    write("values.yaml", text)
    assert layer(cli, f"{words} --values values.yaml")["values"]["output"] == output


def test_the_example_shows_products_sums_and_bias(cli):
    text = cli("layer", "conv", "--values", ROOT / "examples/convolution.yaml").out
    assert "channel 0  1×1 + (−1)×0 + (−1)×0 + (−2)×(−1) = 1 + 0 + 0 + 2 = 3\n" in text
    assert "channels   3 + 1 = 4\n  bias       4 + 1 = 5\n" in text


@pytest.mark.parametrize(
    "text",
    [
        IMAGE,
        "input: [[1, 2], [3]]\nkernel: [[1]]",
        "input: [[1 2]]\nkernel: [[1]]",
        "input: [[[1]], [[2]]]\nkernel: [[1]]",
        IMAGE + "kernel: [[1]]\nbias: [1, 2]",
    ],
)
def test_a_wrong_file_of_values_is_pointed_at(cli, write, text):
    result = cli("layer", "conv", "--values", write("values.yaml", text).name)
    assert result.status == 1
    assert result.err.startswith("values.yaml:")


def test_short_options_and_numbers_with_spaces_between(cli):
    words = "layer conv -i 1x8x8 --filters 2 -k 3 5 -s 2 -p 1 1 -f json"
    assert cli(*words.split()).json["outputs"][0]["shape"] == [2, 4, 3]
    assert "'-x' belongs to no option" in cli(*words.split(), "-x").err


def test_sizes_need_no_filters_and_then_no_count_is_given(cli):
    shown = cli("layer", "conv", "-i", "3x8x8", "-k", 3).out
    assert "+ 1 = 6" in shown
    assert "params" not in shown
    assert cli("layer", "conv", "-i", "3x8x8", "-k", 5, "--want", "same", "--json").json["solutions"][0]["padding"] == 2
