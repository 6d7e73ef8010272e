"""Darknet, Ultralytics and Caffe files: damage gives diagnostics, and the way that a file is saved changes nothing."""

import codecs
import io
import random
import re
from pathlib import Path

import pytest
from support import ROOT

from cnncalc.api import Report
from cnncalc.core.files import Files
from cnncalc.core.request import Request
from cnncalc.sources.opening import open_file

DATA = ROOT / "tests" / "data"
SAMPLES = sorted(path for folder in ("ultralytics", "darknet", "caffe") for path in (DATA / folder).glob("*.*"))
ODD_VALUES = [*"0 -1 1 2 3 7 -99 0.5 1e9 010 999999999".split(), "9" * 18, "9" * 5000, "", "None", "true"]
ODD_CHARACTERS = list("{}[]<>:,;=#\"'\\\0\t\n：，“²٣")
ODD_STRUCTURES = ["{0}", "[[]]", "[1, 2]", "(3, 3)", "{a: 1}", "*x", "\ud7ff"]
FORMAT_WORDS = {
    ".yaml": "Conv DWConv Focus SPP SPPF C1 C2 C3x C3Ghost A2C2f PSA ADown ELAN1 Bottleneck ResNetLayer Concat Segment"
    " Segment26 Pose Pose26 OBB Classify SemanticSegment Level AddLevel PoolOf nn.ZeroPad2d nn.Conv2d nn.ReLU"
    " nn.MaxPool2d nn.Softmax nc kpt_shape reg_max end2end activation channels scale width_multiple same",
    ".cfg": "deconvolutional local connected local_avgpool avgpool reorg sam scale_channels crop region detection cost"
    " batchnorm dropout softmax lrn net dilation antialiasing share_index padding stride_x maxpool_depth reverse"
    " weights_type per_channel inputs coords side groups from layers",
    ".prototxt": "Deconvolution Bias Normalize PReLU Axpy Tile Crop Flatten Permute Split Silence Accuracy PriorBox Data"
    " DummyData MemoryData axis num_axes offset order tiles coeff dilation stride_h global_pooling input input_dim"
    " exclude stage state crop_param flatten_param permute_param tile_param eltwise_param transpose",
}
TOKEN = re.compile(r"-?\d+(?:\.\d+)?|[\w.]+|\s+|.", re.DOTALL)


class OneFile(Files):
    """Gives the same bytes for any path."""

    def __init__(self, data):
        self.data = data

    def open(self, path):
        return io.BytesIO(self.data)


def report_of(sample, data):
    return Report(open_file(Path(sample.name), OneFile(data)), Request())


def damaged(sample, rng):
    """Makes a few random changes to the text of a sample."""
    text = sample.read_text(encoding="utf-8")
    for _ in range(rng.choice([1, 1, 2, 3, 6])):
        by_lines = rng.random() < 0.25
        parts = text.splitlines(keepends=True) if by_lines else TOKEN.findall(text)
        change_one_part(parts, FORMAT_WORDS[sample.suffix].split(), rng)
        text = "".join(parts) or "\n"
    return text


def change_one_part(parts, format_words, rng):
    anywhere = rng.randrange(len(parts))
    number_indexes = [index for index, part in enumerate(parts) if part[-1].isdigit()] or [anywhere]
    word_indexes = [index for index, part in enumerate(parts) if part.isidentifier()] or [anywhere]
    match rng.randrange(8):
        case 0:
            del parts[anywhere]
        case 1:
            parts.insert(anywhere, rng.choice(parts))
        case 2:
            parts[anywhere] = rng.choice(ODD_VALUES + ODD_CHARACTERS + ODD_STRUCTURES)
        case 3 | 4:
            parts[rng.choice(number_indexes)] = rng.choice(ODD_VALUES + ODD_STRUCTURES)
        case 5:
            parts[rng.choice(word_indexes)] = parts[rng.choice(word_indexes)]
        case _:
            parts[rng.choice(word_indexes)] = rng.choice(format_words)


def check_damaged(sample, seed):
    """Checks the diagnostics of one damaged copy of a sample, and returns whether it still builds."""
    text = damaged(sample, random.Random(seed))
    report = report_of(sample, text.encode())
    result = report.to_dict()
    assert (result["totals"] is not None) == result["ok"] or "backbone" not in text
    for diagnostic in report.diagnostics:
        assert diagnostic.code == "more-diagnostics" or (diagnostic.file == sample.name and diagnostic.line), diagnostic
        assert all(call.at.file.name == sample.name for call in diagnostic.calls)
    return result["ok"]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_damage_gives_diagnostics_in_the_users_file(sample):
    survived = [check_damaged(sample, seed) for seed in range(150)]
    assert 0 < sum(survived) < len(survived)


WAYS_TO_SAVE = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").rstrip().encode(),
    "comments": lambda text: text.replace("\n", " # 说明\n").encode(),
    "tabs": lambda text: text.replace(", ", ",\t").replace("=", "\t=\t").encode(),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_files_as_people_save_them(sample, way):
    clean = report_of(sample, sample.read_bytes())
    assert clean.ok
    assert report_of(sample, WAYS_TO_SAVE[way](sample.read_text(encoding="utf-8"))).layers == clean.layers


@pytest.mark.parametrize(
    ("name", "plain", "pasted", "cause"),
    [
        ("pocket1.yaml", "64, 3", "64，3", "fullwidth comma"),
        ("pocket1.yaml", "Conv, [128", "Conv，[128", "fullwidth comma"),
        ("pocket1.yaml", '"nearest"', "“nearest”", "quotation mark"),
        ("pocket1.yaml", "[[-1, 2]", "[[−1, 2]", "minus sign"),
        ("pocket1.yaml", "nc: 5", "nc：5", "fullwidth colon"),
        ("pocket.cfg", "filters=8", "filters＝8", "fullwidth equals"),
        ("pocket.cfg", "-1, 2", "-1，2", "fullwidth comma"),
        ("pocket.cfg", "from=-2", "from=–2", "en dash"),
        ("pocket.cfg", "[maxpool]", "【maxpool】", "bracket"),
        ("pocket.cfg", "filters=8", 'filters="8"', "quotes"),
        ("pocket.cfg", "filters=8", "Filters=8", "write filters"),
        ("pocket.prototxt", '"conv1"', "“conv1”", "quotation mark"),
        ("pocket.prototxt", "pad: 1", "pad：1", "fullwidth colon"),
    ],
)
def test_pasted_punctuation_is_named(name, plain, pasted, cause):
    sample = next(path for path in SAMPLES if path.name == name)
    text = sample.read_text(encoding="utf-8")
    first = report_of(sample, text.replace(plain, pasted, 1).encode()).diagnostics[0]
    assert first.severity == "error"
    assert cause in first.hint
    assert first.line == text[: text.index(plain)].count("\n") + 1
