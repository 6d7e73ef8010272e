"""The frameworks are optional: a source that needs one says how to install it, and no other source imports one."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("source", "module", "package"),
    [
        ("torchvision.models:resnet50", "torch", "torch"),
        ("model.onnx", "numpy", "onnx"),
    ],
)
def test_a_missing_framework_gets_its_install_command(source, module, package, cli, write, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    write("model.onnx", b"")
    outcome = cli(source, "--input", "3x224x224")
    assert outcome.status == 2
    assert f"pip install {package}" in outcome.err


def test_a_model_that_can_only_be_run_says_what_that_needs(cli, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    write("model.py", "import other\nnet = other.create()")
    assert "pip install torch" in cli("model.py:net", "--input", "3x224x224").err
    assert "pip install torch" in cli("model.py:net", "--input", "3x224x224", "--run").err


def test_a_spec_imports_no_framework():
    code = "import sys, cnncalc; cnncalc.analyze('lenet5'); print({'torch', 'onnx', 'numpy'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize("name", ["model.pt", "model.pth", "model.pkl", "model.py"])
def test_neither_a_pickle_nor_a_bare_script_is_loaded(name, cli, write, tmp_path):
    script, pickled = "open('ran', 'w')", "cbuiltins\nopen\n(Vran\nVw\ntR."
    write(name, script if name.endswith(".py") else pickled)
    outcome = cli(name)
    assert outcome.status == 2
    assert ("model.py:NAME" if name.endswith(".py") else "model.py:Net") in outcome.err
    cli("check", ".")
    assert not (tmp_path / "ran").exists()
