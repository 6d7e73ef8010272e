"""Configuration objects from `--set`, and arguments that are left out. The counts are worked out by hand."""

import pytest

from cnncalc import SourceText, SpecError, analyze

NET = """\
import copy, os, other
from torch import nn
class Net(nn.Module):
    def __init__(self, {parameters}):
        super().__init__()
        {statement}
        self.fc = nn.Linear(4, {width})
    def forward(self, x):
        return self.fc(x)
"""
TWO_UNITS = 4 * 2 + 2


def net(width, parameters="config", statement="pass"):
    return NET.format(width=width, parameters=parameters, statement=statement)


def params(code, variables, name=":Net"):
    return analyze(SourceText(code, "net.py" + name), "4", variables).to_dict()["totals"]["params"]


def error_of(code, variables, name=":Net"):
    with pytest.raises(SpecError) as caught:
        params(code, variables, name)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize(
    ("width", "setting"),
    [
        ("config.width", "config.width"),
        ("config['width']", "config.width"),
        ("config.head.width", "config.head.width"),
        ("config['head'].width", "config.head.width"),
        ("config.get('width', 9)", "config.width"),
        ("getattr(config, 'width', 9)", "config.width"),
        ("config.width if hasattr(config, 'width') else 9", "config.width"),
        ("copy.deepcopy(config).width", "config.width"),
        ("int(config.width * 1.0)", "config.width"),
    ],
)
@pytest.mark.parametrize("others", [{}, {"config.other": 1}])
def test_the_error_names_the_member_that_gives_the_figures(width, setting, others):
    assert error_of(net(width), others).hint == f"add --set {setting}=VALUE"
    assert params(net(width), {setting: "2", **others}) == TWO_UNITS


@pytest.mark.parametrize("name", ["", ":Net"])
@pytest.mark.parametrize(
    "variables",
    [{"config": "{'head': {'width': 2}}"}, {"config.head": "{'width': 2}"}, {'config["head"]["width"]': "2"}],
)
def test_other_ways_to_write_it(variables, name):
    assert params(net("config.head.width"), variables, name) == TWO_UNITS


def test_a_dict_is_whole_but_has_no_default_attributes():
    assert params(net("config.get('width', 2)"), {"config": "{}"}) == TWO_UNITS
    assert error_of(net("getattr(config, 'width', 9)"), {"config": "{}"}).hint == "add --set config.width=VALUE"


@pytest.mark.parametrize(
    "width",
    [
        "2 if 'wide' in config else 9",
        "2 if isinstance(config, dict) else 9",
        "2 if type(config) is dict else 9",
        "len(config)",
        "vars(config).get('wide', 9)",
        "dict(**config).get('wide', 9)",
        "(config.update(width=9), config.width)[1]",
        "(config.__dict__.update(width=9), config.width)[1]",
        "(config.grow(), config.width)[1]",
    ],
)
def test_nothing_is_assumed_of_the_rest_of_a_configuration(width):
    assert error_of(net(width), {"config.width": 2})


def test_no_handler_gives_a_default():
    statement = "try: n = config.width\n        except AttributeError: n = 9"
    assert error_of(net("n", statement=statement), {"config.other": 2})
    assert error_of(net("n", statement=statement), {})
    assert error_of(net("n", statement=statement), {"config": "{}"})


def test_the_error_lists_the_other_members_that_are_read():
    error = error_of(net("config.width", statement="self.rate = config.rate"), {})
    assert error.hint == "add --set config.width=VALUE; the code also reads config.rate"


@pytest.mark.parametrize(
    ("parameters", "statement"),
    [
        ("unused", "pass"),
        ("lr", "self.lr = lr"),
        ("gain: float", "self.gain = gain"),
        ("job", "self.job = job; self.rate = job.rate"),
    ],
)
def test_an_argument_that_no_figure_depends_on(parameters, statement):
    assert params(net(2, parameters, statement), {}) == TWO_UNITS


@pytest.mark.parametrize(
    "statement",
    [
        "self.teacher = teacher",
        "self.teacher = teacher.eval()",
        "self.head = teacher.head",
        "self.head = teacher[0]",
        "self.register_buffer('mean', teacher)",
        "teacher(self)",
    ],
)
def test_an_argument_that_may_be_a_layer_or_change_the_model(statement):
    assert "teacher" in error_of(net(2, "teacher", statement), {}).message


def test_a_type_of_numbers_is_always_needed():
    assert error_of(net(2, "dtype", "self.to(dtype)"), {}).hint == "add --set dtype=VALUE"


def test_no_value_is_asked_for_an_argument_that_is_called():
    error = error_of(net(2, "block", "self.block = block(4)"), {})
    assert error.message == "Net calls block, which is not given"
    assert "=VALUE" not in error.hint


def test_a_member_of_a_default_dict():
    code = net("config['a'] * config['b']", "config={'a': 9, 'b': 2}")
    assert params(code, {"config.a": 1}) == TWO_UNITS
    assert "no argument" in error_of(code, {"config.c": 1}).message


@pytest.mark.parametrize(
    "start", ["config = os.read()", "config = {'width': 9}", "config = {}\nconfig['width'] = 9", "import other"]
)
def test_a_member_of_a_variable(start):
    code = f"import os\nfrom torch import nn\n{start}\nmodel = nn.Sequential(nn.Linear(4, config['width']))"
    assert params(code, {"config.width": 2}, name="") == TWO_UNITS


def test_an_optimizer_needs_no_settings():
    code = """\
import keras
class Trainer:
    def __init__(self, options):
        self.options = options
    def make(self):
        net = keras.Sequential([keras.Input((4,)), keras.layers.Dense(self.options.width)])
        net.compile(keras.optimizers.Adam(self.options.rate), "mse")
        return net
"""
    assert params(code, {"options.width": 2}, ":Trainer.make") == TWO_UNITS
    assert params(code.replace("self.options.width", "2"), {}, ":Trainer.make") == TWO_UNITS
    assert error_of(code, {}, ":Trainer.make").hint.startswith("add --set options.width=VALUE")


def test_settings_that_overlap():
    assert "overlaps" in error_of(net(2), {"config.a": 1, "config.a.b": 2}).message


def test_code_that_is_run_gets_the_same_object(cli, write):
    pytest.importorskip("torch")
    path = write("configured.py", net("getattr(config.head, 'width', 9)").replace(", other", ""))
    for setting in ("config.head.width=2", "config={'head': {'width': 2}}"):
        assert cli(f"{path}:Net", "--run", "-i", "4", "--set", setting, "--json").json["totals"]["params"] == TWO_UNITS
    result = cli(f"{path}:Net", "--run", "-i", "4", "--set", "config.head.depth=2")
    assert "add --set config.head.width=VALUE" in result.err


def test_an_argument_that_is_left_out_is_a_device_only_by_its_name():
    assert params(net(2, "device", "self.to(device)"), {}) == TWO_UNITS
    assert error_of(net(2, "kind", "self.to(kind)"), {}).hint == "add --set kind=VALUE"


def test_a_layer_may_be_changed_through_a_list_that_is_left_out():
    statement = "self.extra = nn.Linear(2, 2); seen.append(self.extra); seen[-1].bias = None"
    assert "seen" in error_of(net(2, "seen", statement), {}).message
