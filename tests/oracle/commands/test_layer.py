"""`cnncalc layer --values` gives the numbers that PyTorch gives."""

import json

import pytest
import torch
import torch.nn.functional as F
from support.random_specs import Dice


def whole_numbers(dice, *shape):
    values = [dice.randint(-9, 9) for _ in range(torch.Size(shape).numel())]
    return torch.tensor(values, dtype=torch.float64).view(shape)


def each_axis(dice, rank, *choices):
    return [dice.choice(choices) for _ in range(rank)]


@pytest.fixture
def worked(cli, write):
    def output(type, x, **file):
        write("values.json", json.dumps({"input": x.tolist(), **file}))
        shape = "x".join(map(str, x.shape))
        result = cli("layer", type, "--values", "values.json", "-i", shape, "--layout", "channels_first", "--json")
        assert result.status == 0, result
        return torch.tensor(result.json["values"]["output"], dtype=torch.float64)

    return output


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("seed", range(45))
def test_convolution(seed, worked):
    dice, rank = Dice(seed), 1 + seed % 3
    groups, reads = dice.randint(1, 2), dice.randint(1, 2)
    x = whole_numbers(dice, groups * reads, *each_axis(dice, rank, 5, 6))
    kernels = whole_numbers(dice, groups * dice.randint(1, 2), reads, *each_axis(dice, rank, 1, 2, 3))
    bias = whole_numbers(dice, len(kernels)) / 4 if dice.chance(0.5) else None
    options = {"groups": groups, "dilation": each_axis(dice, rank, 1, 2)}
    if dice.chance(0.3):
        options["padding"] = dice.choice(["same", "valid"])
    else:
        options |= {"stride": each_axis(dice, rank, 1, 2, 3), "padding": each_axis(dice, rank, 0, 1, 2)}
    ours = worked("conv", x, kernels=kernels.tolist(), bias=bias is not None and bias.tolist(), **options)
    assert torch.equal(ours, getattr(F, f"conv{rank}d")(x, kernels, bias, **options))


@pytest.mark.parametrize("kind", ["max", "avg"])
@pytest.mark.parametrize("seed", range(30))
def test_pooling(seed, kind, worked):
    dice, rank = Dice(seed), 1 + seed % 3
    x = whole_numbers(dice, dice.randint(1, 2), *each_axis(dice, rank, 5, 6, 7))
    kernel = each_axis(dice, rank, 1, 2, 3)
    options = {"kernel_size": kernel, "padding": [dice.randint(0, each // 2) for each in kernel]}
    options |= dice.some(0.6, stride=each_axis(dice, rank, 1, 2, 3), ceil_mode=True)
    options |= dice.some(0.5 * (kind == "max"), dilation=each_axis(dice, rank, 1, 2))
    torch.testing.assert_close(worked(f"{kind}pool", x, **options), getattr(F, f"{kind}_pool{rank}d")(x, **options))


def test_a_mean_leaves_out_the_padding_of_same(worked):
    x = whole_numbers(Dice(0), 2, 5, 7)
    theirs = F.avg_pool2d(x, 3, 2, 1, count_include_pad=False)
    torch.testing.assert_close(worked("avgpool", x, kernel=3, stride=2, padding="same"), theirs)
