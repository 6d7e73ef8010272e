"""An error in a bare `nn.Sequential` points at the layer's constructor."""

import pytest

from cnncalc import SourceText, SpecError, analyze


def test_the_error_has_the_line_of_the_layer_and_its_fix():
    code = "from torch import nn\nnet = nn.Sequential(\n    nn.Flatten(),\n    nn.Linear(5, 2),\n)"
    with pytest.raises(SpecError) as caught:
        analyze(SourceText(code, "net.py"), "3x4x4")
    error = caught.value.diagnostics[0]
    assert (error.line, error.column) == (4, 5)
    assert "48" in error.hint
