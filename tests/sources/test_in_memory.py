"""Text and bytes in place of a path. Each network here has two 3×3 filters on three channels."""

import io
import json
import zipfile

import pytest
from support import flow

from cnncalc import SourceText, SpecError, analyze
from cnncalc.sources.in_memory import InMemoryFiles
from cnncalc.sources.opening import open_file

WEIGHTS = 2 * 3 * 3 * 3
CONV = "conv: {filters: 2, kernel: 3}"
KERAS_LAYERS = [
    {"class_name": "InputLayer", "config": {"name": "image", "batch_shape": [None, 8, 8, 3]}},
    {"class_name": "Conv2D", "config": {"name": "conv", "filters": 2, "kernel_size": [3, 3]}},
]
TEXTS = {
    "spec": flow("3x8x8", CONV),
    "keras": json.dumps({"class_name": "Sequential", "config": {"name": "net", "layers": KERAS_LAYERS}}),
    "darknet": "[net]\nwidth=8\nheight=8\nchannels=3\n[convolutional]\nfilters=2\nsize=3\nactivation=linear\n",
    "caffe": 'input: "data"\ninput_shape { dim: 1 dim: 3 dim: 8 dim: 8 }\n'
    'layer { name: "c" type: "Convolution" bottom: "data" top: "c" convolution_param { num_output: 2 kernel_size: 3 } }',
    "ultralytics": "nc: 2\nbackbone:\n  - [-1, 1, nn.Conv2d, [3, 2, 3]]\nhead: []\n",
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("format", TEXTS)
def test_the_format_is_told_from_the_text(format):
    assert analyze(SourceText(TEXTS[format])).totals.params == WEIGHTS + 2


@pytest.mark.parametrize("format", TEXTS)
def test_a_file_is_opened_once_as_a_pipe_must_be(format):
    source = SourceText(TEXTS[format])
    opened = []

    class CountingFiles(InMemoryFiles):
        def open(self, path):
            opened.append(path)
            return super().open(path)

    open_file(source.path, CountingFiles(source))
    assert opened == [source.path]


def test_a_binary_format_is_told_from_the_name():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("config.json", TEXTS["keras"])
    assert analyze(SourceText(content.getvalue(), "net.keras")).totals.params == WEIGHTS + 2


def test_includes_come_from_the_other_files_and_then_from_the_disk(write):
    spec = flow("3x8x8", "stem", top="include: ../blocks.yaml")
    write("blocks.yaml", "blocks: {stem: [relu]}")
    assert analyze(SourceText(spec, "nets/net.yaml")).totals.params == 0
    other_files = {"blocks.yaml": f"blocks: {{stem: [{CONV}]}}"}
    assert analyze(SourceText(spec, "nets/net.yaml", other_files)).totals.params == WEIGHTS + 2


@pytest.mark.parametrize(
    ("content", "start"),
    [
        (flow("1x4x4", "maxpool: 5"), "mine.yaml:3:5: error kernel-too-large"),
        ("# café".encode("latin-1"), "mine.yaml:1:1: error encoding"),
        ("# \ud800", "mine.yaml:1:1: error encoding"),
    ],
)
def test_errors_give_the_name(content, start):
    with pytest.raises(SpecError, match=f"^{start}"):
        analyze(SourceText(content, "mine.yaml"))
