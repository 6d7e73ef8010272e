"""Models that take more than a batch of real numbers."""

import pytest
import torch
import torch.nn.functional as F
from support.torch_modules import IMAGE, Lambda, conv, read_module
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from cnncalc import SpecError, analyze

pytestmark = pytest.mark.filterwarnings("ignore")


def packed(self, x, lengths):
    sequence = pack_padded_sequence(x, lengths.cpu(), batch_first=True, enforce_sorted=False)
    return pad_packed_sequence(self.rnn(sequence)[0], batch_first=True)[0]


# Each has a linear layer of 8 by 4. After its forward come its inputs, and the MACs.
CASES = {
    "one-hot": (lambda self, x: self.fc(F.one_hot(x, 8).float()), [(5,)], 160),
    "bag": (lambda self, x: self.fc(F.embedding_bag(x, self.fc.weight)), [(5,)], 32),
    "label": (lambda self, z, y: self.fc(torch.cat([z, F.embedding(y, self.fc.weight)[:, :2]], 1)), [(6,), (1,)], 32),
    "loss": (lambda self, x, y: F.cross_entropy(self.fc(x), y), [(8,), (1,)], 32),
    "mask": (lambda self, x, mask: self.fc(x).masked_fill(~mask[..., None], 0), [(5, 8), (5,)], 160),
    "bare squeeze": (lambda self, x: self.fc(x.mean(2, keepdim=True).squeeze()).softmax(1), [(8, 5)], 32),
    "gpu type": (lambda self, x: self.fc(x.type(torch.cuda.FloatTensor)), [(8,)], 32),
    "gpu": (lambda self, x: self.fc(x.cuda() + torch.ones(8, device="cuda:0")).to("cuda").cpu(), [(8,)], 32),
}


@pytest.mark.parametrize("name", CASES)
def test_counts(name):
    forward, shapes, macs = CASES[name]
    report = read_module(Lambda(forward, fc=nn.Linear(8, 4)), *shapes)
    assert (report.totals.params, report.totals.macs) == (36, macs)
    assert not any("random input" in diagnostic.message for diagnostic in report.diagnostics)


def test_a_packed_sequence_is_one_layer_at_its_full_length():
    report = read_module(Lambda(packed, rnn=nn.LSTM(8, 4)), (5, 8), (1,))
    assert [(node.name, node.macs) for node in report.network.nodes if node.macs] == [("rnn", 5 * 4 * 4 * 12)]


def test_a_model_that_takes_its_batch_apart_is_not_halved():
    with pytest.raises(SpecError, match="out of bounds"):
        read_module(Lambda(lambda self, x: self.a(x[0]) + self.a(x[1]), a=conv()), IMAGE)


class Packed(nn.Module):
    def __init__(self, *keys):
        super().__init__()
        self.keys = keys
        self.a = conv()
        self.b = conv(1)

    def forward(self, batch):
        return self.a(batch[self.keys[0]]) + self.b(batch[self.keys[1]])


def test_inputs_go_into_a_dict_or_a_list():
    named = analyze(Packed("image", "depth"), {"depth": "1x8x8", "image": "3x8x8"})
    assert named.totals.macs == read_module(Packed(0, 1), IMAGE, (1, 8, 8)).totals.macs == 36 * 4 * 9 * (3 + 1)


def test_a_misspelt_input_is_no_key():
    with pytest.raises(SpecError, match="no input 'inptu'"):
        analyze(conv(), {"inptu": "3x8x8"})


@pytest.mark.parametrize(
    ("module", "macs"), [(nn.GRU(8, 4, batch_first=True), 3 * 4 * 12 * 5), (nn.Conv1d(8, 4, 1), 8 * 4 * 5)]
)
def test_a_sequence_arrives_in_the_order_that_the_model_takes(module, macs):
    report = analyze(module, "5x8", layout="LC")
    assert (report.network.inputs[0].shape, report.totals.macs) == ((8, 5), macs)


def test_several_inputs_and_outputs_keep_their_names():
    class Pair(nn.Module):
        def forward(self, image, scale=2, *, depth):
            return {"both": torch.cat([image, depth], 1), "small": [F.avg_pool2d(image, scale)]}

    report = analyze(Pair(), {"image": "3x8x8", "depth": "1x8x8"}).to_dict()
    assert [input["name"] for input in report["inputs"]] == ["image", "depth"]
    assert [(output["name"], *output["shape"]) for output in report["outputs"]] == [
        ("both", 4, 8, 8),
        ("small.0", 3, 4, 4),
    ]


def test_the_error_is_that_of_the_run_that_got_furthest():
    def forward(self, x):
        return self.b(self.a(x.mean(2, keepdim=True).squeeze()).softmax(1))

    with pytest.raises(SpecError, match=r"b\.1 expects 5 features"):
        read_module(Lambda(forward, a=nn.Linear(8, 4), b=nn.Sequential(nn.Linear(4, 4), nn.Linear(5, 2))), (8, 5))
