"""The batch axis and the dynamic axes of an ONNX file's inputs."""

import onnx
import pytest
from support.onnx_models import model_of, report_of


@pytest.mark.parametrize("shape", ["4,9,10", "4,H,W"])
def test_an_image_without_a_batch_axis_is_one_sample(shape, tmp_path):
    model = model_of("u = Unsqueeze(x, a) c = Conv(u, w) y = Squeeze(c, a)", f"float[{shape}] x", a=[0], w=(4, 4, 3, 3))
    model.graph.output[0].type.CopyFrom(onnx.helper.make_tensor_type_proto(1, [4, "h", "w"]))
    assert report_of(model, tmp_path, "4x9x10").totals.macs == 144 * 56


def test_inputs_share_a_named_axis(tmp_path):
    model = model_of("y = Concat<axis=1>(x, mask)", "float[N,length] x, float[N,length] mask")
    assert report_of(model, tmp_path, "12").outputs[0].shape == (24,)
