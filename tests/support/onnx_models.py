"""Small ONNX models, written in ONNX's text format."""

from pathlib import Path

import numpy as np
import onnx

from cnncalc import analyze
from cnncalc.core.files import Files
from cnncalc.importers import ModelFile
from cnncalc.importers.onnx import read

IMAGE_INPUT = "float[1,4,9,10] x"


def model_of(nodes, inputs=IMAGE_INPUT, opset=22, **initializers):
    """Makes a model whose output is `y`. A tuple among the initializers is the shape of float weights."""
    header = f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1]>'
    model = onnx.parser.parse_model(f"{header} net ({inputs}) => (float[] y) {{ {nodes} }}")
    for name, value in initializers.items():
        array = np.ones(value, "f4") if isinstance(value, tuple) else np.asarray(value)
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    return model


def saved(model, folder):
    """Writes a model, or any bytes, to a file and gives its path."""
    path = Path(folder) / "net.onnx"
    path.write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
    return path


def report_of(model, folder, *arguments, **options):
    return analyze(saved(model, folder), *arguments, **options)


def blueprint_of(path):
    return read(ModelFile(Path(path), Files()))


# Nodes and initializers, for an input of 1×4×9×10. Any weights are `w`.
SMALL_GRAPHS = [
    ('y = Conv<auto_pad="SAME_LOWER", strides=[2,3], group=2>(x, w)', {"w": (6, 2, 4, 3)}),
    ("y = Conv<pads=[0,1,2,3], dilations=[2,1]>(x, w)", {"w": (6, 4, 3, 3)}),
    ("y = ConvTranspose<strides=[2,2], pads=[1,0,1,0], output_padding=[1,0]>(x, w)", {"w": (4, 5, 3, 3)}),
    ('y = ConvTranspose<strides=[2,2], auto_pad="SAME_UPPER">(x, w)', {"w": (4, 5, 3, 3)}),
    ("y = MaxPool<kernel_shape=[2,2], strides=[2,2], pads=[1,1,1,1], ceil_mode=1>(x)", {}),
    ("y = AveragePool<kernel_shape=[3,2]>(x)", {}),
    ("y = Resize(x, , s)", {"s": np.float32([1, 1, 1.5, 0.5])}),
    ("y = Slice(x, a, b, c, d)", {"a": [-1, 1], "b": [-100, 100], "c": [2, 3], "d": [-2, 3]}),
    ("y = Pad(x, p)", {"p": [0, 1, 2, 0, 0, 0, 1, 3]}),
    ("y, z = Split<axis=2, num_outputs=2>(x)", {}),
    ("y = DepthToSpace<blocksize=2>(x)", {}),
    ('y = Einsum<equation="bchw,dc->bdw">(x, w)', {"w": (7, 4)}),
    ("s = Shape<end=2>(x) t = Concat<axis=0>(s, r) y = Reshape(x, t)", {"r": [-1, 5]}),
    ("y = CenterCropPad<axes=[2,3]>(x, s)", {"s": [6, 12]}),
    ("s = SplitToSequence<axis=1>(x) y = ConcatFromSequence<axis=2, new_axis=1>(s)", {}),
    ("y = DeformConv<strides=[4,4]>(x, w, grid)", {"w": (6, 4, 3, 3), "grid": (1, 18, 2, 2)}),
    ("y = ReduceMean<keepdims=0>(x, a)", {"a": [1, -1]}),
    ("s = Shape(x) p = MaxPool<kernel_shape=[2,2], strides=[2,2]>(x) r = Resize(p, , , s) y = Add(r, x)", {}),
    ("p = GlobalAveragePool(x) f = Flatten(p) y = Gemm(f, w)", {"w": (4, 3)}),
]
SMALL_GRAPH_IDS = [nodes for nodes, _ in SMALL_GRAPHS]
