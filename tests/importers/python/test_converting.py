"""What is read from source keeps its function when it is converted, or else is refused by name."""

import pytest
from support.read_and_run import errors_of, module_source, read_network

from cnncalc import SourceText, SpecError, analyze
from cnncalc.convert.errors import ConversionError
from cnncalc.convert.targets import convert_network

LAYERS = "self.conv = nn.Conv2d(3, 4, 3)\nself.drop = nn.Dropout()\nself.gru = nn.GRU(6, 32, 3, batch_first=True)"
SEQUENCE = "y = self.conv(x).mean(1)\n"
CHANNELS_LAST = "return self.conv(x.permute(0, 3, 1, 2))"


@pytest.fixture
def write(tmp_path):
    def write_model(forward, comment=""):
        path = tmp_path / "net.py"
        path.write_text(comment + module_source(LAYERS, forward), encoding="utf-8")
        return path

    return write_model


def convert(source, **options):
    return convert_network(analyze(source, **options), "pytorch")


def refusal(source, **options):
    with pytest.raises(ConversionError) as caught:
        convert(source, **options)
    return " ".join(diagnostic.message for diagnostic in caught.value.diagnostics)


def test_an_image_with_its_channels_last_is_marked(write):
    assert read_network(write(CHANNELS_LAST), "Net", (8, 8, 3)).channels_last_inputs == ("x",)


def test_the_input_is_blamed_for_its_order(write):
    with pytest.raises(SpecError) as caught:
        analyze(f"{write(CHANNELS_LAST)}:Net", input="3x8x8")
    assert "the model takes its channels last, so write --input 8x8x3" in str(caught.value.diagnostics)


def test_a_dependence_on_the_batch_size_is_refused(write):
    path = write("return self.conv(x) / x.size(0)", "# cnncalc: Net --input 3x8x8\n")
    assert "depends on the batch size" in refusal(str(path))
    assert "depends on the batch size" in refusal(f"{path}:Net", input="3x8x8")


@pytest.mark.parametrize(
    ("forward", "reason"),
    [
        ("y = self.conv(x)\ny[:, :, 0] = 0\nreturn y", "assign"),
        ("y = self.conv(x)\nview = y.flatten(1)\ny.relu_()\nreturn view", "assign"),
        ("y = self.conv(x)\nalias = self.drop(y)\nalias += 1\nreturn y", "assign"),
        ("return F.dropout(self.conv(x), 0.5)", "training"),
        (SEQUENCE + "return self.gru(y, torch.ones(3, len(x), 32))[0]", "initial state"),
    ],
)
def test_what_would_change_is_refused(write, forward, reason):
    assert reason in refusal(f"{write(forward)}:Net", input="3x8x8")


@pytest.mark.parametrize(
    "forward",
    [
        "return self.drop(self.conv(x)).view(x.size(0), -1)",
        "return F.dropout(self.conv(x), 0.5, self.training)",
        "left, right = self.conv(x).chunk(2, 1)\nleft.relu_()\nreturn left * right",
        SEQUENCE + "return self.gru(y)[0]",
        SEQUENCE + "return self.gru(y, x.new_zeros(3, len(x), 32))[0]",
        SEQUENCE + "return self.gru(y, torch.zeros(3, 1, 32).repeat(1, len(x), 1).to(x.device))[0]",
    ],
)
def test_what_stays_the_same_is_converted(write, forward):
    assert "def forward" in convert(f"{write(forward)}:Net", input="3x8x8")


@pytest.mark.parametrize(
    "forward",
    [
        "return x * x.mean().item()",
        "y = self.conv(x)\ntop = y[:, :3]\ny[:, 2:].relu_()\nreturn top",
        "y = self.conv(x)\ny[:, :].contiguous().relu_()\nreturn y",
    ],
)
def test_reading_stops_where_only_a_run_can_tell(write, forward):
    assert [error.code for error in errors_of(read_network(write(forward), "Net", (3, 8, 8)))] == ["unsupported"]


@pytest.mark.parametrize("layer", ["Dropout(0.5)", "BatchNormalization()", "Sequential([Dense(2), Dropout(0.5)])"])
def test_a_keras_layer_in_training_mode_is_refused(layer):
    code = "from keras import Model, Sequential\nfrom keras.layers import *\nx = Input((4,))\n"
    code += f"model = Model(x, {layer}(x, training=True))"
    assert "training" in refusal(SourceText(code, "train.py"))
    assert "def forward" in convert(SourceText(code.replace("True", "False"), "train.py"))
