"""A model that takes its channels last says so when it is given them first."""

import pytest
from torch import nn

from cnncalc import SpecError, analyze


class ChannelsLast(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(3, 8, 3)

    def forward(self, x):
        return self.conv(x.permute(0, 3, 1, 2))


def test_the_hint_names_an_input_that_works():
    with pytest.raises(SpecError) as raised:
        analyze(ChannelsLast(), "3x20x30")
    (error,) = raised.value.diagnostics
    assert error.hint == "the model takes its channels last, so write --input 20x30x3"
    assert analyze(ChannelsLast(), "20x30x3").ok
