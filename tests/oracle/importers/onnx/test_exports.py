"""Files from both of PyTorch's exporters read as the modules that they came from."""

import copy

import pytest
import torch
import torch.nn.functional as F
from support.onnx_models import blueprint_of
from support.size_replay import assert_replay_equals_rebuild
from support.torch_modules import Lambda, conv, counted_by_pytorch, weights
from torch import nn

from cnncalc import SpecError, analyze
from cnncalc.core.request import Request

pytestmark = pytest.mark.filterwarnings("ignore")
both_exporters = pytest.mark.parametrize("dynamo", [False, True], ids=["torchscript", "dynamo"])
IMAGE = (3, 8, 8)


@pytest.fixture
def export(tmp_path):
    def save(module, shape, dynamo=False, **options):
        path = tmp_path / "model.onnx"
        sample = torch.rand(options.pop("batch", 1), *shape, dtype=next(module.parameters()).dtype)
        torch.onnx.export(module.eval(), (sample,), path, dynamo=dynamo, verbose=False, input_names=["x"], **options)
        return path

    return save


def shuffled(self, x):
    x = self.a(x)
    batch, channels, height, width = x.shape
    x = x.view(batch, 2, channels // 2, height, width).transpose(1, 2).reshape(batch, -1, height, width)
    x = F.interpolate(F.max_pool2d(x, 3, 2, ceil_mode=True), size=(height, width))
    return self.up(x[:, :2] * self.scale.view(1, 2, 1, 1))


def shuffler():
    return Lambda(shuffled, a=conv(), up=nn.ConvTranspose2d(2, 4, 3, 2, groups=2), scale=weights(2))


def transformed(self, x):
    tokens = (
        torch.cat([self.token.expand(x.shape[0], -1, -1), self.patches(x).flatten(2).transpose(1, 2)], 1)
        + self.positions
    )
    return self.head(self.block(tokens)[:, 0])


def transformer():
    block = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
    members = {"token": weights(1, 1, 8), "positions": weights(1, 5, 8), "head": nn.Linear(8, 3)}
    return Lambda(transformed, patches=conv(3, 8, 4, stride=4), block=block, **members)


def listener():
    rnns = {"lstm": nn.LSTM(24, 7, 2, bidirectional=True, batch_first=True), "gru": nn.GRU(14, 5, batch_first=True)}
    return Lambda(lambda self, x: self.gru(self.lstm(x.flatten(1, 2).transpose(1, 2))[0])[0][:, -1], **rnns)


def canvas():
    def forward(self, x):
        y = torch.zeros(1, 8, 6, 6)
        y[:, :4] = self.a((x - self.mean) / self.std)
        return y + self.attn_mask

    return Lambda(forward, a=conv(), mean=torch.rand(3, 1, 1), std=torch.rand(3, 1, 1), attn_mask=torch.rand(6, 6))


@both_exporters
@pytest.mark.parametrize("make", [shuffler, transformer, listener, canvas])
def test_counts(make, dynamo, export):
    module = make()
    for parameter in module.parameters():  # or else an exporter drops the biases of zero
        nn.init.normal_(parameter)
    report = analyze(export(module, IMAGE, dynamo))
    assert (report.totals.params, report.totals.macs) == counted_by_pytorch(module, IMAGE)
    assert report.outputs[0].shape == module(torch.rand(1, *IMAGE)).shape[1:]


@both_exporters
def test_dynamic_axes_are_settled_by_the_input(dynamo, export):
    module = shuffler()
    axes = {0: "batch", 2: "height", 3: "width"}
    dynamic = {"dynamic_axes": {"x": axes}}
    if dynamo:
        dynamic = {"dynamic_shapes": ((dict.fromkeys(axes, torch.export.Dim.AUTO),),)}
    path = export(module, (3, 16, 18), dynamo, batch=2, **dynamic)
    with pytest.raises(SpecError, match=r"dynamic axes(.|\n)*--input 3x224x224"):
        analyze(path)
    assert analyze(path, "3x21x30").totals.macs == counted_by_pytorch(module, (3, 21, 30))[1]


def test_a_fixed_batch_is_divided_out(export):
    report = analyze(export(transformer(), IMAGE, batch=4))
    assert report.totals.macs == counted_by_pytorch(transformer(), IMAGE)[1]
    assert "batch" in report.diagnostics[0].message


def test_another_size_than_the_file_fixes_is_pointed_out(export):
    report = analyze(export(conv(), IMAGE), "3x10x10")
    assert report.outputs[0].shape == (4, 8, 8)
    assert "fixes x at 3×8×8" in report.diagnostics[0].message


def test_external_data_may_be_absent(export):
    module = nn.Sequential(conv(3, 64), nn.Flatten(), nn.Linear(64 * 36, 10))
    path = export(module, IMAGE, dynamo=True, external_data=True)
    path.with_suffix(".onnx.data").unlink()
    totals = analyze(path).totals
    assert (totals.params, totals.macs) == counted_by_pytorch(module, IMAGE)


@both_exporters
def test_rows_have_the_modules_names_and_folding_is_mentioned(dynamo, export):
    stage = Lambda(lambda self, x: self.act(self.bn(self.conv(x))), conv=conv(), bn=nn.BatchNorm2d(4), act=nn.ReLU())
    module = Lambda(lambda self, x: self.stages(x), stages=nn.Sequential(stage, conv(4, 2)))
    report = analyze(export(module, IMAGE, dynamo))
    assert [node.name for node in report.network.nodes] == ["stages.0.conv", "stages.0.act", "stages.1"]
    assert "folded batch norms" in report.diagnostics[0].message


def test_merged_biases_count_for_each_layer_and_a_shared_kernel_once(export):
    module = Lambda(lambda self, x: self.a(self.b(self.a(x))), a=conv(3, 3, 1), b=conv(3, 3, 1))
    nn.init.zeros_(module.a.bias)
    nn.init.zeros_(module.b.bias)
    first, second, third = analyze(export(module, IMAGE)).layers
    assert [(row.params, row.shares) for row in (first, second, third)] == [(12, None), (12, None), (0, first.name)]


def test_a_fixed_filter_is_no_parameter(export):
    module = Lambda(lambda self, x: F.conv2d(self.a(x), self.blur, groups=4), a=conv(), blur=torch.rand(4, 1, 3, 3))
    totals = analyze(export(module, IMAGE, dynamo=True)).totals
    assert (totals.params, totals.buffers) == (112, 36)


def test_memory_is_at_the_stored_dtype(export):
    memory = analyze(export(conv().half(), IMAGE)).to_dict()["memory"]
    assert (memory["dtype"], memory["weights"]) == ("float16", 2 * 112)


def test_a_slope_and_the_kind_of_norm_are_kept(export):
    module = nn.Sequential(nn.LeakyReLU(0.2, inplace=True), nn.RMSNorm(8))
    for report in analyze(module, IMAGE), analyze(export(module, IMAGE, dynamo=True, opset_version=23)):
        activation, norm = report.network.nodes
        assert (activation.layer.slope * 5, norm.layer.type, report.totals.params) == (1, "rmsnorm", 8)


def test_sizes(export, cli):
    module = Lambda(
        lambda self, x: torch.cat([x, F.interpolate(self.a(x), scale_factor=4)], 1), a=conv(3, 3, 4, stride=4)
    )
    height, _ = cli("sizes", export(module, IMAGE), "--json").json["axes"]
    assert [height[key] for key in ("min", "max", "period", "residues")] == [4, None, 4, [0]]


def test_weights_that_are_left_out_still_count(export):
    module = nn.Sequential(conv(), nn.PReLU(4), nn.Linear(6, 5), nn.Flatten(), nn.Linear(120, 2))
    report = analyze(export(module, IMAGE, export_params=False))
    assert (report.totals.params, report.totals.macs) == counted_by_pytorch(module, IMAGE)
    assert [node.name for node in report.network.inputs] == ["x"]


def test_time_first_is_not_taken_for_a_batch(export):
    module = Lambda(lambda self, x: self.block(x), block=nn.TransformerEncoderLayer(8, 2, 16))
    assert analyze(export(module, (1, 8), batch=7)).totals.macs == 7 * (4 * 64 + 2 * 128) + 2 * 7 * 7 * 8


def test_a_norm_that_is_called_again_counts_once(export):
    module = Lambda(lambda self, x: self.norm(self.norm(x).relu()), norm=nn.LayerNorm(8))
    nn.init.normal_(module.norm.weight)
    nn.init.normal_(module.norm.bias)
    assert analyze(export(module, IMAGE, dynamo=True)).totals.params == 16


@pytest.mark.parametrize(
    "make",
    [
        lambda: Lambda(lambda self, x: x + self.gamma * self.a(x), a=conv(3, 3, 1), gamma=weights(1)),
        lambda: nn.Sequential(nn.Flatten(), nn.utils.spectral_norm(nn.Linear(192, 5))),
    ],
    ids=["a single weight", "spectral norm"],
)
def test_parameters_that_the_older_exporter_names(make, export):
    module = make()
    assert analyze(export(module, IMAGE)).totals.params == counted_by_pytorch(module, IMAGE)[0]


def test_merged_norm_weights_count_for_each_norm(export):
    module = nn.Sequential(nn.LayerNorm((8, 8)), nn.ReLU(), nn.LayerNorm((8, 8)))
    assert analyze(export(module, IMAGE)).totals.params == 4 * 64


def test_a_table_that_is_added_twice_counts_once(export):
    module = Lambda(lambda self, x: (x + self.table).relu() + self.table, table=weights(1, 3, 8, 8))
    nn.init.normal_(module.table)
    assert analyze(export(module, IMAGE)).totals.params == 192


@both_exporters
@pytest.mark.parametrize("make", [shuffler, listener])
def test_the_size_search_agrees_with_a_rebuild(make, dynamo, export):
    blueprint = blueprint_of(export(make(), IMAGE, dynamo))
    assert_replay_equals_rebuild(blueprint, Request(), must_replay=False)


@both_exporters
@pytest.mark.parametrize("make", [lambda: conv(3, 3, 1), lambda: nn.Linear(8, 8)], ids=["conv", "linear"])
def test_layers_with_a_tied_kernel_keep_their_own_biases(make, dynamo, export):
    module = nn.Sequential(make(), make())
    module[1].weight = module[0].weight
    assert analyze(export(module, IMAGE, dynamo)).totals.params == counted_by_pytorch(module, IMAGE)[0]


def test_the_older_exporter_shows_that_an_equal_kernel_is_a_copy(export):
    first = conv(3, 3, 1)
    assert analyze(export(nn.Sequential(first, copy.deepcopy(first)), IMAGE)).totals.params == 24


@both_exporters
def test_copies_that_cannot_be_told_from_tied_layers_get_a_note(dynamo, export):
    first = nn.Linear(8, 8)
    report = analyze(export(nn.Sequential(first, copy.deepcopy(first)), IMAGE, dynamo))
    assert "stores the weights of 1 with those of earlier layers" in report.diagnostics[0].message


@both_exporters
def test_a_module_that_is_called_again_gets_no_such_note(dynamo, export):
    module = Lambda(lambda self, x: self.a(self.a(x)), a=conv(3, 3, 1))
    assert not any("earlier layers" in note.message for note in analyze(export(module, IMAGE, dynamo)).diagnostics)


def test_a_mean_and_a_deviation_may_have_any_names(export):
    module = Lambda(
        lambda self, x: self.a((x - self.mu) / self.sigma), a=conv(), mu=torch.rand(3, 1, 1), sigma=torch.rand(3, 1, 1)
    )
    assert analyze(export(module, IMAGE)).totals.params == 112
