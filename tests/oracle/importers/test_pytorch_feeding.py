"""Models that take more than a batch of real numbers, and inputs that are slips."""

import pytest
import torch
import torch.nn.functional as F
from support.torch_modules import Lambda, conv
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from cnncalc import SpecError, analyze

pytestmark = pytest.mark.filterwarnings("ignore")
IMAGE = (3, 8, 8)


def read(module, *shapes):
    return analyze(module, list(shapes), layout="channels_first")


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
    report = read(Lambda(forward, fc=nn.Linear(8, 4)), *shapes)
    assert (report.totals.params, report.totals.macs) == (36, macs)
    assert not any("random input" in each.message for each in report.diagnostics)


def test_a_packed_sequence_is_one_layer_at_its_full_length():
    report = read(Lambda(packed, rnn=nn.LSTM(8, 4)), (5, 8), (1,))
    assert [(node.name, node.macs) for node in report.network.nodes if node.macs] == [("rnn", 5 * 4 * 4 * 12)]


def test_a_model_that_takes_its_batch_apart_is_not_halved():
    with pytest.raises(SpecError, match="out of bounds"):
        read(Lambda(lambda self, x: self.a(x[0]) + self.a(x[1]), a=conv()), IMAGE)


class Packed(nn.Module):
    def __init__(self, *keys):
        super().__init__()
        self.keys, self.a, self.b = keys, conv(), conv(1)

    def forward(self, batch):
        return self.a(batch[self.keys[0]]) + self.b(batch[self.keys[1]])


def test_inputs_go_into_a_dict_or_a_list():
    named = analyze(Packed("image", "depth"), {"depth": "1x8x8", "image": "3x8x8"})
    assert named.totals.macs == read(Packed(0, 1), IMAGE, (1, 8, 8)).totals.macs == 36 * 4 * 9 * (3 + 1)


def test_a_misspelt_input_is_no_key():
    with pytest.raises(SpecError, match="no input 'inptu'"):
        analyze(conv(), {"inptu": "3x8x8"})


def test_a_view_that_cuts_samples_apart_is_pointed_out():
    def notes(features):
        module = Lambda(lambda self, x: self.fc(self.a(x).view(-1, features)), a=conv(), fc=nn.Linear(features, 2))
        return [each.message for each in read(module, IMAGE).diagnostics]

    assert "144 values of a into 4 rows of 36" in notes(36)[0]
    assert notes(144) == notes(6) == []


def test_a_missing_flatten_is_named():
    with pytest.raises(SpecError, match=r"expects 144 features; 0 gives 4×6×6\s+hint: flatten"):
        read(nn.Sequential(conv(), nn.Linear(144, 2)), IMAGE)


def test_each_wrong_size_in_a_sequential_gets_its_own_repair():
    def model(second, third, features):
        convolutions = nn.Conv2d(3, 6, 3), nn.Conv2d(second, 16, 3), nn.Conv2d(third, 4, 1)
        return nn.Sequential(*convolutions, nn.Flatten(), nn.Linear(features, 2))

    with pytest.raises(SpecError) as raised:
        read(model(8, 12, 100), IMAGE)
    repairs = [each.hint.split(";")[0] for each in raised.value.diagnostics]
    assert repairs == ["give 1 in_channels: 6", "give 2 in_channels: 16", "give 4 in_features: 64"]
    assert model(6, 16, 64)(torch.zeros(1, *IMAGE)).shape == (1, 2)


def test_a_missing_channel_is_pointed_out():
    assert "--input 1x8x8" in read(conv(1), (8, 8)).diagnostics[0].hint


def test_a_backward_pass_cannot_be_counted():
    with pytest.raises(SpecError, match=r"unsupported: .*backward pass"):
        read(Lambda(lambda self, x: torch.autograd.grad(self.a(x).sum(), x), a=conv()), IMAGE)
