"""A model that takes its tokens with time first gets them that way, whether it is read or run."""

import pytest
from support.read_and_run import errors_of, module_source, read_network, run_network

LENGTH = 20
LAYERS = """self.words = nn.Embedding(50, 8)
self.conv = nn.Conv1d(8, 4, 3)
self.padded = nn.Conv1d(8, 4, 3, padding=1)
self.rnn = nn.LSTM(8, 4)
self.fc = nn.Linear(4, 2)"""
MACS_AT_ONE_POSITION = 8 * 3 * 4


@pytest.fixture(params=[read_network, run_network])
def build(request, tmp_path):
    def build_network(forward):
        path = tmp_path / "text.py"
        path.write_text(module_source(LAYERS, forward), encoding="utf-8")
        return request.param(path, "Net", (LENGTH,))

    return build_network


def has_time_first(network):
    return any("takes time first" in diagnostic.message for diagnostic in network.diagnostics)


@pytest.mark.parametrize("words", ["self.words(x.t()).transpose(1, 2)", "self.words(x).permute(1, 2, 0)"])
@pytest.mark.parametrize(("conv", "positions"), [("conv", LENGTH - 2), ("padded", LENGTH)])
def test_the_convolution_slides_along_the_text(build, words, conv, positions):
    network = build(f"return self.fc(self.{conv}({words}).amax(2))")
    assert network.total().macs == positions * MACS_AT_ONE_POSITION + 4 * 2
    assert has_time_first(network)


def test_the_error_of_a_later_layer_is_the_one_that_is_reported(build):
    (error,) = errors_of(build("return self.fc(self.conv(self.words(x).permute(1, 2, 0)).flatten(1))"))
    assert error.message.startswith("fc expects 4 features")


def test_a_model_that_takes_each_token_by_itself_keeps_its_batch_first(build):
    network = build("return self.padded(self.words(x).reshape(-1, 8, 1))")
    assert network.total().macs == LENGTH * MACS_AT_ONE_POSITION
    assert not has_time_first(network)


def test_a_forgotten_batch_first_is_not_taken_for_time_first(build):
    network = build("return self.fc(self.rnn(self.words(x))[0][:, -1])")
    assert not has_time_first(network)
    assert any("runs along the batch axis" in diagnostic.message for diagnostic in network.diagnostics)
