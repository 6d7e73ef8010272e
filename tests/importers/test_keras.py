"""Saved Keras models, read with no Keras. tests/oracle has Keras itself judge every layer type.

The files in data/keras are `to_json()` of one model in Keras 2.15 and 3.16: a 16×16×3 image over 255, a frozen 3×3
convolution of 4 filters at stride 2, one residual block called twice, a mean over the height, a bidirectional LSTM of 5
units, and a dense layer of 2.
"""

import io
import json
import zipfile

import pytest
from support import ROOT

from cnncalc import analyze
from cnncalc.core import limits

POCKETS = [ROOT / "tests" / "data" / "keras" / f"pocket_keras{version}.json" for version in (2, 3)]
POCKET = POCKETS[1].read_text()
IMAGE, SEQUENCE = (9, 8, 4), (7, 6)


def layer(kind, module="keras.layers", **config):
    return {"module": module, "class_name": kind, "config": {"name": kind.lower()} | config}


def sequential(shape, *layers, name="net"):
    start = layer("InputLayer", batch_shape=[None, *shape])
    return layer("Sequential", "keras", name=name, layers=[start, *layers])


def archive(text, member="config.json", method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as file:
        file.writestr(member, text)
        file.writestr("model.weights.h5", "never read")
    return data.getvalue()


@pytest.fixture
def show(cli, write):
    """The JSON report of a model, or of a file's contents."""

    def show(model, *options, name="net.json"):
        write(name, json.dumps(model) if isinstance(model, dict) else model)
        return cli(name, "--json", *options).json

    return show


def errors(report):
    assert (report["ok"], report["totals"], report["memory"]) == (False, None, None)
    return [(each["code"], each["message"]) for each in report["diagnostics"] if each["severity"] == "error"]


@pytest.mark.parametrize("suffix", [".json", ".keras"])
@pytest.mark.parametrize("path", POCKETS, ids=lambda path: path.stem)
def test_a_functional_model_with_a_shared_nested_one(path, suffix, write):
    report = analyze(path if suffix == ".json" else write("pocket.keras", archive(path.read_text())))
    stem, block, reader, head = (27 + 1) * 4, 36 * 4 + 2 * 4, 2 * 4 * (4 + 5 + 1) * 5, (10 + 1) * 2
    totals = report.totals
    assert (totals.params, totals.trainable, totals.buffers) == (stem + block + reader + head, block + reader + head, 8)
    assert totals.macs == (27 + 2 * 36) * 4 * 8 * 8 + 8 * 2 * 4 * (4 + 5) * 5 + 10 * 2
    shapes = {each.name: each.shape for each in report.layers}
    assert (shapes["block#2.conv"], shapes["reader"], shapes["head"]) == ((4, 8, 8), (10,), (2,))
    assert not report.diagnostics


@pytest.mark.parametrize(
    ("shape", "saved", "output", "params", "buffers"),
    [
        (IMAGE, layer("Conv2D", filters=6, kernel_size=[3, 2], strides=[2, 2], padding="same"), [6, 5, 4], 25 * 6, 0),
        ((4, 9, 8), layer("Conv2D", filters=6, kernel_size=[3, 3], data_format="channels_first"), [6, 7, 6], 37 * 6, 0),
        (IMAGE, layer("Conv2DTranspose", filters=2, kernel_size=[1, 1], strides=[3, 3]), [2, 27, 24], 5 * 2, 0),
        (IMAGE, layer("DepthwiseConv2D", kernel_size=[3, 3], depth_multiplier=2), [8, 7, 6], 10 * 8, 0),
        (IMAGE, layer("SeparableConv2D", filters=5, kernel_size=[3, 3]), [5, 7, 6], 9 * 4 + 5 * 5, 0),
        (IMAGE, layer("Dense", units=3), [3, 9, 8], 5 * 3, 0),
        (IMAGE, layer("PReLU"), [4, 9, 8], 9 * 8 * 4, 0),
        (IMAGE, layer("BatchNormalization", axis=-1, scale=False), [4, 9, 8], 4, 8),
        (IMAGE, layer("Normalization", axis=[3]), [4, 9, 8], 0, 4 + 4 + 1),
        (IMAGE, layer("LayerScale", "keras.src.applications.convnext", projection_dim=4), [4, 9, 8], 4, 0),
        (IMAGE, layer("Reshape", target_shape=[-1, 2]), [2, 144], 0, 0),
        (IMAGE, layer("Activation", activation="log_softmax_v2"), [4, 9, 8], 0, 0),
        (IMAGE, layer("TimeDistributed", layer=layer("Conv1D", filters=2, kernel_size=[3])), [2, 9, 6], 13 * 2, 0),
        ((7,), layer("Embedding", input_dim=11, output_dim=4), [4, 7], 44, 0),
        (SEQUENCE, layer("LSTM", units=5), [5], 4 * (6 + 5 + 1) * 5, 0),
        (SEQUENCE, layer("GRU", units=5, reset_after=True, return_sequences=True), [5, 7], 3 * (6 + 5 + 2) * 5, 0),
        (SEQUENCE, layer("GRU", units=5, reset_after=False), [5], 3 * (6 + 5 + 1) * 5, 0),
        (SEQUENCE, layer("SimpleRNN", units=5), [5], (6 + 5 + 1) * 5, 0),
    ],
    ids=lambda value: value["class_name"] if isinstance(value, dict) else "",
)
def test_layers_count_as_in_keras(show, shape, saved, output, params, buffers):
    report = show(sequential(shape, saved))
    assert (report["outputs"][0]["shape"], report["totals"]["params"], report["totals"]["buffers"]) == (
        output,
        params,
        buffers,
    )


def test_one_run_names_every_layer_that_cannot_be_counted(show):
    unknown = (layer("Mine", None), layer("Lambda"), layer("Dense", "my_layers", name="namesake"), layer("Hashing"))
    report = show(sequential((4,), layer("Dense", units=3), *unknown))
    found = errors(report)
    assert [code for code, _ in found] == ["unsupported"] * 4
    for (_, message), said in zip(found, ("custom layer 'Mine'", "Lambda", "custom layer 'Dense'", "'Hashing'")):
        assert said in message
    assert [each["params"] for each in report["layers"]] == [15]


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        (layer("Dense", units=3, lora_rank=2), "LoRA"),
        (layer("Dense", units=3, dtype="int8_from_float32"), "quantised"),
        (layer("Dense", units=3, activation="glu"), "'glu'"),
        (layer("Normalization"), "custom layer"),
        (layer("Cumsum", "keras.src.ops.numpy", axis=None), "batch axis"),
        (layer("Where", "keras.src.ops.numpy"), "positions"),
        (layer("Svd", "keras.src.ops.linalg"), "operation 'svd'"),
    ],
)
def test_what_would_change_the_figures_unseen_is_refused(show, saved, said):
    ((code, message),) = errors(show(sequential((4,), saved)))
    assert (code, said in message) == ("unsupported", True)


def test_a_subclassed_model_has_no_layers_to_read(show):
    assert "'Net' is neither" in errors(show(layer("Net", None)))[0][1]


def test_json_cannot_tell_twins_from_a_shared_layer_but_an_archive_can(show):
    def model(**mark):
        return sequential((4,), *(sequential((4,), layer("Dense", units=4) | mark, name=name) for name in "ab"))

    unsure = show(model())
    assert (unsure["totals"]["params"], [each["code"] for each in unsure["diagnostics"]]) == (40, ["assumed"])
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


@pytest.mark.parametrize(
    "saved",
    [
        POCKET.encode("utf-16"),
        POCKET.encode("utf-8-sig"),
        json.dumps(json.loads(POCKET), indent="\t").replace("\n", "\r\n"),
    ],
    ids=["UTF-16", "byte order mark", "indented"],
)
def test_json_as_editors_save_it(show, saved):
    assert show(saved)["layers"] == show(POCKET)["layers"]


DAMAGED = {
    "empty.keras": (b"", "syntax", "not a readable archive"),
    "cut.keras": (archive(POCKET)[:-40], "syntax", "not a readable archive"),
    "flipped.keras": (archive(POCKET, method=zipfile.ZIP_STORED).replace(b"stem", b"mets"), "syntax", "readable"),
    "hdf5.keras": (b"\x89HDF\r\n\x1a\n", "syntax", "HDF5"),
    "other.keras": (archive(POCKET, "notes.txt"), "structure", "no config.json"),
    "bzip2.keras": (archive(POCKET, method=zipfile.ZIP_BZIP2), "unsupported", "compressed"),
    "bomb.keras": (archive(" " * (limits.FILE_BYTES + 1)), "limit", "larger than"),
    "list.keras": (archive("[]"), "structure", "class_name"),
    "cut.json": (POCKET[:3000], "syntax", "does not parse"),
    "deep.json": ('{"class_name": ' + "[" * 100_000, "limit", "nested"),
    "dangling.json": (POCKET.replace('["stem", 0, 0]', '["steam", 0, 0]'), "unknown-name", "'steam'"),
    "loop.json": (POCKET.replace('["image", 0, 0]}', '["stem", 0, 0]}'), "structure", "its own output"),
    "value.json": (POCKET.replace('"units": 2', '"units": -2'), "bad-value", "units of head"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_gets_its_cause(show, name):
    saved, code, said = DAMAGED[name]
    ((found, message),) = errors(show(saved, name=name))
    assert (found, said in message) == (code, True)


def test_models_nested_past_the_limit_are_refused(show):
    model = layer("Dense", units=4)
    for _ in range(limits.NESTING + 2):
        model = sequential((4,), model)
    assert errors(show(model))[0][0] == "limit"
