"""PyTorch source is read without PyTorch. tests/oracle compares each function and module with the real one."""

import subprocess
import sys
from textwrap import dedent

import pytest
from support.paths import ROOT
from support.read_and_run import IMPORTS, errors_of, module_source, read_network

from cnncalc.core.errors import UsageError

DIGIT = (1, 28, 28)
SMALL_MODEL = "model = nn.Sequential(nn.Conv2d(1, 4, 3), nn.Flatten(), nn.LazyLinear(10))\n"
DIGITS_LOOP = """import torchvision as tv
digits = tv.datasets.MNIST(".", transform=tv.transforms.ToTensor())
for step, (x, y) in enumerate(torch.utils.data.DataLoader(digits, 8)):
    """
CONV_PARAMS = 4 * (9 + 1)


@pytest.fixture
def read(tmp_path):
    def read_script(text, *shapes, name=None, **variables):
        path = tmp_path / "train.py"
        path.write_text(IMPORTS + dedent(text), encoding="utf-8")
        return read_network(path, name, *shapes, **variables)

    return read_script


def only_error(network):
    (error,) = errors_of(network)
    return error


def test_the_async_argument_of_old_code_is_read(read):
    network = read(SMALL_MODEL + "def step(y):\n    return y.cuda(0, async=True)\n", DIGIT)
    assert network.total().params == CONV_PARAMS + 10 * (4 * 26 * 26 + 1)


def test_an_array_of_unknown_size_is_no_part_of_a_model(read):
    constructor = "import numpy, settings\nself.seen = numpy.zeros(settings.size)\nself.conv = nn.Conv2d(1, 4, 3)"
    assert read(module_source(constructor, "return self.conv(x)"), DIGIT).total().params == CONV_PARAMS


def test_a_table_of_unknown_size_is_no_embedding_to_pass_over(read):
    constructor = "self.words = nn.Embedding.from_pretrained(torch.load('words.pt'))"
    assert only_error(read(module_source(constructor, "return x * 2"), DIGIT)).code == "unsupported"


def test_lenet_has_the_papers_weights(read):
    network = read(
        module_source(
            "self.convs = nn.ModuleList([nn.Conv2d(1, 6, 5, padding=2), nn.Conv2d(6, 16, 5)])\n"
            "self.head = nn.Sequential(nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, 10))",
            "for conv in self.convs:\n    x = F.max_pool2d(F.relu(conv(x)), 2)\nreturn self.head(x.view(len(x), -1))",
        ),
        DIGIT,
    )
    assert network.total().params == 156 + 2416 + 48120 + 10164 + 850
    assert [node.name for node in network.nodes if node.weights] == ["convs.0", "convs.1", "head.0", "head.1", "head.2"]


def test_pytorch_is_not_imported(tmp_path):
    (tmp_path / "train.py").write_text(IMPORTS + SMALL_MODEL, encoding="utf-8")
    code = f"import cnncalc, sys; cnncalc.analyze({str(tmp_path / 'train.py')!r}, input='1x28x28'); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True, cwd=ROOT)
    assert "torch" not in done.stdout.split()


def test_surgery_freezing_and_sharing(read):
    network = read(
        """
        model = nn.Sequential(nn.Conv2d(1, 4, 3), nn.Conv2d(4, 4, 1), nn.Conv2d(4, 4, 1), nn.Linear(5, 5))
        for parameter in model.parameters():
            parameter.requires_grad = False
        model[2].weight = model[1].weight
        model[-1] = nn.Conv2d(model[2].out_channels, 2, 1)
        """,
        DIGIT,
    )
    assert (network.total().params, network.total().trainable) == (CONV_PARAMS + 20 + 4 + 10, 10)


def test_training_leaves_the_model_as_it_is(read):
    network = read(
        """
        import pandas
        model = nn.Sequential(nn.Conv2d(1, 4, 3)).to("cuda" if torch.cuda.is_available() else "cpu")
        model.apply(lambda layer: nn.init.normal_(layer.weight) if isinstance(layer, nn.Conv2d) else None)
        model.load_state_dict(torch.load("old.pt"))
        optimizer = torch.optim.Adam(model.parameters())
        for images, labels in pandas.read_csv("data.csv"):
            model.train()
            nn.CrossEntropyLoss()(model(images), labels).backward()
            for parameter in model.parameters():
                parameter.data.clamp_(-0.01, 0.01)
        torch.save(model, "new.pt")
        """,
        DIGIT,
    )
    assert network.total().params == CONV_PARAMS


def test_a_script_may_probe_its_layers_for_a_size(read):
    network = read(
        """
        body = nn.Sequential(nn.Conv2d(1, 4, 3), nn.Flatten())
        model = nn.Sequential(body, nn.Linear(body(torch.zeros(1, 1, 28, 28)).shape[1], 1))
        """,
        DIGIT,
    )
    assert network.total().params == CONV_PARAMS + 4 * 26 * 26 + 1


def test_a_lightning_module_with_hyperparameters(read):
    network = read(
        """
        import lightning

        class Net(lightning.LightningModule):
            def __init__(self, width=4):
                super().__init__()
                self.save_hyperparameters()
                self.conv = nn.Conv2d(1, self.hparams.width, 3)
                self.example_input_array = torch.zeros(2, 1, 28, 28)

            def forward(self, x):
                return self.conv(x)

        lightning.Trainer(max_epochs=1).fit(Net())
        """
    )
    assert network.total().macs == 4 * 9 * 26 * 26


@pytest.mark.parametrize(
    ("expression", "shape"),
    [
        ('rearrange(x, "b c (h p) (w q) -> b (h w) (p q c)", p=7, q=4)', (28, 28)),
        ('rearrange(x, "b c ... -> b (...) c")', (784, 1)),
        ('reduce(x, "b c (h 2) w -> b c h", "max")', (1, 14)),
        ('repeat(x, "b 1 h w -> b (n h) w", n=3)', (84, 28)),
        ('pack([x[:, 0, 0], x], "b * w")[0]', (1 + 28, 28)),
        ('unpack(*pack([x[:, 0, 0], x], "b * w"), "b * w")[1]', DIGIT),
        ('einsum(x, x[..., :5], "b c height left, b c height right -> b left right")', (28, 5)),
    ],
)
def test_einops(read, expression, shape):
    source = "from einops import *\n" + module_source("pass", f"return {expression}")
    assert read(source, DIGIT).outputs["output"].shape == shape


def test_a_decoder_layer_has_the_papers_weights_and_products(read):
    length = 6
    memory_length = 3
    width = 8
    hidden = 16
    constructor = f"self.layer = nn.TransformerDecoderLayer({width}, 2, {hidden}, batch_first=True, bias=False)"
    network = read(module_source(constructor, f"return self.layer(x, x[:, :{memory_length}])"), (length, width))
    assert network.total().params == 2 * 4 * width**2 + 2 * width * hidden + 3 * width
    on_itself = 4 * length * width**2 + 2 * length * length * width
    on_memory = 2 * (length + memory_length) * width**2 + 2 * length * memory_length * width
    assert network.total().macs == on_itself + on_memory + 2 * length * width * hidden


@pytest.mark.parametrize(("cell", "gates"), [("RNNCell", 1), ("GRUCell", 3), ("LSTMCell", 4)])
def test_a_cell_counts_its_weights_once_and_its_products_at_each_step(read, cell, gates):
    forward = "state = None\nfor step in x.unbind(1):\n    state = self.cell(step, state)\nreturn state"
    network = read(module_source(f"self.cell = nn.{cell}(8, 5)", forward), (3, 8))
    assert network.total().params == gates * 5 * (8 + 5 + 2)
    assert network.total().macs == 3 * gates * 5 * (8 + 5)


def test_a_function_with_its_own_gradient(read):
    source = """
        class Reverse(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x):
                ctx.save_for_backward(x)
                return x.view_as(x)
        """
    network = read(
        dedent(source) + module_source("self.fc = nn.Linear(28, 2)", "return self.fc(Reverse.apply(x))"), DIGIT
    )
    assert network.total().macs == 28 * 28 * 2


@pytest.mark.parametrize(
    "clue",
    [
        "model(torch.randn(8, 1, 28, 28))",
        "model(torch.randn(1, 28, 28)[None])",
        "import torchsummary; torchsummary.summary(model, (1, 28, 28))",
        "import torchinfo; torchinfo.summary(model, input_size=(8, 1, 28, 28))",
        "torch.onnx.export(model, torch.zeros(1, 1, 28, 28), 'model.onnx')",
        DIGITS_LOOP + "model(x.to('cpu').float() / 255)",
        DIGITS_LOOP + "x, y = x.cuda(), y.cuda(); model(x)",
        "from torchvision.transforms import *; import torchvision\n"
        "data = torchvision.datasets.ImageFolder('.', Compose([Resize(32), CenterCrop(28), Grayscale(), ToTensor()]))\n"
        "for batch in data: model(batch[0])",
    ],
)
def test_the_input_is_the_files_own(read, clue):
    network = read(SMALL_MODEL + clue)
    assert network.complete
    assert network.inputs[0].shape == DIGIT


@pytest.mark.parametrize(
    "clue",
    [
        "",
        "model(torch.randn(1, 1, 28, 28)); model(torch.randn(1, 1, 32, 32))",
        "import torchvision as tv; model(tv.datasets.MNIST('.', transform=tv.transforms.Pad(2))[0][0])",
        DIGITS_LOOP + "model(F.interpolate(x, 64))",
        DIGITS_LOOP + "x = x.view(-1, 1, 14, 56); model(x.cuda())",
        DIGITS_LOOP + "model(x[:, :, :14])",
        DIGITS_LOOP + "model(torch.cat([x, x], 2))",
        DIGITS_LOOP + "x.resize_(8, 1, 14, 56); model(x)",
        DIGITS_LOOP + "x.data = F.pad(x, (1, 1)); model(x)",
        DIGITS_LOOP + "x[0] = F.pad(x[0], (1, 1)); model(x[0])",
        DIGITS_LOOP + "pass",
        "import torchvision as tv; model(tv.datasets.CIFAR10('.', transform=tv.transforms.ToTensor())[0][0])",
        DIGITS_LOOP + "model(x)\nmodel(torch.randn(1, 1, 32, 32))",
    ],
)
def test_an_input_that_the_file_does_not_settle_is_asked_for(read, clue):
    assert "--input" in only_error(read(SMALL_MODEL + clue)).hint


def test_a_model_that_is_written_for_one_size_of_batch(read):
    source = module_source("self.fc = nn.Linear(784, 2)", "return self.fc(x.view(8, 784))")
    assert read(source + "Net()(torch.zeros(8, 1, 28, 28))").total().macs == 784 * 2


def test_every_independent_error_is_reported_with_its_line(read):
    network = read(
        module_source(
            "self.a = nn.Conv2d(3, 4, 3)\nself.b = nn.Linear(5, 2)", "a = self.a(x)\nb = self.b(x)\nreturn a + b"
        ),
        DIGIT,
    )
    first, second = errors_of(network)
    assert (first.layer, second.layer) == ("a", "b")
    assert second.at.line == first.at.line + 1


def test_an_error_in_a_bare_sequential_is_at_its_layer(read):
    error = only_error(read("model = nn.Sequential(\n    nn.Conv2d(1, 4, 3),\n    nn.Conv2d(5, 4, 3),\n)", DIGIT))
    assert error.at.line == IMPORTS.count("\n") + 3


@pytest.mark.parametrize(
    ("constructor", "forward", "named"),
    [
        ("self.layer = nn.FancyLayer(3)", "return x", "FancyLayer"),
        ("import mystery; self.extra = mystery.Head()", "return x", "mystery"),
        ("import numpy; self.weight = nn.Parameter(torch.tensor(numpy.load('w')))", "return x", "numpy.load"),
        ("import inspect; self.wide = inspect.isfunction(F.relu)", "return x if self.wide else -x", "in Python"),
        ("pass", "return torch.fft.fft2(x)", "fft2"),
        ("pass", "return F.relu(x, novel=True)", "relu"),
        ("pass", "self.kept = torch.kron(x, x); return x", "kron"),
        ("pass", "self.kept = x.matmul(x, out=x); return x", "matmul"),
        ("pass", "return x if x.sum() > 0 else -x", "values in a tensor"),
        ("pass", "a = torch.tensor([1, 2]); a.numpy()[0] = 3; return x[:, : int(a[0])]", "values in a tensor"),
        (
            "import numpy; self.a = numpy.array([1]); torch.from_numpy(self.a).add_(1)",
            "return x[:, : self.a[0]]",
            "NumPy",
        ),
        (
            "self.kernels = nn.ParameterDict({'b': torch.ones(1, 1, 1, 1), 'a': torch.ones(2, 1, 1, 1)})",
            "return F.conv2d(x, next(iter(self.kernels.values())))",
            "sorts the keys",
        ),
        ("noise = torch.ones(2); torch.randn(5, out=noise); self.w = nn.Parameter(noise)", "return x", "randn"),
        ("pass", "return x[x > 0]", "a mask, whose values decide the shape"),
    ],
)
def test_what_is_not_known_is_refused_by_name(read, constructor, forward, named):
    error = only_error(read(module_source(constructor, forward), DIGIT))
    assert error.code == "unsupported"
    assert named in error.message


def test_a_change_that_may_not_happen_is_refused(read):
    script = SMALL_MODEL + "import os\nif os.environ.get('FREEZE'):\n    model[0].requires_grad_(False)"
    assert only_error(read(script, DIGIT)).code == "unsupported"


def test_a_loss_is_no_model(read):
    with pytest.raises(UsageError, match="found no"):
        read("criterion = nn.MSELoss()", DIGIT)


@pytest.mark.parametrize(
    "text",
    [
        "net = other.backbone()\nnet.fc = nn.Sequential(nn.Linear(28, 2))",
        "head = nn.Sequential(nn.Linear(28, 2))\nnet = other.backbone()\nnet.fc = head",
        SMALL_MODEL + "net = other.backbone()\ntorch.optim.Adam(net.parameters())",
    ],
)
def test_no_other_model_stands_in_for_one_that_is_not_followed(read, text):
    assert "other.backbone()" in only_error(read("import other\n" + text, DIGIT)).message


def test_a_model_that_goes_to_an_unknown_function_may_be_the_one_in_use(read):
    text = "import other\nstudent = nn.Conv2d(1, 2, 3)\ntorch.optim.Adam(model.parameters())\nother.train(student)"
    with pytest.raises(UsageError, match="2 models"):
        read(SMALL_MODEL + text, DIGIT)


def test_a_data_set_whose_transform_is_replaced_settles_no_input(read):
    text = """
from torchvision import datasets, transforms
digits = datasets.MNIST(".", transform=transforms.ToTensor())
digits.transform = transforms.Compose([transforms.Resize(64), transforms.ToTensor()])
for x, y in digits: model(x)
"""
    assert "not known" in only_error(read(SMALL_MODEL + text)).message


def test_an_overridden_train_is_called(read):
    text = """
class Net(nn.Sequential):
    def train(self, mode=True):
        super().train(mode)
        self[0].stride = (2, 2)
model = Net(nn.Conv2d(1, 4, 1))
"""
    assert read(text, DIGIT).total().macs == 4 * 14 * 14


@pytest.mark.parametrize(
    "text",
    [
        "model = torch.load('m.pt')\naugment = nn.Sequential(nn.Upsample(scale_factor=2))",
        "import keras\nmodel = keras.models.load_model('m.keras')\n"
        "augment = keras.Sequential([keras.layers.RandomFlip(), keras.layers.Normalization()])",
    ],
)
def test_augmentation_is_not_taken_for_a_model_that_is_loaded(read, text):
    with pytest.raises(UsageError, match="loads a saved model"):
        read(text, DIGIT)
    assert read(text, DIGIT, name="augment").complete


def test_the_old_order_of_the_arguments_of_add(read):
    source = module_source("pass", "return torch.add(x[..., :1], 2, x)")
    assert read(source, DIGIT).outputs["output"].shape == DIGIT


@pytest.mark.parametrize(
    "check",
    [
        "assert x.is_cuda",
        "assert x.device.type == 'cuda'",
        "assert isinstance(x, torch.cuda.FloatTensor)",
        "assert torch.cuda.device_count() > 0, 'needs a GPU'",
        "if not torch.cuda.is_available():\n    raise RuntimeError('needs a GPU')",
        "if torch.cuda.is_available():\n    pass\nelse:\n    exit(1)",
    ],
)
def test_a_check_for_a_gpu_passes(read, check):
    network = read(module_source("self.conv = nn.Conv2d(1, 4, 3)", f"{check}\nreturn self.conv(x)"), DIGIT)
    assert not errors_of(network)
    assert network.total().params == CONV_PARAMS


@pytest.mark.parametrize(
    ("test", "holds"),
    [
        ("isinstance(x, torch.FloatTensor)", True),
        ("isinstance(x.long(), (torch.FloatTensor, torch.LongTensor))", True),
        ("isinstance(x, torch.LongTensor)", False),
        ("isinstance(x, torch.cuda.FloatTensor)", False),
    ],
)
def test_a_tensor_is_an_instance_of_the_class_for_its_dtype(read, test, holds):
    network = read(module_source("self.conv = nn.Conv2d(1, 4, 3)", f"return self.conv(x) if {test} else x + 1"), DIGIT)
    assert (network.total().macs > 0) == holds


def test_any_other_check_can_fail(read):
    network = read(module_source("self.conv = nn.Conv2d(1, 4, 3)", "assert x.size(1) == 3\nreturn self.conv(x)"), DIGIT)
    assert "AssertionError" in only_error(network).message


def test_a_constructor_keeps_its_arguments_through_locals(read):
    script = """
        class Net(nn.Sequential):
            def __init__(self, filters=4, kernel=3):
                super().__init__()
                options = locals()
                del options["self"], options["__class__"]
                self.append(nn.Conv2d(1, *options.values()))
        """
    assert read(script, DIGIT).total().params == CONV_PARAMS


@pytest.mark.parametrize(("encoding", "comment"), [("gbk", "卷积层"), ("latin-1", "réseau")])
def test_a_script_is_read_and_fixed_in_the_encoding_that_it_declares(cli, tmp_path, encoding, comment):
    def script(features):
        model = f"name = '{comment}'; model = nn.Sequential(nn.Flatten(), nn.Linear({features}, 10))"
        return f"# -*- coding: {encoding} -*-\n{IMPORTS}{model}\n".encode(encoding)

    path = tmp_path / "train.py"
    path.write_bytes(script(100))
    cli("check", path, "--input", "1x28x28", "--fix")
    assert path.read_bytes() == script(28 * 28)


@pytest.mark.parametrize("first_line", ["# no declaration", "# coding: hex", "# coding: nonsense"])
def test_a_script_in_an_unknown_encoding_is_an_error(cli, tmp_path, first_line):
    path = tmp_path / "train.py"
    path.write_bytes(f"{first_line}\n{IMPORTS}{SMALL_MODEL}# réseau\n".encode("latin-1"))
    assert "error encoding" in cli(path, "--input", "1x28x28").err


def test_a_layer_of_another_library_gets_advice_to_run_the_model(cli, write):
    path = write("net.py", f"{IMPORTS}from other import Drop\nmodel = nn.Sequential(nn.Conv2d(1, 4, 3), Drop())\n")
    assert f"name it, as in {path}:NAME" in cli(path, "--input", "1x28x28").err


@pytest.mark.parametrize(
    ("change", "is_settled"),
    [
        ("model.pooled = True", False),
        ("model.pooled = False", True),
        ("model.eval()", True),
        ("model.accuracy = 0.9", True),
        ("model.conv = nn.Conv2d(1, 4, 3)", True),
    ],
)
def test_an_example_holds_only_for_the_mode_in_which_it_was_given(read, change, is_settled):
    constructor = "self.pooled = False\nself.conv = nn.Conv2d(1, 4, 3)"
    source = module_source(constructor, "return self.conv(x).mean((2, 3)) if self.pooled else self.conv(x)")
    network = read(f"{source}\nmodel = Net()\nmodel(torch.rand(1, 1, 28, 28))\n{change}")
    assert network.complete == is_settled
    assert network.lacks_only_input != is_settled


def test_the_suggested_input_cuts_no_sample_apart(read):
    network = read(module_source("self.conv = nn.Conv2d(3, 2, 1)", "return self.conv(x).view(-1, 2048).softmax(0)"))
    assert only_error(network).hint.endswith("--input 3x32x32")


def test_the_actions_of_an_environment_can_be_set(read):
    text = "import gym\nenv = gym.make('Pong')\nmodel = nn.Sequential(nn.Linear(4, env.action_space.n))"
    assert only_error(read(text, (4,))).hint == "add --set env.action_space.n=VALUE"
    assert read(text, (4,), **{"env.action_space.n": 6}).total().params == 6 * (4 + 1)


@pytest.mark.parametrize(
    "statement", ["from nets.blocks import block", "from nets import blocks; block = blocks.block"]
)
@pytest.mark.parametrize("file", ["project/nets/net.py", "project/nets/large/net.py"])
def test_a_file_imports_from_its_own_package_that_has_no_init_file(cli, write, file, statement):
    write("project/widths.py", "WIDTH = 4")
    write("project/nets/blocks.py", "from torch import nn\nfrom widths import WIDTH\nblock = nn.Conv2d(1, WIDTH, 3)")
    write(file, f"from torch import nn\n{statement}\nmodel = nn.Sequential(block)")
    assert cli(file, "--input", "1x8x8", "--json").json["totals"]["params"] == CONV_PARAMS


def test_a_name_that_only_the_program_defines_has_the_programs_error(read):
    text = "import os\nif __name__ == '__main__':\n    model = nn.Sequential(nn.Linear(4, len(os.listdir())))"
    assert "os.listdir()" in only_error(read(text, (4,), name="model")).message


@pytest.mark.parametrize(
    "call", ["y.sum().backward()", "torch.autograd.grad(y.sum(), x)", "torch.autograd.backward(y)"]
)
def test_a_backward_pass_inside_the_forward_pass_is_refused(read, call):
    source = module_source("self.conv = nn.Conv2d(1, 4, 3)", f"y = self.conv(x)\n{call}\nreturn y")
    assert "backward pass" in only_error(read(source, DIGIT)).message


def test_a_backward_pass_of_the_script_is_passed_over(read):
    steps = "y = model(torch.rand(1, 1, 28, 28)).sum()\ny.backward()\ntorch.autograd.grad(y, model.parameters())\n"
    assert read(SMALL_MODEL + steps, DIGIT).total().params == CONV_PARAMS + 10 * (4 * 26 * 26 + 1)


def test_super_with_the_name_of_another_class_is_a_type_error(read):
    source = module_source("self.conv = nn.Conv2d(1, 4, 3)", "return self.conv(x)")
    source = "class Old(nn.Module):\n    pass\n" + source.replace("super()", "super(Old, self)")
    error = only_error(read(source, DIGIT, name="Net"))
    assert "TypeError: super() is given the class Old, which is not Net or a base of it" in error.message


@pytest.mark.parametrize("features", ["int(np.prod((1, side, side)))", "np.array([side * 28]).sum()"])
def test_an_unknown_number_in_a_numpy_array_is_named(read, features):
    source = f"import numpy as np\nmodel = nn.Sequential(nn.Flatten(), nn.Linear({features}, 10))"
    assert only_error(read(source, DIGIT)).hint == "add --set side=VALUE"
