"""For each reader, the comparison of the size search with a rebuild would notice if sizes went unrecorded."""

import torch.nn.functional as F
from support.onnx_models import blueprint_of, model_of, saved
from support.size_replay import assert_replay_needs_recording
from support.torch_modules import Lambda

from cnncalc.core.request import Request
from cnncalc.sources.opening import open_source


def test_the_search_of_a_pytorch_module_would_be_wrong_without_recording():
    module = Lambda(lambda _, x: F.avg_pool2d(x, x.shape[2:]))
    assert_replay_needs_recording(open_source(module), Request({0: (3, 8, 8)}))


def test_the_search_of_an_onnx_file_would_be_wrong_without_recording(tmp_path):
    model = model_of("s = Shape(x) p = MaxPool<kernel_shape=[2,2], strides=[2,2]>(x) y = Resize(p, , , s)")
    assert_replay_needs_recording(blueprint_of(saved(model, tmp_path)))
