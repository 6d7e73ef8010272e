"""Telling a file's model from its parts, leftovers and side models. The counts are worked out by hand."""

import pytest

from cnncalc import SourceText, SpecError, analyze

TORCH = """\
import torch, os, other
from torch import nn
chain = lambda *widths: nn.Sequential(*[nn.Linear(a, b) for a, b in zip(widths, widths[1:])])
x = torch.rand(1, 4)
"""
BLOCK = """\
class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(4, 4)
    def forward(self, x):
        return self.fc(x)
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks = nn.Sequential(Block(), Block())
    def forward(self, x):
        return self.blocks(x)
"""
KERAS = """\
import keras, os, other
import tensorflow as tf
from keras import Input, Sequential, layers
"""
NET = "Sequential([Input((4,)), layers.Dense(2)])"  # 4 × 2 + 2 parameters


def report_of(code, name="", **variables):
    return analyze(SourceText(code, "train.py" + name), "4", variables)


def params(code, name="", **variables):
    return report_of(code, name, **variables).to_dict()["totals"]["params"]


def error_of(code, name="", **variables):
    with pytest.raises(SpecError) as caught:
        report_of(code, name, **variables)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize(
    "code",
    [
        "model = chain(4, 3, 9)\nmodel[1].parameters()\nmodel[1] = nn.Linear(3, 2)",
        "model = nn.Sequential(chain(4, 3), chain(3, 9))\nmodel[1].parameters()\nmodel[1] = chain(3, 2)",
        "model = nn.Sequential(chain(4, 3), chain(3, 2), chain(2, 9))\nmodel[2](os.data)\ndel model[2]",
        "model = chain(4, 9)\nmodel[0].parameters()\nmodel = chain(4, 3, 2)",
        "def make():\n net = chain(4, 3, 9)\n net.parameters()\n net[1].parameters()\n net[1] = nn.Linear(3, 2)\n"
        " return net\nmodel = make().to('cpu')",
        "def make():\n body = chain(4, 3)\n return nn.Sequential(body, nn.Linear(3, 2))\nprint(make())",
        "model = chain(4, 3, 2)\nmodel[-1:].parameters()",
        "body = chain(4, 3)\nmodels = {'a': nn.Sequential(body, nn.Linear(3, 2))}",
        "noise = nn.Sequential(nn.Dropout())\nnoise(x)\nmodel = chain(4, 3, 2)",
        "noise = nn.Sequential(nn.Dropout())\ndef build(): return chain(4, 3, 2)",
        "class Job:\n def __init__(self): self.net = chain(4, 3, 2)\njob = Job()",
        "def body(): return nn.Sequential(nn.Linear(4, 3))\ndef main(): net = nn.Sequential(body(), nn.Linear(3, 2))",
        "sizes = [4, 3, 2]\ndef grow(): sizes.append(9)\ndef build(): return chain(*sizes)",
    ],
)
def test_the_whole_is_reported(code):
    assert params(TORCH + code) == (4 * 3 + 3) + (3 * 2 + 2)


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("base = chain(4, 3, 9)\nbase.parameters()\nmodel = nn.Sequential(base[0], nn.Linear(3, 2))", "base and model"),
        ("model = chain(4, 4, 9)\nold = model[1]\nold.parameters()\nmodel[1] = nn.Linear(4, 2)", "model and old"),
        ("critic = chain(4, 9).requires_grad_(False)\ncritic(x)\nmodel = chain(4, 2)", "critic and model"),
        ("demo = nn.Linear(4, 9)\ndemo(x)\nmodel = chain(4, 2)", "demo and model"),
        (BLOCK + "block = Block()\nblock(x)\nnet = Net()", "block and net"),
        (BLOCK + "block = Block()\nblock(x)", "block and Net"),
        (BLOCK + "demo = nn.Linear(4, 9)", "demo and Net"),
        ("base = chain(4, 3)\ndef build(): return nn.Sequential(base, nn.Linear(3, 2))", "base and build"),
        (
            "def small(): return nn.Sequential(nn.Linear(4, 1))\ndef large(): return nn.Sequential(nn.Linear(4, 9))\n"
            "def test(): small()(x)",
            "large and small",
        ),
        (
            "def one():\n net = chain(4, 1)\ndef two():\n net = chain(4, 2)\none()\ntwo()",
            "one.net and two.net",
        ),
        (
            "class Gan:\n def __init__(self): self.g, self.d = chain(4, 1), chain(4, 2)\ngan = Gan()",
            "gan.g and gan.d",
        ),
    ],
)
def test_rivals_are_listed_by_names_that_work(code, names):
    code = TORCH + code
    assert error_of(code).message.endswith(f"2 models: {names}")
    for name in names.split(" and "):
        assert params(code, f":{name}")


def test_a_model_that_has_no_name_is_told_by_its_line():
    error = error_of(KERAS + f"{NET}.fit(os.data)\n{NET}.fit(os.data)")
    assert error.message.endswith("the Sequential at line 4 and the Sequential at line 5")
    assert "train.py:" not in error.hint


@pytest.mark.parametrize(
    "code",
    [
        "critic = chain(4, 9).requires_grad_(False)\ncritic(x)\nmodel = other.Unet()\nmodel.parameters()",
        "side = chain(4, 9)\nside(x)\nmodel = other.Unet()\nmodel.parameters()",
        BLOCK + "side = chain(4, 9)\nother.train(Net())",
        "side = chain(4, 9)\nmodel = Broken()",
    ],
)
def test_no_side_model_stands_in_for_one_that_is_not_followed(code):
    broken = "class Broken(nn.Module):\n def __init__(self):\n  super().__init__()\n  self.n = 1 // 0\n"
    assert error_of(TORCH + broken + code)


@pytest.mark.parametrize(
    "code",
    [
        f"model = {NET}\nos.data.map(lambda x: flip(x))\nmodel.fit(os.data)",
        f"model = {NET}\ntf.data.Dataset.load('a').map(lambda x: flip(x))\nmodel.fit(os.data)",
        f"model = {NET}\nflip(os.data)",
        f"def build(): return {NET}",
    ],
)
def test_an_augmentation_is_no_rival(code):
    assert params(KERAS + "flip = Sequential([layers.Rescaling(2), layers.RandomFlip()])\n" + code) == 10


def test_a_part_of_a_model_that_only_trains():
    code = f"""\
class Captioner(keras.Model):
    def __init__(self, encoder):
        super().__init__()
        self.encoder = encoder
        self.decoder = layers.Dense(9)
encoder = {NET}
Captioner(encoder).fit(os.data)
"""
    assert error_of(KERAS + code).hint == "for encoder alone, write train.py:encoder"


HOLDER = KERAS + "class Holder:\n def __init__(self, n):\n  self.model = Sequential([Input((4,)), layers.Dense(n)])\n"


@pytest.mark.parametrize("name", ["", ":Holder", ":Holder.model"])
def test_a_plain_class_keeps_its_model(name):
    assert params(HOLDER, name, n=2) == 10
    assert error_of(HOLDER, name).hint == "add --set n=VALUE"


def test_a_kept_model_that_a_method_adds_to():
    code = HOLDER + " def finish(self):\n  self.model.add(layers.Dense(1))"
    for name in ("", ":Holder"):
        assert error_of(code, name, n=2).hint == "write train.py:Holder.finish or train.py:Holder.model"
    assert params(code, ":Holder.finish", n=2) == 10 + 3
    assert params(code, ":Holder.model", n=2) == 10


def test_a_method_sets_the_model():
    code = KERAS + f"class Job:\n def make(self):\n  self.model = {NET}\n def run(self):\n  self.make()"
    assert params(code) == params(code, ":Job.make") == 10
    assert error_of(code, ":Job").hint.endswith("train.py:Job.make")


@pytest.mark.parametrize("name", ["", ":start", ":start.net"])
@pytest.mark.parametrize("end", ["net.summary()", "return net, 1", "return net.fit(os.data)"])
def test_a_function_that_does_not_return_its_model(name, end):
    code = KERAS + f"def start():\n net = {NET}\n {end}\ndef resume():\n keras.models.load_model('a').summary()"
    assert params(code, name) == 10


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (f"a = {NET}\n b = {NET}", "start has 2 models: start.a and start.b"),
        (f"a = {NET}\n keras.models.load_model('a').fit()", "loads a saved model"),
        (f"a = {NET}\n return other.wrap(a)", "other.wrap()"),
        ("whole.add(Sequential([layers.Dense(1)]))", "start builds only a part of whole"),
    ],
)
def test_a_function_whose_model_is_unclear(body, message):
    assert message in error_of(KERAS + f"whole = {NET}\ndef start():\n {body}", ":start").message


def test_the_search_for_a_builder_uses_up_no_automatic_name():
    assert [layer.name for layer in report_of(KERAS + f"def make(): return {NET}").layers] == ["dense"]


def test_a_builder_that_raises_with_its_defaults():
    code = (
        KERAS + "def make(size=None):\n net = Sequential([Input((4,))])\n net.add(layers.Dense(size // 2))\n return net"
    )
    assert params(code, size=4) == 10
    assert "TypeError" in error_of(code).message


def test_a_builder_that_raises_before_its_first_layer():
    code = KERAS + "def make(size=None):\n half = size // 2\n return Sequential([Input((4,)), layers.Dense(half)])"
    assert params(code, size=4) == 10
    assert "make raises" in error_of(code).hint


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("base = keras.models.load_model('a')\ninp = base.input\nmodel = keras.Model(inp, base.output)", "saved model"),
        ("model = Sequential([Input((4,)), K.layers.Dense(2)])", "K is not defined"),
    ],
)
def test_no_setting_is_suggested_where_none_would_do(code, cause):
    error = error_of(KERAS + code, ":model")
    assert cause in error.message
    assert "--set" not in (error.hint or "")


@pytest.mark.parametrize(
    "use",
    [
        "model.load_state_dict(torch.load('best.pt'))",
        "torch.save(model.state_dict(), 'best.pt')",
        "def predict(image):\n return model(image)",
    ],
)
def test_a_model_that_is_tried_out_does_not_hide_one_that_is_kept(use):
    code = f"{TORCH}small = chain(4, 2)\nsmall(x)\nmodel = chain(4, 9)\n{use}"
    assert "2 models: small and model" in error_of(code).message


def test_a_function_with_a_variable_of_its_own_keeps_no_model():
    code = f"{TORCH}small = chain(4, 2)\nsmall(x)\nmodel = chain(4, 9)\ndef predict(model):\n return model(x)"
    assert params(code) == 4 * 2 + 2


@pytest.mark.parametrize(
    "code",
    [
        "model = chain(4, 9)\nmodel(x)\nmodel = chain(4, 2)\nmodel = model.to('cpu')\nmodel(x)",
        "widths = 9, 2\nfor width in widths:\n model = chain(4, width)\n model(x)",
    ],
)
def test_the_last_of_the_models_that_a_variable_holds_has_a_note(code):
    report = report_of(TORCH + code)
    assert report.to_dict()["totals"]["params"] == 4 * 2 + 2
    (note,) = report.diagnostics
    assert (note.code, note.at.line) == ("assumed", 7)
    assert "model holds several models in turn" in note.message
    assert not report_of(TORCH + code, ":model").diagnostics


@pytest.mark.parametrize(
    "code",
    [
        "model = chain(4, 9)\nmodel = chain(4, 2)\nmodel(x)",
        "model = chain(4, 2)\nmodel(x)\nmodel = nn.DataParallel(model)",
        "model = chain(4, 2)\nmodel(x)\nmodel = model.to('cpu')",
    ],
)
def test_a_model_that_replaces_no_used_one_has_no_note(code):
    assert not report_of(TORCH + code).diagnostics
