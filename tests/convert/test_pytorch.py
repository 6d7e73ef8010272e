"""The text that `convert --to pytorch` writes. The oracle tests run it."""

import ast
import subprocess
import sys

import pytest
from support import flow, good
from support.random_specs import HOSTILE_NAMES, convertible_spec, named_spec

from cnncalc import analyze
from cnncalc.convert.pytorch.file import write_pytorch
from cnncalc.convert.pytorch.lowering.registry import LOWERINGS
from cnncalc.layers import LAYER_TYPES
from cnncalc.spec.builtins import builtin_names


def code_of(text):
    return write_pytorch(good(text).network)


def classes_of(code):
    return [statement.name for statement in ast.parse(code).body if isinstance(statement, ast.ClassDef)]


def test_every_layer_type_can_be_written():
    assert set(LAYER_TYPES.values()) <= set(LOWERINGS)


def test_a_block_is_one_class_with_arguments_for_what_differs():
    code = write_pytorch(analyze("resnet50").network)
    assert classes_of(code) == ["Bottleneck", "ResNet50"]
    assert "def __init__(self, in_channels, out_channels, stride=1, project=False):" in code
    assert "*[Bottleneck(1024, 256) for _ in range(5)]" in code


def test_only_what_is_used_is_imported_or_defined():
    code = code_of(flow("3x8x8", "conv: {filters: 4, kernel: 3}"))
    assert [ast.unparse(statement).partition("\n")[0] for statement in ast.parse(code).body[1:]] == [
        "from torch import nn",
        "class Network(nn.Module):",
    ]


def test_shared_and_frozen_weights():
    code = code_of(flow(4, "dense: {name: a, units: 4, frozen: true}", "dense: {units: 4, shares: a}"))
    assert (code.count("nn.Linear"), code.count("self.a(x)"), code.count("self.a.requires_grad_(False)")) == (1, 2, 1)


def skeleton(code):
    return sorted(type(node).__name__ for node in ast.walk(ast.parse(code)))


@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_a_users_text_is_never_code(name):
    code = code_of(named_spec(name))
    assert skeleton(code) == skeleton(code_of(named_spec("plain")))
    assert all(line.isprintable() for line in code.split("\n"))


def test_a_description_is_the_docstring():
    text = 'Ends the """docstring""" \\N{BOOM} and \\'
    code = code_of(flow(4, "relu", top=f"description: '{text}'"))
    assert ast.get_docstring(ast.parse(code)) == f"network\n\n{text}"


def test_ruff_finds_nothing(tmp_path):
    pytest.importorskip("ruff")

    def ruff(*words):
        result = subprocess.run(
            [sys.executable, "-m", "ruff", *words, "--isolated", "--no-cache", tmp_path], capture_output=True
        )
        assert result.returncode == 0, result.stdout.decode()

    for name in builtin_names():
        (tmp_path / f"{name}.py").write_text(write_pytorch(analyze(name).network), encoding="utf-8")
    ruff("format", "--diff")
    for index, text in enumerate([*map(convertible_spec, range(30)), *map(named_spec, HOSTILE_NAMES)]):
        (tmp_path / f"net{index}.py").write_text(code_of(text), encoding="utf-8")
    ruff("check")
    ruff("check", "--select", "E,F,W,I,B,UP,C4,SIM,RET,PIE")
