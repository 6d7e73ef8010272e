"""Writes small Caffe files."""

from cnncalc.core.request import Request
from cnncalc.core.spans import SourceFile
from cnncalc.importers.caffe.blueprint import CaffeBlueprint
from support.paths import ROOT

_DATA = ROOT / "tests" / "data" / "caffe"
POCKET = (_DATA / "pocket.prototxt").read_text(encoding="utf-8")
TWINS = (_DATA / "twins.prototxt").read_text(encoding="utf-8")
INPUT = 'input: "x" input_shape { dim: 2 dim: 4 dim: 6 dim: 6 }\n'
CONV = "convolution_param { num_output: 4 kernel_size: 1 }"


def layer(type, fields="", bottoms="x", top="y"):
    """Writes one layer on a line. `bottoms` has spaces between the names, and an empty `top` is left out."""
    connections = [f'bottom: "{name}"' for name in bottoms.split()]
    if top:
        connections.append(f'top: "{top}"')
    return f'layer {{ type: "{type}" {" ".join(connections)} {fields} }}\n'


def open_prototxt(text):
    return CaffeBlueprint(SourceFile("net.prototxt", text), "net")


def build_prototxt(text):
    return open_prototxt(text).build(Request())
