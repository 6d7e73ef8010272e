"""Which rows a diff pairs, and what it says about each pair."""

import pytest
from support import caffe_files, flow, report_of

from cnncalc import SourceText, analyze
from cnncalc.analysis.diff import Diff

CONV = "conv: {filters: 4, kernel: 3, padding: 1, activation: relu}"
PLAIN_CONV = "conv: {filters: 4, kernel: 3, padding: 1}"
BASE = [CONV, CONV, "maxpool: 2", "dense: 10"]


def changes(old_steps, new_steps, input="4x8x8", top=""):
    old = report_of(flow(input, *old_steps, top=top))
    new = report_of(flow(input, *new_steps, top=top))
    assert old.ok
    assert new.ok
    return [(row["status"], row["name"], row["options"]) for row in Diff(old, new).to_dict()["layers"]]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([CONV, CONV.replace("1,", "same,"), "maxpool: 2x2", "fc: 10"], []),
        (["conv: {filters: 4, kernel: 1, norm: layer}", *BASE], [("added", "conv1", {})]),
        ([CONV, CONV, "maxpool: 2", "batchnorm", "dense: 10"], [("added", "batchnorm1", {})]),
        (
            [CONV, "batchnorm", CONV, "maxpool: 2", "dense: 10"],
            [("changed", "conv1", {"norm": ["none", "batchnorm"]})],
        ),
        ([CONV, "maxpool: 2", "dense: 10"], [("removed", "conv2", {})]),
        (
            [CONV, CONV, "maxpool: 4", "dense: 10"],
            [("changed", "maxpool1", {"kernel": ["2×2", "4×4"], "stride": ["2×2", "4×4"]}), ("changed", "dense1", {})],
        ),
        (
            [CONV, CONV, "maxpool: {kernel: 2, from: input}", "dense: 10"],
            [("changed", "maxpool1", {"from": ["conv2.activation", "input"]})],
        ),
        (
            [CONV, CONV, "maxpool: 2", "dense: {units: 10, frozen: true}"],
            [("changed", "dense1", {"frozen": ["false", "true"]})],
        ),
    ],
)
def test_one_edit_is_one_row(steps, expected):
    assert changes(BASE, steps) == expected


def test_a_named_layer_is_found_among_identical_ones():
    def layers(names):
        return [f"dense: {{name: {name}, units: 4}}" for name in names]

    assert changes(layers("abc"), layers("axbc"), input=4) == [("added", "x", {})]


@pytest.mark.parametrize(
    "steps",
    [
        [PLAIN_CONV, "batchnorm", "relu"],
        [PLAIN_CONV, "batchnorm: {name: bn}", "relu"],
        [PLAIN_CONV, "batchnorm: {name: bn}", "relu: {name: act}"],
        [PLAIN_CONV, "finish"],
    ],
)
def test_how_a_norm_and_an_activation_are_written_is_no_change(steps):
    shorthand = ["conv: {filters: 4, kernel: 3, padding: 1, norm: batch, activation: relu}"]
    blocks = "blocks: {finish: [batchnorm, relu]}"
    assert changes(shorthand, steps, top=blocks) == []
    assert changes(steps, shorthand, top=blocks) == []


@pytest.mark.parametrize(("step", "name"), [("dropout", "dropout1"), ("batchnorm: {name: bn}", "bn")])
def test_a_layer_inserted_before_an_activation_is_one_row(step, name):
    without = [PLAIN_CONV, "relu"]
    inserted = [PLAIN_CONV, step, "relu"]
    assert changes(without, inserted) == [("added", name, {})]
    assert changes(inserted, without) == [("removed", name, {})]


@pytest.mark.parametrize(
    ("old", "new", "options"),
    [
        (["leaky_relu: 0.1"], ["leaky_relu: 0.2"], {"activation.slope": ["0.1", "0.2"]}),
        (["batchnorm"], ["batchnorm: {eps: 0.001}"], {"norm.eps": ["1e-05", "0.001"]}),
        (["groupnorm: 2"], ["groupnorm: 4"], {"norm.groups": ["2", "4"]}),
        (["batchnorm"], ["batchnorm: {frozen: true}"], {"frozen": ["false", "partly"]}),
        (["batchnorm", "relu"], ["relu", "batchnorm"], {"order": ["conv+batchnorm+relu", "conv+relu+batchnorm"]}),
    ],
)
def test_a_change_within_a_row_is_not_lost(old, new, options):
    assert changes([PLAIN_CONV, *old], [PLAIN_CONV, *new]) == [("changed", "conv1", options)]


@pytest.mark.parametrize(("join", "is_a_change"), [("add", False), ("multiply", False), ("concat", True)])
def test_the_order_of_inputs_matters_only_where_it_changes_the_result(join, is_a_change):
    layers = ["tanh: {name: a}", "sigmoid: {name: b, from: input}"]
    old = [*layers, f"{join}: {{from: a, with: b}}"]
    new = [*layers, f"{join}: {{from: b, with: a}}"]
    assert bool(changes(old, new)) == is_a_change


def test_between_formats_only_what_changes_a_figure_is_compared(cli, write):
    caffe = write(
        "net.prototxt",
        """
        input: "x" input_shape { dim: 1 dim: 4 dim: 8 dim: 8 }
        layer { name: "lrn" type: "LRN" bottom: "x" top: "lrn" lrn_param { local_size: 5 alpha: 0.5 } }
        """,
    )
    for size, options in ((5, []), (3, ["size"])):
        spec = write("net.yaml", flow("4x8x8", f"lrn: {{size: {size}, alpha: 0.25}}"))
        (diff,) = cli("diff", caffe, spec, "--json").json["diffs"]
        assert [name for row in diff["layers"] for name in row["options"]] == options


def test_one_scale_equals_the_same_scale_for_each_axis():
    assert changes(["upsample: 2"], ["upsample: {scale: [2, 2]}"]) == []


def test_an_order_of_named_axes_equals_that_of_an_imported_model():
    spec = report_of(flow("4x6x6", "permute: [height, width, channels]"))
    permute = caffe_files.layer("Permute", "permute_param { order: [0, 2, 3, 1] }")
    imported = analyze(SourceText(caffe_files.INPUT + permute, "net.prototxt"))
    assert Diff(spec, imported).to_dict()["layers"] == []
