"""Reading a PyTorch model's source gives the network that running it gives."""

import random

import pytest
from support.read_and_run import errors_of, figures_of, module_source, read_network, rows_of, run_network

IMAGE = (4, 6, 8)

# Of a tensor `x` that is a batch of one `IMAGE`.
EXPRESSIONS = """
F.relu6(x); F.hardtanh(x, 0, 6); F.hardtanh(x); F.gelu(x, approximate="tanh"); F.elu(x, 0.5); F.softplus(x, 2)
F.leaky_relu(x, 0.2, True); F.silu(x); F.mish(x); F.hardswish(x); F.hardsigmoid(x); F.celu(x); F.selu(x); F.rrelu(x)
F.logsigmoid(x); F.softsign(x); F.tanhshrink(x); F.softmin(x, 1); F.threshold(x, 1, 0); F.hardshrink(x); F.glu(x, 1)
torch.sigmoid(x); x.tanh(); x.relu_(); F.softmax(x); F.log_softmax(x, dim=-1); F.normalize(x); F.dropout2d(x, 0.1)
x ** 2; 2 ** x; 2 / x; x // 2; 1 - x; x % 2; -x; x / 255.0; 0.5 * x + 1; x.add(x, alpha=2); x.square().sqrt(); abs(x)
x.clamp(0, 1); x.clamp(min=0); x.clamp_max(3); (x > 0).float() * x; x.masked_fill(x > 0, 0); torch.where(x > 0, x, 0.0)
torch.max(x, x * 2); ~(x > 0) & (x < 1); x.long() / 2; (x * 2).long(); x.half(); x.to(x.device).type_as(x)
x - torch.tensor([0.485, 0.456, 0.406, 0.5]).view(1, 4, 1, 1); x + torch.randn_like(x); x * torch.ones(8)
x.mean(); x.mean((2, 3)); x.mean([2, 3], keepdim=True); x.sum(1); x.mean(axis=-1); x.amax((2, 3)); x.argmax(1)
x.max(1)[0]; x.max(1, keepdim=True).values; x.min(2); x.std(1); x.var(1, unbiased=False); x.norm(dim=1); x.norm(1, 1)
x.topk(2, 1); x.sort(1)[0]; x.cumsum(1); (x > 0).cumsum(1, dtype=torch.float32) + x; F.mse_loss(x, x * 2); F.l1_loss(x, x * 2); torch.var_mean(x, 1)
x.view(x.size(0), -1); x.view(-1, 192); x.view(-1, 48); x.reshape(1, 2, 2, 6, 8); x.flatten(2); torch.flatten(x, 1)
x.view(*x.shape[:2], -1); x.view(x.shape[:1] + (-1,)); x.view(-1, x.shape[1:].numel()); x.unflatten(1, (2, 2))
x.flatten(); x.unsqueeze(1); x[:, :1].squeeze(1); x.squeeze(); x.permute(0, 2, 3, 1); x.flatten(2).transpose(1, 2)
x.mT; x.movedim(1, -1); x.flatten(1).t(); x.permute(0, 2, 3, 1).contiguous().view(1, -1); x.transpose(2, 3).view(4, 8, 6)
x.view(1, 2, 2, 6, 8).transpose(1, 2).reshape(1, -1, 6, 8); x.permute(0, 2, 3, 1).view(1, 48, 4)
x[:, 0]; x[:, 1:3, ::2]; x[..., -1]; x[:, None]; x[0]; x[:, :, 1:-1, 1:-1]; x[:, [0, 2]]; x.narrow(1, 1, 2); x[:, :100]
x.chunk(2, 1); x.chunk(3, dim=-1); torch.split(x, [1, 3], 1); x.unbind(1); x.select(2, 0); x.unfold(2, 2, 2)
torch.cat([x, x], 1); torch.cat((x, x), dim=-1); torch.stack([x, x], 1); torch.cat([x, x]); torch.cat([x])
x.repeat(1, 2, 1, 1); x[:, :1].expand(-1, 3, -1, -1); x[:, :1].expand_as(x); x.flip(3); x.roll(1, 2); x.tril()
x.repeat_interleave(2, 1); x.gather(1, x.argmax(1, keepdim=True)); F.one_hot(x.argmax(1), 4); F.unfold(x, 2, stride=2)
F.max_pool2d(x, 2); F.max_pool2d(x, 3, 2, 1, ceil_mode=True); F.avg_pool2d(x, x.size()[2:]); F.avg_pool2d(x, (2, 1))
F.adaptive_avg_pool2d(x, 1); F.adaptive_avg_pool2d(x, (None, 2)); F.adaptive_max_pool2d(x, 2); F.max_pool3d(x, 2)
F.max_unpool2d(*F.max_pool2d(x, 2, return_indices=True), 2); F.max_pool1d(x.flatten(2), 2); F.pixel_shuffle(x, 2)
F.pad(x, (1, 2)); F.pad(x, [1, 1, 1, 1], "reflect"); F.pad(x, (0, 0, 0, 0, 1, 1)); F.pad(x, (-1, 0), value=2)
F.interpolate(x, scale_factor=2); F.interpolate(x, size=x.shape[2:], mode="bilinear", align_corners=True)
F.interpolate(x, scale_factor=0.7, mode="bicubic"); F.interpolate(x, 3, mode="area"); F.layer_norm(x, [8])
x @ x.transpose(2, 3); torch.bmm(x.flatten(2), x.flatten(2).mT); x.flatten(1).mm(torch.ones(192, 2))
F.fold(F.unfold(x, 2), (6, 8), 2); F.grid_sample(x, F.affine_grid(x[:, 0, :2, :3], x.size())); x.clone()
torch.addcmul(x, x, x * 2); x.addcdiv(x, x + 1, value=2); x.clamp(min=torch.finfo(x.dtype).eps); x * torch.finfo().tiny
x * torch.finfo(torch.half).max; x[:, : int(torch.arange(4).split([1, 3])[1][1])]
F.conv2d(x, torch.ones(4, 1, 3, 3), groups=4); F.scaled_dot_product_attention(x, x, x); torch.cdist(x, x)
torch.hstack([x, x]); torch.vstack([x, x]); torch.dstack([x, x]); x.renorm(2, 0, 1)
x + x.data.new(x.size()).normal_(); x + x.new(1, 8).zero_(); x * torch.rand(1, generator=None, out=None)
"""
# Of the same `x`. Reading gives the same figures, but may give other rows.
EXPRESSIONS_IN_OTHER_ROWS = """
torch.einsum("bhid,bhjd->bhij", x, x); torch.einsum("bchw,bdhw->bcd", x, x); torch.einsum("bchw,bc->bchw", x, x[:, :, 0, 0])
torch.einsum("...w,vw->...v", x, torch.ones(3, 8)); F.local_response_norm(x, 2); F.cosine_similarity(x, x); F.pairwise_distance(x, x)
x * torch.hann_window(8); F.gumbel_softmax(x, 0.5, dim=1); x.argsort(1)
x + x.new([1.0]); torch.distributions.Normal(x, x.exp()).rsample(); torch.distributions.Normal(x, 1).rsample((3,))
"""
# Each is applied to that `x`.
MODULES = """
nn.Conv2d(4, 6, 3, padding="same", dilation=2); nn.Conv2d(4, 8, (1, 3), 2, (0, 1), groups=2, bias=False)
nn.Conv2d(4, 4, 3, 1, 1, padding_mode="reflect"); nn.Conv2d(4, 4, 2, padding="same", padding_mode="circular")
nn.ConvTranspose2d(4, 2, 3, 2, 1, output_padding=1); nn.Conv3d(1, 2, 3); nn.LazyConv2d(3, 3); nn.LazyBatchNorm2d()
nn.Linear(8, 3); nn.LazyLinear(3); nn.BatchNorm2d(4, momentum=None); nn.BatchNorm2d(4, affine=False); nn.PReLU(4)
nn.BatchNorm2d(4, track_running_stats=False); nn.InstanceNorm2d(4); nn.InstanceNorm2d(4, 0.1, 0.1, True, True)
nn.GroupNorm(2, 4); nn.LayerNorm([6, 8]); nn.LayerNorm(8, bias=False); nn.RMSNorm(8); nn.LocalResponseNorm(3)
nn.ReLU(True); nn.LeakyReLU(); nn.Softmax(1); nn.Softmax2d(); nn.GELU(); nn.Dropout(0); nn.AlphaDropout(); nn.Identity(3)
nn.MaxPool2d(2, return_indices=True); nn.AvgPool2d(3, 1, 1, count_include_pad=False); nn.AdaptiveMaxPool2d(1)
nn.ZeroPad2d((1, 0, 1, 0)); nn.ReflectionPad2d(2); nn.ConstantPad2d(1, 3.0); nn.Flatten(); nn.Unflatten(1, (2, 2))
nn.Upsample(scale_factor=2); nn.UpsamplingBilinear2d(size=(3, 3)); nn.PixelUnshuffle(2); nn.ChannelShuffle(2)
nn.utils.spectral_norm(nn.Conv2d(4, 2, 3)); nn.utils.weight_norm(nn.Linear(8, 2)); nn.DataParallel(nn.Linear(8, 2))
nn.Conv2d(4, 2, 1).requires_grad_(False); nn.Sequential(nn.Conv2d(4, 2, 1), nn.ReLU(), nn.Conv2d(2, 2, 1))[1:][:1]
nn.Sequential(*[nn.Conv2d(4, 4, 1)] * 2); nn.Sequential(nn.Flatten(2), nn.LSTM(48, 5, 2, bidirectional=True))
nn.Sequential(nn.Flatten(2), nn.GRU(48, 5, batch_first=True)); nn.Sequential(nn.Flatten(2), nn.RNN(48, 5, bias=False))
nn.Sequential(nn.Flatten(2), nn.TransformerEncoder(nn.TransformerEncoderLayer(48, 2, 16, batch_first=True), 2))
nn.Sequential(nn.Flatten(2), nn.TransformerEncoderLayer(48, 2, 16, activation="gelu", norm_first=True))
nn.Embedding.from_pretrained(torch.ones(5, 3)); nn.Embedding.from_pretrained(torch.ones(5, 3), freeze=False)
nn.utils.spectral_norm(nn.ConvTranspose2d(4, 2, 3), dim=1); nn.PReLU(dtype=torch.float32); torch.quantization.QuantStub()
nn.Embedding(10, 3); nn.Conv2d(4, 2, 1).half(); nn.LPPool2d(2, 2); nn.LPPool2d(3, (3, 2), 2, ceil_mode=True)
"""
CONDITIONS = """
x == None; x != None; x.device == x.device; x.device != x.device; x.device == torch.device("cpu"); x.device == "cpu"
torch.device("cuda").type == "cuda"; torch.device("cuda:1").index == 1; torch.device("cuda", 0) == torch.device("cuda:0")
isinstance(nn.ReLU6(), nn.Hardtanh); isinstance(nn.ZeroPad2d(1), nn.ConstantPad2d); nn.ZeroPad2d(1).padding == (1, 1, 1, 1)
nn.ReflectionPad1d(2).padding == (2, 2); hasattr(nn.ReflectionPad2d(1), "value"); nn.AvgPool1d(2).stride == (2,)
nn.AvgPool2d(2).stride == 2; nn.MaxUnpool2d(2).kernel_size == (2, 2); isinstance(nn.Upsample(scale_factor=2).scale_factor, int)
torch.uint8 == torch.int8; x.byte().dtype == torch.uint8; x.char().dtype is torch.uint8; x.to(torch.int8).type() == "torch.CharTensor"
[type(lazy) is nn.Linear for lazy in [nn.LazyLinear(2)] if lazy(x) is not None][0]
"""
BROKEN_EXPRESSIONS = """
x.view(1, 100); x.view(-1, -1); x.view(1, 192 / 2, 2); x.permute(0, 2, 3, 1).view(1, -1); x.permute(0, 1); x[:, 4]
x[..., ::-1]; x + x[:, :2]; x[:, :1].clone().add_(x); x.expand(1, 8, 6, 8); x.repeat(2); x.t(); x.mm(x); x @ x; x.mean(4)
torch.cat([x, x[..., 1:]], 1); torch.ones(3) + torch.ones(4); x.narrow(1, 3, 2); x.split([1, 1], 1); x.topk(5, 1)
F.max_pool2d(x, 7); F.max_pool2d(x, 2, padding=2); F.pad(x, (8, 8, 0, 0), "reflect"); F.pad(x, (1, 1), "reflect")
F.interpolate(x); F.interpolate(x, 2, mode="linear"); F.interpolate(x, 2, align_corners=True); F.dropout(x, 2)
nn.Conv2d(4, 3, 1, groups=2); nn.Conv2d(3, 3, 1)(x); nn.Conv2d(4, 3, 3, 2, "same")(x); nn.Conv1d(4, 3, 1)(x)
nn.Linear(8.0, 2)(x); nn.BatchNorm1d(4)(x); nn.BatchNorm2d(5)(x); nn.GroupNorm(3, 4)(x); nn.Sequential([nn.ReLU()])(x)
F.relu(nn.ReLU(x)); nn.Linear(8, 2)((x, x)); F.relu(None); x.softmax(); nn.AdaptiveAvgPool2d(-1)(x)
nn.GRUCell(8, 2)(x); nn.GRUCell(192, 2)(x.flatten(1), torch.zeros(1, 3)); nn.MultiheadAttention(8, 2)(x[0], x[0, :, :2], x[0])
nn.InstanceNorm2d(4)(x[..., :1, :1]); nn.ModuleList([nn.ReLU()])(x); nn.Conv2d(4, 3, kernal_size=1)(x); nn.ReLU(1, 2)(x)
nn.Conv1d(4, 2, (3, 3))(x); nn.ConvTranspose1d(4, 2, (3, 3))(x)
"""


def items_in(text):
    return [item.strip() for line in text.strip().splitlines() for item in line.split(";")]


def read_and_run(tmp_path, constructor, forward, shape=IMAGE):
    path = tmp_path / "model.py"
    path.write_text(module_source(constructor, forward), encoding="utf-8")
    return read_network(path, "Net", shape), run_network(path, "Net", shape)


def assert_same(read, run):
    assert errors_of(read) == errors_of(run) == []
    assert rows_of(read) == rows_of(run)
    assert figures_of(read) == figures_of(run)


@pytest.mark.parametrize("expression", items_in(EXPRESSIONS))
def test_a_function_gives_the_same_rows(tmp_path, expression):
    assert_same(*read_and_run(tmp_path, "pass", f"return {expression}"))


@pytest.mark.parametrize("expression", items_in(EXPRESSIONS_IN_OTHER_ROWS))
def test_a_composite_function_gives_the_same_figures(tmp_path, expression):
    read, run = read_and_run(tmp_path, "pass", f"return {expression}")
    assert errors_of(read) == []
    assert figures_of(read) == figures_of(run)


@pytest.mark.parametrize("module", items_in(MODULES))
def test_a_module_gives_the_same_rows(tmp_path, module):
    assert_same(*read_and_run(tmp_path, f"self.layer = {module}", "return self.layer(x)"))


@pytest.mark.parametrize(
    ("constructor", "forward"),
    [
        ("self.scale = nn.Parameter(torch.ones(4, 1, 1))", "return x * self.scale"),
        (
            "self.token = nn.Parameter(torch.zeros(1, 1, 6, 8))",
            "return torch.cat([self.token.expand(1, -1, -1, -1), x], 1)",
        ),
        ("self.register_buffer('mean', torch.tensor([0.5]))", "return x - self.mean"),
        ("self.kernel = nn.Parameter(torch.Tensor(2, 4, 3, 3))", "return F.conv2d(x, self.kernel * 0.1)"),
        (
            "self.a = nn.Linear(8, 8); self.b = nn.Linear(8, 8); self.b.weight = self.a.weight",
            "return self.b(self.a(x))",
        ),
        ("self.used = nn.Linear(8, 2); self.idle = nn.Linear(3, 3)", "return self.used(x)"),
        ("self.layers = [nn.Linear(8, 2)]", "return self.layers[0](x)"),
        ("pass", "return nn.Linear(8, 2)(x)"),
        ("pass", "return F.conv2d(x, torch.tensor([[1.0, 2], [3, 4]]).expand(4, 1, 2, 2), groups=4)"),
        ("self.fc = nn.utils.spectral_norm(nn.Linear(8, 2).requires_grad_(False))", "return self.fc(x)"),
        ("self.fc = nn.Linear(8, 2); self.fc.register_forward_hook(lambda _, x, y: y * 2)", "return self.fc(x)"),
        ("self.body = nn.Sequential(nn.Linear(8, 2), nn.ReLU())", "return self.body.forward(x).relu()"),
        ("pass", "import numpy; return x + torch.from_numpy(numpy.arange(192).astype(numpy.float32)).view(4, 6, 8)"),
        (
            "self.kernel = nn.Parameter(torch.ones(2, 4, 3, 3))",
            "return F.conv2d(x, F.batch_norm(self.kernel.view(1, 2, -1), None, None, training=True).view(2, 4, 3, 3))",
        ),
        ("self.act = nn.ReLU(inplace=True)", "self.act(x); return x"),
        ("pass", "y = torch.zeros(1, 4, 6, 8); y[:, :2] = x[:, 2:]; y += x; return y"),
        ("pass", "y = x.clone(); y[:, 0] *= 2; return {'y': y, 'rest': [x, x + 1]}"),
        ("self.up = nn.ConvTranspose2d(4, 4, 3, 2, 1)", "return self.up(x, output_size=(12, 16))"),
        ("self.mix = nn.MultiheadAttention(48, 2, batch_first=True)", "x = x.flatten(2); return self.mix(x, x, x)"),
        (
            "self.conv = nn.Conv2d(4, 2, 3); self.fc = nn.Linear(self.conv(torch.zeros(1, 4, 6, 8)).numel(), 3)",
            "return self.fc(self.conv(x).flatten(1))",
        ),
    ],
)
def test_a_model_gives_the_same_rows(tmp_path, constructor, forward):
    assert_same(*read_and_run(tmp_path, constructor, forward))


@pytest.mark.parametrize(
    ("constructor", "forward"),
    [
        ("self.layer = nn.LSTMCell(8, 5)", "h = self.layer(x[:, 0]); return self.layer(x[:, 1], h)"),
        ("self.layer = nn.GRUCell(8, 5, bias=False)", "h = self.layer(x[:, 0]); return self.layer(x[:, 1], h)"),
        (
            "self.layer = nn.RNNCell(8, 5, nonlinearity='relu')",
            "h = self.layer(x[:, 0]); return self.layer(x[:, 1], h)",
        ),
        ("self.layer = nn.MultiheadAttention(8, 2, batch_first=True)", "m = x[:, :3]; return self.layer(x, m, m)"),
        (
            "self.layer = nn.MultiheadAttention(8, 2, bias=False)",
            "x = x.transpose(0, 1); return self.layer(x + 1, x + 1, x, average_attn_weights=False)",
        ),
        (
            "self.layer = nn.MultiheadAttention(8, 2, kdim=3, vdim=5, batch_first=True)",
            "return self.layer(x, x[..., :3], x[..., 3:], need_weights=False)[0]",
        ),
        (
            "self.layer = nn.MultiheadAttention(8, 2, batch_first=True)",
            "m = x[:, :3]; return self.layer(x, m, m, m[..., 0] > 0, attn_mask=torch.ones(6, 3).bool())",
        ),
        (
            "self.layer = nn.MultiheadAttention(8, 2, batch_first=True)",
            "m = x[:, :3]; return self.layer(x, m, m, m[..., 0] > 0, False)[0]",
        ),
        (
            "self.layer = nn.MultiheadAttention(8, 1, batch_first=True)",
            "m = x * 2; return self.layer(x, m, m, None, False, torch.ones(6, 6).triu(1), is_causal=True)[0]",
        ),
        (
            "self.layer = nn.MultiheadAttention(8, 2, batch_first=True); self.q = nn.Parameter(torch.zeros(1, 2, 8))",
            "return self.layer(self.q.expand(len(x), -1, -1), x, x)[0]",
        ),
        (
            "self.layer = nn.TransformerDecoder(nn.TransformerDecoderLayer(8, 2, 16, batch_first=True), 2)",
            "return self.layer(x, x[:, :3], tgt_mask=nn.Transformer.generate_square_subsequent_mask(6))",
        ),
        (
            "self.layer = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 1)",
            "return self.layer(x, src_key_padding_mask=x[:, :, 0] == 0)",
        ),
        (
            "self.layer = nn.Transformer(8, 2, 1, 2, 16, norm_first=True)",
            "x = x.transpose(0, 1); return self.layer(x, x[:4])",
        ),
        (
            "self.layer = nn.Transformer(8, 2, 1, 1, 16, batch_first=True)",
            "p = x[..., 0] == 0; return self.layer(x, x[:, :4], src_key_padding_mask=p, "
            "memory_key_padding_mask=p, tgt_mask=self.layer.generate_square_subsequent_mask(4))",
        ),
    ],
)
def test_a_model_of_sequences_gives_the_same_rows(tmp_path, constructor, forward):
    assert_same(*read_and_run(tmp_path, constructor, forward, shape=(6, 8)))


@pytest.mark.parametrize(
    "constant",
    [
        "torch.from_numpy(np.ones((4, 1, 3, 3))).float()",
        "torch.from_numpy(np.zeros((4, 1, 3, 3), dtype=np.float32))",
        "torch.from_numpy(np.array([[1, 2], [2, 1]]) / 6).float().expand(4, 1, 2, 2)",
        "torch.from_numpy(np.eye(2, 3).flatten().astype('float32')).view(1, 1, 2, 3).repeat(4, 1, 1, 1)",
        "torch.from_numpy(np.repeat(np.ones((1, 1, 3, 3), np.float32), 4, axis=0))",
        "torch.tensor(np.tile(np.identity(2), (4, 1, 1, 2)), dtype=torch.float32)",
        "torch.FloatTensor(np.random.normal(0, 1, (4, 1, 2, 3)))",
        "torch.Tensor(np.random.randn(4, 1, 3, 2))",
        "torch.Tensor(np.diff(np.linspace(0, 1, 13))).view(4, 1, 1, 3)",
    ],
)
@pytest.mark.parametrize(
    ("constructor", "kernel"),
    [("pass", "{}"), ("self.kernel = {}", "self.kernel"), ("self.kernel = nn.Parameter({})", "self.kernel")],
)
def test_a_kernel_from_numpy_gives_the_same_figures(tmp_path, constant, constructor, kernel):
    constructor = f"import numpy as np; {constructor.format(constant)}"
    forward = f"import numpy as np; return F.conv2d(x, {kernel.format(constant)}, groups=4)"
    read, run = read_and_run(tmp_path, constructor, forward)
    assert errors_of(read) == []
    assert figures_of(read) == figures_of(run)


@pytest.mark.parametrize(
    ("constructor", "forward"),
    [
        ("pass", "y = x.clone(); y[y < 0] = 0; return y"),
        ("pass", "y = x.clone(); y[:, :, x[0, 0] > 0] = 0; return y"),
        ("pass", "y = x.clone(); y[:, [0, 1]] = x[:, [2, 3]]; return y"),
        ("pass", "y = torch.zeros(1, 4); y[torch.arange(1), x.mean((2, 3)).argmax(1)] = 1; return y"),
        (
            "self.w = nn.Parameter(torch.ones(2, 4, 3, 3))",
            "signs = self.w.new(self.w.size()); signs[self.w >= 0] = 1; return F.conv2d(x, signs)",
        ),
        (
            "self.conv = nn.Conv2d(4, 4, 3)",
            "self.conv.weight.data = torch.renorm(self.conv.weight.data, 2, 0, 1); return self.conv(x)",
        ),
        ("self.conv = nn.Conv2d(4, 2, 1); self.conv.weight.detach_()", "return self.conv(x)"),
        (
            "self.conv = nn.Conv2d(4, 2, 3, padding=1, padding_mode='reflect'); self.conv.padding = (0, 0)",
            "return self.conv(x)",
        ),
        ("self.scale = torch.as_tensor(nn.Parameter(torch.ones(8)))", "return x * self.scale"),
        ("self.scale = nn.Parameter(torch.ones(8)).to('cpu', copy=True)", "return x * self.scale"),
        ("self.scale = nn.Parameter(torch.ones(8), requires_grad=False).copy_(1)", "return x * self.scale"),
        ("self.scale = nn.Parameter(torch.ones(2, 4)).flatten()", "return x * self.scale"),
        ("self.mask = torch.ones(6, 8).numpy()", "return x + torch.tensor(self.mask)"),
        ("self.noise = torch.distributions.Normal(0, 1)", "return x + x.exp() * self.noise.sample(x.shape)"),
        (
            "from torch.nn.utils.weight_norm import weight_norm; self.fc = weight_norm(nn.Linear(8, 2))",
            "return self.fc(x)",
        ),
        ("import torch.nn.utils.spectral_norm as norm; self.fc = norm(nn.Linear(8, 2))", "return self.fc(x)"),
        ("self.scales = nn.ParameterList(values=[nn.Parameter(torch.ones(8))])", "return x * self.scales[0]"),
        (
            "self._register_load_state_dict_pre_hook(print); self.fc = nn.Linear(8, len(self._get_name()))",
            "return self.fc(x)",
        ),
        ("from operator import itemgetter; self.fc = nn.Linear(8, itemgetter(1)([2, 3]))", "return self.fc(x)"),
        (
            "fan = nn.init._calculate_correct_fan(torch.ones(2, 4, 3), 'fan_out'); "
            "self.fc = nn.Linear(8, int(100 * fan * nn.init.calculate_gain('leaky_relu', 0.2)))",
            "return self.fc(x)",
        ),
    ],
)
def test_a_model_gives_the_same_figures(tmp_path, constructor, forward):
    read, run = read_and_run(tmp_path, constructor, forward)
    assert errors_of(read) == []
    assert figures_of(read) == figures_of(run)


@pytest.mark.parametrize("use", ["x * self.scale", "x.relu()"])
@pytest.mark.parametrize(
    "call",
    [
        "scale.flatten()",
        "F.dropout(scale, 0)",
        "scale.to(memory_format=torch.contiguous_format)",
        "scale.contiguous(memory_format=torch.contiguous_format)",
    ],
)
def test_a_call_that_may_give_back_its_parameter_is_refused(tmp_path, call, use):
    read, run = read_and_run(tmp_path, f"scale = nn.Parameter(torch.ones(8)); self.scale = {call}", f"return {use}")
    assert run.complete
    assert [error.code for error in errors_of(read)] == ["unsupported"]


@pytest.mark.parametrize("numbers", ["[0.5, 0.25, 1, 2], [2, 2, 4, 4]", "mean=(0.5,), std=(2,)"])
def test_torchvisions_normalization_gives_the_same_rows(tmp_path, numbers):
    pytest.importorskip("torchvision")
    constructor = f"from torchvision import transforms; self.normalize = transforms.Normalize({numbers})"
    read, run = read_and_run(tmp_path, constructor, "return self.normalize(x)")
    assert [repr(node.layer) for node in read.nodes] == [repr(node.layer) for node in run.nodes]
    assert [node.execution.in_place for node in read.nodes] == [node.execution.in_place for node in run.nodes]
    assert figures_of(read) == figures_of(run)


@pytest.mark.parametrize("condition", items_in(CONDITIONS))
def test_a_condition_takes_the_branch_that_it_takes_in_pytorch(tmp_path, condition):
    path = tmp_path / "model.py"
    source = module_source("pass", f"return x[:, :1] if {condition} else x[:, :2]")
    path.write_text(source, encoding="utf-8")
    namespace = {}
    exec(source, namespace)
    real = namespace["Net"]()(namespace["torch"].zeros(1, *IMAGE))
    assert read_network(path, "Net", IMAGE).outputs["output"].outcome.shape == real.shape[1:]


@pytest.mark.parametrize("expression", items_in(BROKEN_EXPRESSIONS))
def test_what_pytorch_refuses_is_an_error_in_the_model(tmp_path, expression):
    read, run = read_and_run(tmp_path, "pass", f"return {expression}")
    assert not run.complete
    (error,) = errors_of(read)
    assert error.code != "unsupported"
    assert error.at.line == errors_of(run)[0].at.line


def random_layer(generator, channels):
    """Picks a module and the channels that it gives. It may not suit its input."""
    if generator.random() < 0.04:
        channels += 1
    kernel = generator.randint(1, 5)
    window = f"{kernel}, {generator.randint(1, 2)}, {generator.randint(0, 2)}"
    filters = generator.choice([2, 4, 6])
    choices = [
        (f"nn.Conv2d({channels}, {filters}, {window}, dilation={generator.randint(1, 2)})", filters),
        (f"nn.Conv2d({channels}, {filters}, {kernel}, padding='same', groups={generator.randint(1, 2)})", filters),
        (f"nn.ConvTranspose2d({channels}, {filters}, {window})", filters),
        (f"nn.LazyConv2d({filters}, {window})", filters),
        (f"nn.MaxPool2d({window}, ceil_mode={generator.random() < 0.5})", channels),
        (f"nn.AvgPool2d({kernel})", channels),
        (f"nn.Sequential(nn.BatchNorm2d({channels}), nn.ReLU(inplace=True))", channels),
        (f"nn.GroupNorm(2, {channels})", channels),
        (f"nn.Upsample(scale_factor={generator.choice([0.5, 1.5, 2])})", channels),
        (f"nn.ReflectionPad2d({kernel})", channels),
    ]
    return generator.choice(choices)


def random_program(generator):
    constructor = []
    forward = []
    channels = IMAGE[0]
    for position in range(generator.randint(1, 5)):
        layer, new_channels = random_layer(generator, channels)
        constructor.append(f"self.layer{position} = {layer}")
        result = f"self.layer{position}(x)"
        use = generator.choices(["plain", "add", "join"], weights=[8, 1, 1])[0]
        forward.append(
            {"plain": f"x = {result}", "add": f"x = x + {result}", "join": f"x = torch.cat([x, {result}], 1)"}[use]
        )
        channels = channels + new_channels if use == "join" else new_channels
    constructor.append(f"self.head = nn.Linear({channels}, 3)")
    forward.append(generator.choice(["return self.head(x.mean((2, 3)))", "return x.view(x.size(0), -1)"]))
    return "\n".join(constructor), "\n".join(forward)


@pytest.mark.parametrize("seed", range(200))
def test_a_random_program_gives_the_same_rows_or_the_same_error(tmp_path, seed):
    generator = random.Random(seed)
    shape = (IMAGE[0], generator.randint(8, 24), generator.randint(8, 24))
    read, run = read_and_run(tmp_path, *random_program(generator), shape)
    if run.complete:
        assert_same(read, run)
    else:
        assert errors_of(read)[0].code != "unsupported"
        assert errors_of(read)[0].at.line == errors_of(run)[0].at.line
        assert rows_of(read)[: len(run.nodes)] == rows_of(run)[: len(read.nodes)]
