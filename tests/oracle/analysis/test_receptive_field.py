"""The receptive field against derivatives, on small modules and on seeded random programs."""

import random

import pytest
import torch
import torch.nn.functional as F
from support.torch_modules import Lambda
from torch import nn

import cnncalc

CHANNELS = 4
SIZE = 72
MARGIN = 8  # units that see a pixel this near a border, and so perhaps across the seam of a roll, are left out


@torch.no_grad()
def measured_field(module, shape):
    """Finds the widest span that any output value sees, by changing one row or column of the input at a time."""
    torch.manual_seed(0)
    module = module.double().eval()
    image = torch.rand(1, *shape, dtype=torch.float64)
    output = module(image)
    field = []
    for axis, size in enumerate(shape[1:], 2):
        is_reached = torch.stack([module(changed(image, axis, position)) != output for position in range(size)])
        first = is_reached.int().argmax(0)
        last = size - 1 - is_reached.flip(0).int().argmax(0)
        is_inside = is_reached.any(0) & (first >= MARGIN) & (last < size - MARGIN)
        spans = (last - first + 1)[is_inside]
        field.append(int(spans.max()) if len(spans) else None)
    return tuple(field)


def changed(image, axis, position):
    """Copies an image, with one row or column changed."""
    copy = image.clone()
    line = copy.select(axis, position)
    line += torch.rand_like(line)
    return copy


def last_layer(module, shape):
    report = cnncalc.analyze(module, input=shape)
    assert report.ok, report.diagnostics
    return report.layers[-1]


def conv(kernel=3, channels=CHANNELS, filters=CHANNELS, **options):
    return nn.Conv2d(channels, filters, kernel, **{"padding": kernel // 2} | options)


def step(function, **members):
    """A module whose function gets the tensor first, and then the members in order."""
    return Lambda(lambda module, x: function(x, *[getattr(module, name) for name in members]), **members)


def resize(**options):
    return step(lambda x: F.interpolate(x, **options))


def residual(*branch):
    return step(lambda x, inner: x + inner(x), inner=nn.Sequential(*branch))


def channels_last(*inner):
    return step(lambda x, inner: inner(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2), inner=nn.Sequential(*inner))


def as_tokens(*inner):
    def forward(x, inner):
        return inner(x.flatten(2).transpose(1, 2)).transpose(1, 2).reshape(x.shape)

    return step(forward, inner=nn.Sequential(*inner))


def in_windows(size, inner, order=(0, 2, 4, 1, 3, 5)):
    """Moves windows to the batch axis and back."""

    def forward(x, inner):
        batch, channels, height, width = x.shape
        windows = x.reshape(batch, channels, height // size, size, width // size, size).permute(order)
        result = inner(windows.reshape(-1, *windows.shape[3:])).reshape(windows.shape)
        return result.permute([order.index(axis) for axis in range(6)]).reshape(x.shape)

    return step(forward, inner=inner)


def attention(product="matmul"):
    def forward(x, project):
        batch, length, channels = x.shape
        query, key, value = project(x).reshape(batch, length, 3, 2, channels // 2).permute(2, 0, 3, 1, 4).unbind(0)
        if product == "matmul":
            mixed = (query @ key.transpose(-2, -1)).softmax(-1) @ value
        elif product == "einsum":
            scores = torch.einsum("bhqd,bhkd->bhqk", query, key).softmax(-1)
            mixed = torch.einsum("bhqk,bhkd->bhqd", scores, value)
        else:
            mixed = F.scaled_dot_product_attention(query, key, value)
        return mixed.transpose(1, 2).reshape(batch, length, channels)

    return as_tokens(step(forward, project=nn.Linear(CHANNELS, 3 * CHANNELS)))


def roll(shift):
    return step(lambda x: x.roll((shift, -shift), (2, 3)))


def flipped(inner):
    return step(lambda x, inner: inner(x.flip(2, 3)).flip(2, 3), inner=inner)


def transposed(inner):
    return step(lambda x, inner: inner(x.transpose(2, 3)).transpose(2, 3), inner=inner)


def stacked(axis, reduce):
    return step(lambda x, a, b: reduce(torch.stack([a(x), b(x)], axis), axis), a=conv(1), b=conv(3))


def written_out_shuffle(factor):
    def forward(x):
        batch, _, height, width = x.shape
        blocks = x.reshape(batch, CHANNELS, factor, factor, height, width).permute(0, 1, 4, 2, 5, 3)
        return blocks.reshape(batch, CHANNELS, height * factor, width * factor)

    return nn.Sequential(conv(1, filters=CHANNELS * factor**2), step(forward))


def written_out_unshuffle(factor, groups=1):
    def forward(x):
        batch, channels, height, width = x.shape
        blocks = x.reshape(batch, channels, height // factor, factor, width // factor, factor)
        return blocks.permute(0, 3, 5, 1, 2, 4).reshape(batch, -1, height // factor, width // factor)

    return nn.Sequential(step(forward), conv(1, channels=CHANNELS * factor**2, groups=groups))


def patch_merging():
    def forward(x):
        return torch.cat([x[:, 0::2, 0::2], x[:, 1::2, 0::2], x[:, 0::2, 1::2], x[:, 1::2, 1::2]], -1)

    return channels_last(step(forward), nn.LayerNorm(4 * CHANNELS), nn.Linear(4 * CHANNELS, CHANNELS))


def with_class_token():
    def forward(tokens, norm):
        return norm(torch.cat([torch.ones_like(tokens[:, :1]), tokens], 1))[:, 1:]

    return as_tokens(step(forward, norm=nn.LayerNorm(CHANNELS)))


def slow_branch(mode, **options):
    return residual(conv(3, stride=2), resize(scale_factor=2, mode=mode, **options))


MODULES = {
    "convnext": lambda: residual(conv(7, groups=4), channels_last(nn.LayerNorm(4), nn.Linear(4, 4))),
    "tokens": lambda: residual(conv(5), as_tokens(nn.LayerNorm(4), nn.Linear(4, 4))),
    "class token": with_class_token,
    "transposed": lambda: transposed(nn.Conv2d(4, 4, (1, 5), stride=(1, 2))),
    "roll": lambda: residual(roll(5), conv()),
    "roll the long way round": lambda: residual(roll(SIZE - 3)),
    "rolls that add up to a whole turn": lambda: residual(roll(SIZE // 3), roll(SIZE // 3), roll(SIZE // 3 + 2)),
    "shift by concatenation": lambda: residual(step(lambda x: torch.cat([x[..., 3:], 0 * x[..., -3:]], 3))),
    "roll by concatenation": lambda: residual(step(lambda x: torch.cat([x[..., 3:], x[..., :3]], 3))),
    "flip": lambda: residual(flipped(nn.Sequential(nn.ZeroPad2d((3, 0, 1, 0)), nn.Conv2d(4, 4, (2, 4))))),
    "stack on the batch axis": lambda: stacked(0, torch.sum),
    "stack last": lambda: stacked(-1, torch.mean),
    "one of a stack": lambda: stacked(1, lambda x, axis: x.select(axis, 0)),
    "half of a concatenation": lambda: step(lambda x, a: torch.cat([x, a(x)], 1).tanh().chunk(2, 1)[0], a=conv(5)),
    "interleaved": lambda: stacked(-1, lambda x, axis: x.flatten(3)),
    "strided slice": lambda: step(lambda x: x[:, ::2, 1::3, ::2].repeat(1, 2, 1, 1)),
    "mean of channels": lambda: step(lambda x, a: x * a(x).mean(1).unsqueeze(1), a=conv(5)),
    "pixel shuffle": lambda: written_out_shuffle(3),
    "pixel unshuffle": lambda: written_out_unshuffle(3),
    "pixel unshuffle, read in groups": lambda: written_out_unshuffle(2, groups=2),
    "patch merging": patch_merging,
    "repeated pixels": lambda: step(lambda x: x.repeat_interleave(2, 2).repeat_interleave(3, 3)),
    "expanded pixels": lambda: step(lambda x: x[..., None].expand(-1, -1, -1, -1, 2).flatten(3)),
    "convolutions in windows": lambda: in_windows(4, nn.Sequential(conv(5), conv(5))),
    "pooling in windows": lambda: in_windows(6, step(lambda x: x * x.mean((2, 3), keepdim=True))),
    "norm in windows": lambda: in_windows(4, nn.GroupNorm(2, 4)),
    "window attention": lambda: residual(in_windows(4, attention())),
    "window attention by einsum": lambda: residual(in_windows(4, attention("einsum"))),
    "shifted windows": lambda: nn.Sequential(
        residual(in_windows(6, attention("fused"))), residual(roll(-3), in_windows(6, attention()), roll(3))
    ),
    "windows sliced out": lambda: step(lambda x: torch.stack(x.split(6, 3), 3).sum(4)),
    "unfold": lambda: step(lambda x: x.unfold(2, 5, 2).unfold(3, 3, 3).tanh().sum((-1, -2))),
    "one tap of an unfold": lambda: step(lambda x: x[..., :-4] + x.unfold(3, 5, 1)[..., 3]),
    "im2col": lambda: nn.Sequential(
        nn.Unfold((3, 2), dilation=(2, 1), padding=(2, 0), stride=2),
        nn.Unflatten(2, (SIZE // 2, SIZE // 2)),
        conv(1, channels=6 * CHANNELS),
    ),
    "padded tokens": lambda: as_tokens(step(lambda tokens: F.pad(tokens, (0, 0, 2, 1)).tanh()[:, 2:-1])),
    "padded between shuffled pixels": lambda: step(lambda x: F.pad(x[..., None], (0, 1)).flatten(3)),
    "antialiased": lambda: resize(scale_factor=0.25, mode="bilinear", antialias=True),
    "antialiased bicubic": lambda: resize(size=(29, 100), mode="bicubic", antialias=True),
    "area": lambda: resize(size=(20, 100), mode="area"),
    "aligned corners": lambda: slow_branch("bilinear", align_corners=True),
    "aligned corners, bicubic": lambda: resize(size=(30, 90), mode="bicubic", align_corners=True),
    "adaptive pooling": lambda: nn.AdaptiveAvgPool2d((18, 25)),
    "padding of channels": lambda: step(lambda x: F.pad(x[:, :2], (1, 0, 0, 0, 1, 1))),
}


@pytest.mark.parametrize("name", MODULES)
def test_against_derivatives(name):
    module = nn.Sequential(conv(), MODULES[name](), conv())
    shape = (CHANNELS, SIZE, SIZE)
    layer = last_layer(module, shape)
    assert layer.receptive_field == measured_field(module, shape)
    assert not layer.global_context


def random_step(rng, size):
    """Picks a step for maps of this size, and gives the size after it."""
    window = rng.choice([length for length in (1, 2, 3, 4) if size % length == 0])
    steps = [
        (conv(rng.choice([1, 3])), size),
        (residual(conv(), channels_last(nn.LayerNorm(4), nn.Linear(4, 4))), size),
        (residual(as_tokens(nn.Linear(4, 4)), roll(rng.choice([-1, 1]))), size),
        (flipped(nn.Sequential(nn.ZeroPad2d((1, 0, 0, 1)), nn.Conv2d(4, 4, 2))), size),
        (residual(transposed(nn.Conv2d(4, 4, (1, 3), padding=(0, 1)))), size),
        (stacked(rng.choice([0, 1, 2, -1]), torch.sum), size),
        (residual(in_windows(window, attention(rng.choice(["matmul", "einsum", "fused"])))), size),
        (in_windows(window, conv()), size),
        (with_class_token(), size),
        (step(lambda x: x[:, :, 1:, :-1]), size - 1),
    ]
    if size <= SIZE:
        steps.append((written_out_shuffle(2), 2 * size))
        steps.append((resize(scale_factor=1.5, mode="bilinear"), size * 3 // 2))
    if size >= SIZE and size % 2 == 0:
        steps.append((written_out_unshuffle(2), size // 2))
        steps.append((patch_merging(), size // 2))
        steps.append((resize(scale_factor=0.5, mode="bilinear", antialias=True), size // 2))
        steps.append((nn.AdaptiveAvgPool2d(size * 2 // 3), size * 2 // 3))
    return rng.choice(steps)


@pytest.mark.parametrize("seed", range(30))
def test_random_programs(seed):
    rng = random.Random(seed)
    torch.manual_seed(seed)
    module = nn.Sequential()
    size = SIZE
    for _ in range(4):
        next_step, size = random_step(rng, size)
        module.append(next_step)
    module.append(conv(1))
    shape = (CHANNELS, SIZE, SIZE)
    assert last_layer(module, shape).receptive_field == measured_field(module, shape)


@pytest.mark.parametrize(
    "make",
    [
        lambda: step(lambda x: x * x.mean((2, 3), keepdim=True).sigmoid()),
        lambda: step(lambda x: x * x.mean(3, keepdim=True)),
        lambda: residual(attention()),
        lambda: residual(attention("fused")),
        lambda: residual(in_windows(4, attention(), order=(0, 3, 5, 1, 2, 4))),
        lambda: residual(step(lambda x: x.cumsum(2))),
        lambda: nn.GroupNorm(2, 4),
        lambda: nn.InstanceNorm2d(4),
        lambda: as_tokens(nn.Softmax(1)),
    ],
)
def test_a_global_path_is_marked_and_left_out(make):
    layer = last_layer(nn.Sequential(conv(), make(), conv()), (CHANNELS, 16, 16))
    assert layer.receptive_field == (5, 5)
    assert layer.global_context


@pytest.mark.parametrize(
    "function",
    [
        lambda x: F.grid_sample(x, x[:, :2].permute(0, 2, 3, 1), align_corners=False),
        lambda x: x.gather(3, x.argsort(3)),
        lambda x: x.roll(5),
    ],
)
def test_a_path_that_cannot_be_followed_makes_the_field_unknown(function):
    layer = last_layer(nn.Sequential(conv(), residual(step(function)), conv()), (CHANNELS, 16, 16))
    assert layer.receptive_field is None
    assert not layer.global_context


def test_a_reshape_keeps_the_place_of_the_batch_axis():
    def interleave_halves(x):
        halves = x.reshape(1, CHANNELS, SIZE, 2, SIZE // 2).permute(0, 3, 1, 2, 4).reshape(2, CHANNELS, SIZE, -1)
        return halves.tanh().permute(1, 2, 3, 0).reshape(1, CHANNELS, SIZE, SIZE)

    module = nn.Sequential(step(interleave_halves), conv())
    shape = (CHANNELS, SIZE, SIZE)
    assert last_layer(module, shape).receptive_field == measured_field(module, shape)


class ChannelsLast(nn.Module):
    """Takes and gives images with the channels last."""

    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(3, 3, (3, 7), groups=3)

    def forward(self, x):
        x = x / 255
        padded = F.pad(x.permute(0, 3, 1, 2), (3, 3, 1, 1))
        return x + self.conv(padded).permute(0, 2, 3, 1)


def test_a_channels_last_input_has_its_field_along_height_and_width():
    assert cnncalc.analyze(ChannelsLast(), (20, 30, 3)).layers[-1].receptive_field == (3, 7)


@pytest.mark.filterwarnings("ignore")
def test_a_channels_last_input_of_an_onnx_file(tmp_path):
    pytest.importorskip("onnx")
    path = tmp_path / "model.onnx"
    torch.onnx.export(ChannelsLast(), torch.zeros(1, 20, 30, 3), path, dynamo=False)
    assert cnncalc.analyze(path).layers[-1].receptive_field == (3, 7)
