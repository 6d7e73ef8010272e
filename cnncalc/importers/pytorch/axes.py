"""Lets a model settle what the axes of its inputs are, where the user has not said.

A shape is read as typed, without a batch size, and with its channels last. The reading that the model runs on is the
one that was meant. If it runs on several, with different figures, the shape is ambiguous.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice, product
from math import prod
from typing import NamedTuple

from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ...core.errors import SourceError
from ...core.messages import listed
from ...core.network import Network
from ...core.request import Request, WrittenShape
from ...core.shapes import Shape, format_shape, to_channels_first, to_channels_last
from .calling import TrialRun, progress, works_along_axes

Shapes = dict[str | int, Shape]

_MOST_COMBINATIONS = 64  # of the readings of several inputs


class _Reading(NamedTuple):
    """One meaning of the sizes that were typed for an input."""

    shape: Shape  # of one sample, channels first
    batch_size: int | None = None  # that the sizes start with
    channels_last: bool = False


class _Candidate(NamedTuple):
    """A reading of each input, and how the model ran on those."""

    readings: dict[str | int, _Reading]
    trial: TrialRun

    @property
    def shapes(self) -> Shapes:
        return _shapes_of(self.readings)

    @property
    def drops_batch_size(self) -> bool:
        return any(reading.batch_size for reading in self.readings.values())


def settle_axes(request: Request, run: Callable[[Shapes], TrialRun]) -> tuple[Shapes, Network]:
    """Finds the shapes that were meant, and returns them with their network. Raises a `SourceError` if it cannot."""
    choices = [_readings_of(shape, request.written.get(key)) for key, shape in request.inputs.items()]
    combinations = (dict(zip(request.inputs, readings)) for readings in islice(product(*choices), _MOST_COMBINATIONS))
    candidates = (_Candidate(readings, run(_shapes_of(readings))) for readings in combinations)
    as_typed = next(candidates)
    chosen = as_typed
    if not _is_settled(as_typed.trial.network, request.written.values()):
        rivals = [candidate for candidate in candidates if _is_rival(candidate, as_typed)]
        chosen = _choose([as_typed, *rivals], request)
    network = chosen.trial.network
    notes = _notes_on(chosen, request)
    if notes:
        network = replace(network, diagnostics=[*notes, *network.diagnostics])
    return chosen.shapes, network


def with_order_hint(request: Request, network: Network, run: Callable[[Shapes], TrialRun]) -> Network:
    """Blames the input, and not the first convolution, if the model takes that image with its channels last."""
    if len(request.inputs) != 1 or not network.failures or progress(network):
        return network
    ((key, shape),) = request.inputs.items()
    failed = network.failures[0]
    if failed.error.option != "in_channels" or len(shape) < 3:
        return network
    shapes = {key: to_channels_last(shape)}
    reordered = run(shapes).network
    if not reordered.complete or not reordered.channels_last_inputs:
        return network
    hint = f"the model takes its channels last, so write {input_options(shapes)}"
    if request.written[key].order_is_stated:
        hint += ", without --layout"
    diagnostics = [
        diagnostic._replace(hint=hint) if diagnostic == failed.diagnostic else diagnostic
        for diagnostic in network.diagnostics
    ]
    return replace(network, diagnostics=diagnostics, failures=())  # so that no repair of the layer is sought


def _shapes_of(readings: dict[str | int, _Reading]) -> Shapes:
    return {key: reading.shape for key, reading in readings.items()}


def _readings_of(shape: Shape, written: WrittenShape | None) -> list[_Reading]:
    """Lists what a shape could mean, starting with what it says."""
    readings = [_Reading(shape)]
    if written is None or written.order_is_stated:
        return readings
    first, rest = shape[0], shape[1:]
    if rest and (written.ambiguity or first == 1):
        readings.append(_Reading(rest, batch_size=first))
    if written.ambiguity:
        readings.append(_Reading(to_channels_first(shape), channels_last=True))
        if len(rest) > 2:
            readings.append(_Reading(to_channels_first(rest), batch_size=first, channels_last=True))
    return readings


def _is_settled(as_typed: Network, written: Iterable[WrittenShape]) -> bool:
    """Whether the run on the shapes as typed makes it needless to try others."""
    if as_typed.complete:
        return not any(shape.ambiguity for shape in written)
    # The first layers took the input, so the error of a later one is in the model or in the sizes.
    return progress(as_typed) > 0 and bool(as_typed.failures) and works_along_axes(as_typed)


def _is_rival(candidate: _Candidate, as_typed: _Candidate) -> bool:
    """Rules out a reading that runs only because PyTorch's layers also take a tensor without a batch axis."""
    if candidate.trial.has_unbatched_convolution:
        return False
    network = as_typed.trial.network
    first_axis_is_used = network.complete and works_along_axes(network)
    return not (candidate.drops_batch_size and first_axis_is_used)


def _choose(candidates: list[_Candidate], request: Request) -> _Candidate:
    complete = [candidate for candidate in candidates if candidate.trial.network.complete]
    if not complete:
        return max(candidates, key=_nearness_to_working)
    by_figures: dict[object, list[_Candidate]] = {}
    for candidate in complete:
        by_figures.setdefault(_figures_of(candidate.trial.network), []).append(candidate)
    if len(by_figures) > 1:
        raise _ambiguity_error([equals[0] for equals in by_figures.values()], request)
    return max(complete, key=_preference)


def _nearness_to_working(candidate: _Candidate) -> tuple[int, bool]:
    """Ranks failed runs. A layer's error, such as the wrong channels, shows that at least the rank was right."""
    network = candidate.trial.network
    return progress(network), bool(network.failures)


def _figures_of(network: Network) -> tuple[int, ...]:
    totals = network.total()
    output_sizes = [prod(node.shape) * node.batch_multiplier for node in network.outputs.values()]
    return totals.params, totals.macs, *output_sizes


def _preference(candidate: _Candidate) -> tuple[bool, bool]:
    """Ranks readings with equal figures. A size search needs the features of a sequence to be its channels."""
    return candidate.drops_batch_size, candidate.trial.convention.features_last


def _ambiguity_error(meanings: list[_Candidate], request: Request) -> SourceError:
    typed = listed([format_shape(shape) for shape in request.inputs.values()])
    descriptions = [listed([_describe(reading) for reading in meaning.readings.values()]) for meaning in meanings]
    name = meanings[0].trial.network.name
    message = f"the input {typed} could be {'; or '.join(descriptions)}. {name} runs on each, and the figures differ"
    options = [f"{input_options(meaning.shapes)} --layout channels_first" for meaning in meanings]
    return SourceError(Code.AMBIGUOUS, message, f"write {', or '.join(options)}")


def _describe(reading: _Reading) -> str:
    sample = format_shape(reading.shape, reading.channels_last)
    if reading.channels_last:
        sample += " with the channels last"
    if reading.batch_size:
        return f"a batch of {reading.batch_size} samples of {sample}"
    return f"one sample of {sample}"


def input_options(shapes: Shapes) -> str:
    """Writes shapes as they are typed on the command line."""
    options = []
    for key, shape in shapes.items():
        prefix = f"{key}=" if isinstance(key, str) else ""
        options.append(f"--input {prefix}{format_shape(shape, times='x')}")
    return " ".join(options)


def _notes_on(chosen: _Candidate, request: Request) -> list[Diagnostic]:
    """Tells of each input that the model does not get as it was typed, apart from a batch size of 1."""
    notes = []
    for key, reading in chosen.readings.items():
        written = request.written.get(key)
        if written is None or written.order_is_stated:
            continue
        typed = format_shape(written.sizes)
        if reading.batch_size and reading.batch_size > 1:
            message = f"the input {typed} is read as {_describe(reading)}; the figures are for one sample"
            notes.append(Diagnostic(Code.ASSUMED, message, f"--batch {reading.batch_size} gives the batch's memory"))
            continue
        gets_features_last = chosen.trial.convention.features_last and len(reading.shape) == 2
        if reading.channels_last != gets_features_last:
            given = format_shape(reading.shape, gets_features_last)
            message = f"the input {typed} is given to the model as {given}, the order that its first layer takes"
            notes.append(Diagnostic(Code.ASSUMED, message))
    return notes
