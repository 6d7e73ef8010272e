"""Modules that are read agree with `parameters()` and with PyTorch's own counter."""

import pytest
import torch
import torch.nn.functional as F
from support.torch_modules import IMAGE, TOKENS, Lambda, conv, counted_by_pytorch, read_module, rows_by_name, weights
from torch import nn

from cnncalc import analyze

pytestmark = pytest.mark.filterwarnings("ignore")


def filled(self, x):
    y = torch.zeros(1, 8, 6, 6)
    y[:, :4] = self.a(x)
    y[:, 4:] = self.b(x)
    return self.c(y)


def stepped(self, x):
    state = None
    for step in x.unbind(1):
        state = self.cell(step, state)
    return state


def windowed(self, x):
    windows = x.roll(1, 2).view(1, 3, 2, 4, 2, 4).permute(0, 2, 4, 3, 5, 1).reshape(4, 16, 3)
    query, key, value = self.qkv(windows).chunk(3, -1)
    return ((query @ key.mT + self.table[self.index]).softmax(-1) @ value).reshape(1, -1)


def hooked(self, x):
    y = self.a(x)
    y.register_hook(print)
    return y


def grown(self, x):
    self.fc = self.fc or nn.Linear(x.shape[1], 3).to(x.device)
    return self.fc(x)


class Typed(nn.Conv2d):
    def __init__(self):
        super().__init__(3, 4, 3)

    def forward(self, x):
        return super().forward(x) if type(x) is torch.Tensor else x


def encoder(**options):
    return nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, **options), 2)


CASES = {
    "functional": lambda: (Lambda(lambda self, x: F.conv2d(x, self.w, stride=2), w=weights(4, 3, 3, 3)), IMAGE),
    "transposed": lambda: (nn.ConvTranspose2d(4, 6, 3, 2, 1, 1, groups=2), (4, 5, 7)),
    "3d": lambda: (nn.Sequential(nn.Conv3d(2, 4, (1, 3, 3)), nn.BatchNorm3d(4), nn.MaxPool3d(2)), (2, 4, 8, 8)),
    "circular": lambda: (conv(padding=1, padding_mode="circular"), IMAGE),
    "weight norm": lambda: (nn.utils.parametrizations.weight_norm(conv()), IMAGE),
    "spectral norm": lambda: (nn.utils.spectral_norm(conv()), IMAGE),
    "lazy": lambda: (nn.Sequential(nn.LazyConv2d(4, 3), nn.LazyBatchNorm2d(), nn.Flatten(), nn.LazyLinear(3)), IMAGE),
    "assigned": lambda: (Lambda(filled, a=conv(), b=conv(), c=conv(8, 2)), IMAGE),
    "einsum": lambda: (Lambda(lambda self, x: torch.einsum("bchw,dc->bdhw", x, self.w), w=weights(5, 3)), IMAGE),
    "adapter": lambda: (Lambda(lambda self, x: F.linear(x, self.w + self.b @ self.a), w=weights(5, 6), a=weights(2, 6), b=weights(5, 2)), (6,)),
    "made kernel": lambda: (Lambda(lambda self, x: F.conv2d(x, self.fc(x.mean((2, 3))).view(4, 3, 3, 3)), fc=nn.Linear(3, 108)), IMAGE),
    "windows": lambda: (Lambda(windowed, qkv=nn.Linear(3, 12), table=weights(49), index=torch.zeros(16, 16).long()), IMAGE),
    "fused attention": lambda: (Lambda(lambda _, x, y: F.scaled_dot_product_attention(x, y, y)), (2, 5, 8), (2, 7, 8)),
    "cross attention": lambda: (nn.MultiheadAttention(8, 2, kdim=6, vdim=6, batch_first=True), TOKENS, (7, 6), (7, 6)),
    "encoder": lambda: (encoder(batch_first=True), TOKENS),
    "time first": lambda: (Lambda(lambda self, x: self.encoder(x.transpose(0, 1)), encoder=encoder()), TOKENS),
    "transformer": lambda: (nn.Transformer(8, 2, 1, 1, 16, batch_first=True), TOKENS, (7, 8)),
    "lstm": lambda: (nn.LSTM(8, 7, 2, bidirectional=True, batch_first=True), TOKENS),
    "projected lstm": lambda: (nn.LSTM(8, 7, proj_size=3, batch_first=True), TOKENS),
    "gru": lambda: (nn.GRU(8, 7, 2, bias=False, batch_first=True), TOKENS),
    "cell": lambda: (Lambda(stepped, cell=nn.GRUCell(8, 7)), TOKENS),
    "branch on values": lambda: (Lambda(lambda self, x: self.a(x) if x.mean() > 0 else x, a=conv()), IMAGE),
    "mask of values": lambda: (Lambda(lambda self, x: torch.where(self.a(x) > 0)[0], a=conv()), IMAGE),
    "sampled": lambda: (Lambda(lambda self, x: torch.distributions.Normal(self.fc(x), 1).rsample(), fc=nn.Linear(6, 2)), (6,)),
    "type of a tensor": lambda: (Typed(), IMAGE),
    "printed value": lambda: (Lambda(lambda self, x: print(f"{x.mean():.2f}") or self.a(x), a=conv()), IMAGE),
    "gradient hook": lambda: (Lambda(hooked, a=conv()), IMAGE),
    "made in forward": lambda: (Lambda(grown, fc=None), (6,)),
    "data": lambda: (Lambda(lambda self, x: self.b(self.a(x).data.relu()), a=conv(), b=conv(4)), IMAGE),
    "scaled product": lambda: (Lambda(lambda self, x: torch.addmm(self.b, x, self.w, beta=2, alpha=3), w=weights(6, 5), b=weights(5)), (6,)),
    "scripted": lambda: (torch.jit.script(nn.Sequential(conv(), nn.ReLU())), IMAGE),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_counts(name):
    module, *shapes = CASES[name]()
    report = read_module(module, *shapes)
    assert (report.totals.params, report.totals.macs) == counted_by_pytorch(module, *shapes)
    assert "unused" not in rows_by_name(report)


@pytest.mark.parametrize("name", ["regnet_y_400mf", "swin_t", "maxvit_t", "vit_b_16", "shufflenet_v2_x0_5"])
def test_torchvision(name):
    models = pytest.importorskip("torchvision.models")
    totals = analyze(f"torchvision.models:{name}", "3x224x224").totals
    assert (totals.params, totals.macs) == counted_by_pytorch(models.get_model(name), (3, 224, 224))


@pytest.mark.parametrize("name", ["levit_128s", "xcit_nano_12_p16_224", "nf_regnet_b0", "mobilevit_xxs", "pvt_v2_b0"])
def test_timm(name):
    module = pytest.importorskip("timm").create_model(name)
    shape = module.default_cfg["input_size"]
    totals = read_module(module, shape).totals
    assert (totals.params, totals.macs) == counted_by_pytorch(module, shape)


def test_a_reused_module_counts_its_weights_once_and_its_macs_each_time():
    first, second = rows_by_name(
        read_module(Lambda(lambda self, x: self.fc(self.fc(x)), fc=nn.Linear(6, 6)), (6,))
    ).values()
    assert [(row.name, row.params, row.macs) for row in (first, second)] == [("fc", 42, 36), ("fc#2", 0, 36)]
    assert second.shares == first.name


def test_tied_weights_count_once():
    module = nn.Sequential(nn.Embedding(10, 4), nn.Linear(4, 10))
    module[1].weight = module[0].weight
    assert [(node.params, node.macs) for node in read_module(module, (5,)).layers] == [(40, 0), (10, 200)]


def test_untouched_parameters_get_a_row_and_a_note():
    report = read_module(
        Lambda(lambda self, x: self.a(x), a=conv(), aux=nn.Sequential(nn.Linear(4, 5), nn.BatchNorm1d(5))), IMAGE
    )
    assert (rows_by_name(report)["unused"].params, report.totals.params, report.totals.buffers) == (35, 147, 10)
    assert "35 parameters, in aux;" in report.diagnostics[0].message


def test_frozen_weights_and_the_stored_dtype():
    module = nn.Sequential(conv().requires_grad_(False), conv(4, 2)).half()
    report = read_module(module, IMAGE)
    assert (report.totals.params, report.totals.trainable) == (186, 74)
    assert report.to_dict()["memory"]["weights"] == 2 * 186


def test_a_scripted_module_keeps_what_is_trainable():
    module = torch.jit.script(nn.Sequential(conv().requires_grad_(False), conv(4, 2)))
    assert read_module(module, IMAGE).totals.trainable == 74


def test_layers_in_a_plain_list_are_no_parameters():
    module = Lambda(lambda self, x: self.rest[0](self.a(x)), a=conv(), rest=[conv(4, 2)])
    report = read_module(module, IMAGE)
    assert (report.totals.params, report.totals.macs) == counted_by_pytorch(module, IMAGE)
    assert (report.totals.trainable, report.totals.buffers) == (112, 74)
    assert "nn.ModuleList" in report.diagnostics[0].hint


def test_distances_cost_a_mac_for_each_feature_of_each_pair():
    assert (
        read_module(Lambda(lambda self, x: torch.cdist(x, self.centres), centres=weights(7, 8)), TOKENS).totals.macs
        == 280
    )


def test_a_channel_shuffle_that_is_written_out_keeps_the_receptive_field():
    def forward(self, x):
        return self.b(self.a(x).view(1, 2, 3, 6, 6).transpose(1, 2).contiguous().view(1, -1, 6, 6))

    layers = read_module(Lambda(forward, a=conv(3, 6), b=conv(6)), IMAGE).to_dict()["layers"]
    assert [row["type"] for row in layers] == ["conv", "channel_shuffle", "conv"]
    assert layers[-1]["receptive_field"] == [5, 5]


def test_rows_are_named_for_modules_and_weights_and_fold():
    block = Lambda(
        lambda self, x: F.relu(F.linear(torch.cat([self.token, x], 1), self.qkv.weight)),
        qkv=nn.Linear(8, 8, bias=False),
        token=weights(1, 1, 8),
    )
    report = read_module(Lambda(lambda self, x: self.head(self.block(x)), block=block, head=nn.Linear(8, 2)), TOKENS)
    assert list(rows_by_name(report)) == ["block.token", "block.concat", "block.qkv", "block.relu", "head"]
    assert [line.split(",")[0] for line in report.render("csv", depth=1).splitlines()[1:3]] == ["block", "head"]
