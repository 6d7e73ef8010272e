"""Puts hints and fixes in PyTorch's terms."""

from ...core.fixes import Change, SetOption
from ...core.wording import format_option_value
from ..operators.builder import GraphWording

_ARGUMENT_NAMES = {"ceil": "ceil_mode", "kernel": "kernel_size", "filters": "out_channels", "units": "out_features"}


class PyTorchWording(GraphWording):
    """Calls a layer's options what the constructors in `torch.nn` call them."""

    def describe(self, change: Change) -> str | None:
        if not isinstance(change, SetOption) or change.option in self.missing_options:
            return super().describe(change)
        argument = _ARGUMENT_NAMES.get(change.option, change.option)
        value = change.value if isinstance(change.value, bool) else format_option_value(change.value)
        return f"give {change.layer} {argument}: {value}"
