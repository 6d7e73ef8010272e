"""Whole Keras models: nesting, sharing, inputs, and the commands that read them."""

import json

import pytest
from support.keras_models import (
    IMAGE,
    POCKET,
    POCKETS,
    archive,
    blueprint_of,
    errors,
    layer,
    sequential,
)
from support.size_replay import assert_replay_equals_rebuild

from cnncalc import analyze
from cnncalc.core.request import Request


@pytest.mark.parametrize("suffix", [".json", ".keras"])
@pytest.mark.parametrize("path", POCKETS, ids=lambda path: path.stem)
def test_a_functional_model_with_a_shared_nested_one(path, suffix, write):
    report = analyze(path if suffix == ".json" else write("pocket.keras", archive(path.read_text())))
    stem = (27 + 1) * 4
    block = 36 * 4 + 2 * 4
    reader = 2 * 4 * (4 + 5 + 1) * 5
    head = (10 + 1) * 2
    totals = report.totals
    assert (totals.params, totals.trainable, totals.buffers) == (stem + block + reader + head, block + reader + head, 8)
    assert totals.macs == (27 + 2 * 36) * 4 * 8 * 8 + 8 * 2 * 4 * (4 + 5) * 5 + 10 * 2
    shapes = {row.name: row.shape for row in report.layers}
    assert (shapes["block#2.conv"], shapes["reader"], shapes["head"]) == ((4, 8, 8), (10,), (2,))
    assert not report.diagnostics


def test_a_subclassed_model_has_no_layers_to_read(show):
    assert "'Net' is neither" in errors(show(layer("Net", None)))[0][1]


def test_json_cannot_tell_equal_layers_from_a_shared_layer_but_an_archive_can(show):
    def model(**mark):
        return sequential((4,), *(sequential((4,), layer("Dense", units=4) | mark, name=name) for name in "ab"))

    unsure = show(model())
    assert (unsure["totals"]["params"], [note["code"] for note in unsure["diagnostics"]]) == (40, ["assumed"])
    for mark, params in (({}, 40), ({"shared_object_id": 7}, 20)):
        report = show(archive(json.dumps(model(**mark))), name="net.keras")
        assert (report["totals"]["params"], report["diagnostics"]) == (params, [])


def test_open_sizes_need_an_input_in_the_models_own_order(show):
    model = sequential((None, None, 3), layer("Conv2D", filters=2, kernel_size=[3, 3]))
    assert "?×?×3" in errors(show(model))[0][1]
    assert show(model, "--input", "10x12x3")["outputs"][0]["shape"] == [2, 8, 10]
    assert show(model, "--input", "3x10x12", "--layout", "CHW")["outputs"][0]["shape"] == [2, 8, 10]
    assert errors(show(model, "--input", "3x10x12"))[0][0] == "ambiguous"


def test_an_error_points_at_its_layer(show):
    text = json.dumps(sequential(IMAGE, layer("Conv2D", name="wide", filters=2, kernel_size=[11, 11])), indent=2)
    (error,) = show(text)["diagnostics"]
    assert (error["code"], text.splitlines()[error["line"] - 1].strip()) == ("kernel-too-large", '"name": "wide",')


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (("check",), "1 spec"),
        (("explain",), "= 112"),
        (("draw",), ">8×8×4<"),
        (("sizes",), "any size from 1"),
        (("sweep", "--input", "32x32x3"), f"{(27 + 2 * 36) * 4 * 16 * 16 + 16 * 360 + 20:,}"),
        (("diff", POCKETS[0]), "unchanged"),
        (("convert", "--to", "pytorch"), "nn.LSTM"),
        (("show", "--format", "html"), "block#2.conv"),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_every_command_reads_an_archive(cli, write, command, said):
    result = cli(*command, write("pocket.keras", archive(POCKET)))
    assert (result.status, said in result.out + result.err) == (0, True)


def test_an_error_spans_the_name_of_its_layer(show):
    text = json.dumps(sequential(IMAGE, layer("Dense", name="a, b", units=0)))
    (error,) = show(text)["diagnostics"]
    assert text[error["column"] - 1 : error["end_column"] - 1] == '"a, b"'


def test_each_layer_has_the_dtype_of_its_policy():
    body = layer("Dense", name="body", units=3, dtype="float16")
    head = layer("Dense", name="head", units=2, dtype="float32")
    network = blueprint_of(sequential((4,), body, head)).build(Request())
    assert network.weights_by_dtype() == {"float16": 5 * 3, "float32": 4 * 2}
    assert [node.dtype for node in (*network.inputs, *network.nodes)] == ["float16", "float16", "float32"]


@pytest.mark.parametrize("path", POCKETS, ids=lambda path: path.stem)
def test_the_size_search_replays_a_model_as_a_rebuild_would(path):
    assert_replay_equals_rebuild(blueprint_of(json.loads(path.read_text())))
