"""A model runs as a copy."""

import pytest
import torch
from support.torch_modules import IMAGE, Lambda, read_module
from torch import nn

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("needs_values", [False, True])
def test_the_callers_module_is_unchanged(needs_values):
    def forward(self, x):
        self.cache["scale"] = self.norm.weight * 2
        self.calls += 1
        return self.norm(x) * (x.sum().item() if needs_values else 1)

    module = Lambda(forward, norm=nn.BatchNorm2d(3), cache={}, calls=torch.zeros(()))
    before = {name: tensor.clone() for name, tensor in module.state_dict().items()}
    random_state = torch.get_rng_state()
    read_module(module, IMAGE)
    assert module.training and module.cache == {} and "forward" not in vars(module.norm)
    assert all(tensor.equal(before[name]) for name, tensor in module.state_dict().items())
    assert torch.get_rng_state().equal(random_state)
