"""When the code of a Python file is run."""

import os
import sys

import pytest

os.environ["KERAS_BACKEND"] = "torch"
pytest.importorskip("torch")

INPUT = ("--input", "3x8x8", "--json")


@pytest.fixture(autouse=True)
def models(write):
    write("plain.py", "from torch import nn\nnet = nn.Conv2d(3, 4, 3)")
    write("opaque.py", "import os\nfrom torch import nn\nnet = nn.Sequential(nn.Conv2d(3, len(os.sep) * 4, 3))")


def test_a_model_that_can_be_read_is_run_only_on_request(cli):
    read = cli("plain.py:net", *INPUT).json
    run = cli("plain.py:net", *INPUT, "--run").json
    assert (read.pop("executed"), run.pop("executed")) == (False, True)
    assert read == run


def test_a_named_model_that_cannot_be_read_is_run(cli):
    outcome = cli("opaque.py:net", *INPUT)
    assert outcome.json["executed"]
    assert outcome.json["totals"]["params"] == 4 * 28
    assert outcome.err.startswith("cnncalc: running opaque.py:net, since reading stopped at opaque.py:3:")


def test_a_file_without_a_name_is_never_run(cli):
    outcome = cli("opaque.py", *INPUT)
    assert (outcome.status, outcome.json["executed"]) == (1, False)
    assert cli("opaque.py", *INPUT, "--run").status == 2


def test_a_named_keras_model_that_cannot_be_read_is_run(cli, write):
    pytest.importorskip("keras")
    layers = "[keras.Input((4,)), keras.layers.Dense(len(os.sep) * 3)]"
    write("opaque.py", f"import os, keras\nnet = keras.Sequential({layers})\nnet.fit(x, y)")
    outcome = cli("opaque.py:net", "--json")
    assert (outcome.json["executed"], outcome.json["totals"]["params"]) == (True, 15)
    assert outcome.err.startswith("cnncalc: running opaque.py:net")


def test_a_name_in_an_installed_package_is_read_without_an_import(cli, write, tmp_path, monkeypatch):
    write("site-packages/zoo/__init__.py", "from .nets import small")
    write("site-packages/zoo/nets.py", "from torch import nn\ndef small(width=4): return nn.Conv2d(3, width, 3)")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    read = cli("zoo:small", *INPUT, "--set", "width=2").json
    assert "zoo" not in sys.modules
    run = cli("zoo:small", *INPUT, "--set", "width=2", "--run").json
    assert (read.pop("executed"), run.pop("executed")) == (False, True)
    assert read == run


def test_a_variable_that_running_cannot_reach_keeps_the_error_of_reading(cli, write):
    body = "widths = json.load(open('widths.json'))\n    net = nn.Sequential(nn.Conv2d(3, len(widths), 3))"
    write("local.py", f"import json\nfrom torch import nn\ndef main():\n    {body}\nmain()")
    (error,) = cli("local.py:net", *INPUT).json["diagnostics"]
    assert error["hint"] == 'add --set "len(widths)=VALUE"'


def test_a_file_that_is_run_imports_from_its_own_package_that_has_no_init_file(cli, write):
    write("project/nets/blocks.py", "from torch import nn\nblock = nn.Conv2d(3, 4, 3)")
    write("project/nets/net.py", "from torch import nn\nfrom nets.blocks import block\nnet = nn.Sequential(block)")
    assert cli("project/nets/net.py:net", *INPUT, "--run").json["totals"]["params"] == 4 * 28
