"""The statements that are run for a named model."""

import ast
from pathlib import Path

import pytest

from cnncalc.core.errors import SourceError
from cnncalc.core.spans import SourceFile
from cnncalc.importers.python.parsing import CodeBlock
from cnncalc.importers.python.running.project import Project
from cnncalc.importers.python.running.slicing import needed_statements

START = """\
import torch
import matplotlib.pyplot as plt
config = {"width": 4}
class Net(torch.nn.Module):
    def forward(self, x): return x * config["width"]
def freeze(module): module.weight.requires_grad = False
def train(module):
    for x in loader: module(x).backward()
net = Net()
"""


def needed_text(text, name="net"):
    nodes = ast.parse(text).body
    block = CodeBlock(SourceFile("main.py", text), nodes)
    return [statement.text for statement in needed_statements([block], Project(Path("main.py"), nodes, []), name)]


def added_by(code, name="net"):
    return [text for text in needed_text(START + code, name) if text not in needed_text(START, name)]


@pytest.mark.parametrize(
    "code",
    [
        "net.head = torch.nn.Linear(2, 2)",
        "for p in net.parameters():\n    p.requires_grad = False",
        "[p.requires_grad_(False) for p in net.parameters()]",
        "body = net.features\nbody.requires_grad_(False)",
        "net.to(torch.float16)",
        "net.train().requires_grad_(False)",
        "config.update(width=8)",
        "old = config.pop('width')",
        "import sys\nsys.path.append('lib')",
        "torch.set_default_dtype(torch.float16)",
        "from peft import inject\nwrapped = inject(net)",
        "def register(cls):\n    config[cls.__name__] = cls\n@register\nclass Block:\n    pass",
    ],
)
def test_what_changes_the_model_is_needed(code):
    assert "\n".join(added_by(code)) == code


@pytest.mark.parametrize(
    "code",
    [
        "train(net)",
        "torch.save(net.state_dict(), 'trained.pt')",
        "optimizer = torch.optim.SGD(net.parameters())\nfor x in data: net(x).backward(); optimizer.step()",
        "net.load_state_dict(torch.load('trained.pt'))",
        "data = MNIST(config['root'], download=True)",
        "plt.hist(net.weight)",
        "class Trainer:\n    def go(self): self.epoch = 1; train(self.net)\ntrainer = Trainer(net)\ntrainer.go()",
        "if __name__ == '__main__': net.head = None",
    ],
)
def test_what_uses_the_model_is_left_out(code):
    assert added_by(code) == []


def test_a_class_does_not_need_its_instances():
    assert added_by("freeze(net)", "Net") == []
    assert "freeze(net)" in added_by("freeze(net)")


def test_a_name_under_the_main_guard():
    assert needed_text(START + "if __name__ == '__main__': other = Net(); train(other)", "other")[-1] == "other = Net()"


def test_a_variable_that_training_uses_again():
    assert needed_text("x = 3\nnet = make(x)\nfor x in data: net(x).backward()") == ["x = 3", "net = make(x)"]


@pytest.mark.parametrize("code", ["net = train(net)", "for x in data: net(x).backward(); net.head = None"])
def test_a_model_that_cannot_be_parted_from_training_is_refused(code):
    with pytest.raises(SourceError, match="which trains"):
        added_by(code)
