"""The size search gives what a rebuild would, and rebuilds only where the layers depend on sizes."""

import pytest
from support.size_replay import assert_replay_equals_rebuild
from support.yolo_files import POCKET_CFG, cfg

from cnncalc.core.request import Request
from cnncalc.sources.opening import open_source


@pytest.mark.parametrize(
    "sections",
    [
        "[reorg] stride=2",
        "[reorg] extra=1 [connected]",
        "[conv] size=14 stride=3",
        "[maxpool] size=5 stride=3 padding=0",
        "[local] size=12 stride=4",
        "[conv] [conv] stride=2 [shortcut] from=0",
        "[conv] [conv] size=3 [shortcut] from=0",
        "[conv] [crop] crop_height=13 crop_width=13 [shortcut] from=0",
        "[conv] [maxpool] stride=13 [upsample] stride=13 [shortcut] from=0",
        "[conv] filters=2 [conv] filters=5 [shortcut] from=0 weights_type=per_channel",
        "[conv] [connected] [shortcut] from=0",
        "[maxpool] stride=13 [upsample] stride=13 [crop] crop_height=1 crop_width=1 [route] layers=0 [sam] from=2",
        "[conv] [crop] crop_height=1 crop_width=1 [scale_channels] from=0",
        "[conv] filters=2 [detection] side=13 classes=0",
        "[conv] [maxpool] stride=2 [upsample] [route] layers=0,2",
    ],
)
def test_replay_equals_rebuild_where_layers_depend_on_sizes(write, sections):
    assert_replay_equals_rebuild(open_source(write("net.cfg", cfg(sections))), must_replay=False)


@pytest.mark.parametrize(
    "text",
    [
        POCKET_CFG,
        cfg("[conv] stride=2 [conv] size=3 pad=1 batch_normalize=1 [shortcut] from=0 [conv] [shortcut] from=-2"),
        cfg("[conv] filters=8 [avgpool] [conv] filters=8 [scale_channels] from=0 [shortcut] from=0"),
        cfg("[conv] filters=8 [route] layers=0 groups=2 [logistic] [sam] from=1 [shortcut] from=0"),
    ],
    ids=["detector", "residual", "squeeze-and-excite", "fewer channels"],
)
def test_usual_networks_depend_on_no_spatial_size(write, text):
    blueprint = open_source(write("net.cfg", text))
    network = blueprint.build(Request())
    assert network.complete
    assert {axis for _, axis in network.size_dependencies} == {0}
    assert_replay_equals_rebuild(blueprint)
