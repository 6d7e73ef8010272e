"""What may be a file's model, and the error that lists several."""

from collections.abc import Sequence
from typing import NamedTuple

from ...core.codes import Code
from ...core.errors import UsageError
from ...core.messages import listed
from .evaluation import Evaluation
from .evaluator.values import Instance, Unknown, Value
from .framework import describe_line

MOST_LISTED = 8


class ModelCandidate(NamedTuple):
    """A model, or a class or function that makes one. It is unknown if the code that builds it was not followed."""

    name: str
    value: Value


def models_in(evaluation: Evaluation, value: Value) -> list[Instance]:
    """The model that a value is, or those that it may be."""
    choices = value.aliases if isinstance(value, Unknown) else [value]
    return [choice for choice in choices if isinstance(choice, Instance) and evaluation.framework_of(choice)]


def several_models_error(
    evaluation: Evaluation, owner: str, candidates: Sequence[ModelCandidate], names: Sequence[str | None]
) -> UsageError:
    """Makes the error that asks which model is meant. `names` has what names each after the file's, if anything."""
    usable = [name if names.count(name) == 1 else None for name in names]
    labels = [name or _describe(evaluation, candidate) for name, candidate in zip(usable, candidates)]
    shown = list(dict.fromkeys(labels))[:MOST_LISTED]
    lead_in = ", such as" if len(shown) < len(labels) else ":"
    message = f"{owner} has {len(labels)} models{lead_in} {listed(shown)}"
    example = next(filter(None, reversed(usable)), None)
    if example is None:
        return UsageError(Code.USAGE, message, "give the one that you mean a variable of its own, and name that")
    return UsageError(Code.USAGE, message, f"name one, as in {evaluation.script.name}:{example}")


def _describe(evaluation: Evaluation, candidate: ModelCandidate) -> str:
    """Says where a model that has no name is made."""
    models = models_in(evaluation, candidate.value)
    if not models or models[-1].at is None:
        return f"a {candidate.name}"
    at = models[-1].at
    place = describe_line(at)
    if at.file.name != evaluation.script.file.name:
        place = f"{place} of {at.file.name}"
    return f"the {models[-1].cls.name} at {place}"
