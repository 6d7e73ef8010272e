"""The sizes that a model reads are recorded, so that a size search may replay its layers."""

import pytest
import torch
import torch.nn.functional as F
from support.size_replay import assert_replay_equals_rebuild
from support.torch_modules import IMAGE, Lambda

from cnncalc.core.request import Request
from cnncalc.importers.pytorch import bindings
from cnncalc.sources.opening import open_source

pytestmark = pytest.mark.filterwarnings("ignore")


SIZE_READERS = {
    "shape": lambda _, x: x if x.shape[2] > 4 else -x,
    "size": lambda _, x: x * x.size(-2),
    "numel": lambda _, x: x / x.numel(),
    "slice": lambda _, x: x[:, :, :100],
    "view": lambda _, x: x.view(-1, 192),
    "squeeze": lambda _, x: x.squeeze(),
    "mask": lambda _, x: x * torch.ones(8, 1),
    "reflection": lambda _, x: F.pad(x, (2, 2, 2, 2), "reflect"),
    "pooling to its own height": lambda _, x: F.adaptive_avg_pool2d(x, (None, 1)),
}


def depends_on_height(forward):
    network = open_source(Lambda(forward)).build(Request({0: IMAGE}))
    return (network.inputs[0], 1) in network.size_dependencies


@pytest.mark.parametrize("name", SIZE_READERS)
def test_a_model_that_depends_on_a_size_is_not_replayed_at_another(name):
    assert depends_on_height(SIZE_READERS[name])


def test_a_model_that_reads_only_its_batch_and_channels_is():
    assert not depends_on_height(lambda _, x: F.adaptive_avg_pool2d(x / x.size(1), 2).view(x.size(0), -1))


def pool_if(condition):
    """Makes a `forward` that takes another path, with another output, depending on a size."""
    return lambda _, x: F.max_pool2d(x, 2) if condition(x) else x.relu()


READ_BY_THE_MODEL = {
    "shape": pool_if(lambda x: x.shape[2] > 8),
    "unpacked size": pool_if(lambda x: min(*x.size()[2:]) > 8),
    "one axis": pool_if(lambda x: x.size(-1) % 2),
    "axis by keyword": pool_if(lambda x: x.size(dim=2) % 2),
    "numel": pool_if(lambda x: x.numel() > 200),
    "nelement": pool_if(lambda x: x.nelement() > 200),
    "numel as a function": pool_if(lambda x: torch.numel(x) > 200),
    "nbytes": pool_if(lambda x: x.nbytes > 800),
    "stride": pool_if(lambda x: x.stride(2) > 8),
    "shape of the data": pool_if(lambda x: x.data.shape[2] > 8),
    "after a layer": pool_if(lambda x: F.avg_pool2d(x, 3, 2, 1).size(2) > 4),
    "resizing to a size": lambda _, x: F.interpolate(F.max_pool2d(x, 2), size=x.shape[2:]),
    "padding to a multiple": lambda _, x: F.pad(x, (0, -x.size(3) % 4, 0, -x.size(2) % 4)),
    "pooling the whole map": lambda _, x: F.avg_pool2d(x, x.shape[2:]),
    "pooling to its own height": lambda _, x: F.adaptive_avg_pool2d(x, (None, 1)),
    "grid": lambda _, x: x + torch.arange(x.size(3)),
}
READ_BY_PYTORCH = {
    "slice": lambda _, x: x[:, :, :10, 0],
    "chunk": lambda _, x: x.chunk(2, 2)[-1],
    "unbind": lambda _, x: torch.stack(x.unbind(3), 1),
    "len": pool_if(lambda x: len(x[0, 0]) > 8),
    "view": lambda _, x: x.view(-1, 192),
    "view as": lambda _, x: x.flatten(1).view_as(x),
    "squeeze": lambda _, x: x.squeeze(),
    "expand as": lambda _, x: x.mean(2, keepdim=True).expand_as(x),
    "zeros like": lambda _, x: torch.cat([x, torch.zeros_like(x)], 2),
    "repeat": lambda _, x: x.repeat(1, 1, 2, 1),
    "roll": lambda _, x: x.roll(1, 2),
    "unfold": lambda _, x: F.unfold(x, 3),
    "mask": lambda _, x: x * torch.ones(8, 1),
    "reflection": lambda _, x: F.pad(x, (5, 5, 5, 5), "reflect"),
    "fractional scale": lambda _, x: F.interpolate(x, scale_factor=0.7),
    "recomputed scale": lambda _, x: F.interpolate(x, scale_factor=1.5, recompute_scale_factor=True),
    "area": lambda _, x: F.interpolate(x, scale_factor=0.5, mode="area"),
    "written through a view": lambda _, x: F.relu(x)[:, :, 2:].mul_(2),
}


def check_size_search(forward, must_replay=False):
    assert_replay_equals_rebuild(open_source(Lambda(forward)), Request({0: IMAGE}), must_replay=must_replay)


@pytest.mark.parametrize("name", READ_BY_THE_MODEL | READ_BY_PYTORCH)
def test_the_size_search_agrees_with_a_rebuild(name):
    check_size_search((READ_BY_THE_MODEL | READ_BY_PYTORCH)[name])


def test_a_model_that_reads_no_spatial_size_is_replayed():
    def forward(_, x):
        skip = torch.cat([x, F.interpolate(F.max_pool2d(x, 2), scale_factor=2)], 1)
        return (skip * 0.5).amax(1).view(x.size(0), -1)

    check_size_search(forward, must_replay=True)


@pytest.mark.parametrize("name", [name for name in READ_BY_THE_MODEL if name != "grid"])
def test_the_search_would_be_wrong_without_tracking(name, monkeypatch):
    monkeypatch.setattr(bindings, "track_sizes", lambda tensor, listener: None)
    with pytest.raises(AssertionError, match="the search gives"):
        check_size_search(READ_BY_THE_MODEL[name])
