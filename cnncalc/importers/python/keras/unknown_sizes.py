"""Lets `--set dense.units=10` give a layer a size that the code works out from its data."""

from ...variables import set_option
from ..evaluator.values import Unknown
from ..framework import error_for
from .graph import LayerState, first_unknown
from .recorder import Recorder

_SIZE_OPTIONS = ("units", "filters", "input_dim", "output_dim", "target_shape")


def fill_unknown_sizes(recorder: Recorder, layer: LayerState) -> None:
    """Replaces each unknown size of a layer with its setting. Without one, the size's error asks for it."""
    if recorder.open_calls:  # such a layer may be made only after the settings are checked
        return
    runtime = recorder.runtime
    for option in _SIZE_OPTIONS:
        size = layer.config.get(option)
        unknown = first_unknown(size)
        if unknown is None:
            continue
        setting = f"{layer.name}.{option}"
        if setting in runtime.settings:
            layer.config[option] = runtime.settings[setting]
            runtime.configurations.reached.add(setting)
        elif not _has_better_hint(unknown):
            layer.config[option] = _asking_for(setting, unknown)


def _has_better_hint(unknown: Unknown) -> bool:
    is_from_error = unknown.error is not None or unknown.is_reported
    return is_from_error or unknown.is_setting or unknown.missing is not None or unknown.is_of_saved_model


def _asking_for(setting: str, unknown: Unknown) -> Unknown:
    error = error_for(unknown)
    if unknown.setting:
        error.hint = f"{error.hint}; or add {set_option(setting)}"
    else:
        error.hint = f"add {set_option(setting)}"
    return unknown.but(error=error)
