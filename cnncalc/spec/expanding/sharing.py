"""Pairs the weights of a step that `shares` with those of the step that it names."""

from ...core.codes import Code
from ...core.errors import SourceError
from ..expressions.scope import StepResult


def shared_run(target: StepResult, name: str, repeat: int) -> range:
    """Repeat for repeat; a step that ran once is shared by every repeat."""
    runs = target.runs
    if len(runs) > 1 and repeat >= len(runs):
        message = f"{name} has {len(runs)} repeats to share, but this step has more"
        raise SourceError(Code.SHARES_MISMATCH, message, "weights are shared repeat for repeat")
    return runs[repeat if len(runs) > 1 else 0].nodes if runs else range(0)
