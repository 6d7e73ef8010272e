"""The statements that are run for a named model."""

from support.evaluating import script_of

from cnncalc.importers.python.slicing import needed_statements

SCRIPT = """\
import torch
import matplotlib
WIDTH = 4
class Net(torch.nn.Module):
    def forward(self, x): return x * WIDTH
def freeze(module): module.weight.requires_grad = False
def train(module): module.train()
x = torch.load("data")
net = Net()
net.head = torch.nn.Linear(2, 2)
for p in net.parameters(): p.requires_grad = False
freeze(net)
optimizer = torch.optim.SGD(net.parameters())
for step in range(9): net.zero_grad(); net(x).sum().backward(); optimizer.step()
train(net)
torch.save(net.state_dict(), "trained.pt")
if __name__ == "__main__": other = Net()
"""


def lines_for(name):
    return [statement.lineno for _, statement in needed_statements(script_of(SCRIPT), name)]


def test_a_class_needs_only_what_it_refers_to():
    assert lines_for("Net") == [1, 3, 4]


def test_a_variable_needs_what_changes_it_but_not_its_training():
    assert lines_for("net") == [1, 3, 4, 6, 9, 10, 11, 12]


def test_a_name_under_the_main_guard():
    assert lines_for("other") == [1, 3, 4, 17]
