"""Decides how to call a model, since the shapes of its inputs do not say all of that.

The rule: the first run is the plainest, with a batch of 1. While the runs fail, make the first of the `_ADJUSTMENTS`
that an error so far calls for and that is not yet made, and run again. The first run that completes is the answer. If
none does, it is the one that got furthest. A run is on the meta device, and moves to the CPU only if it needs values.

If that run has taken the tokens of a text for samples, all this is done again with the tokens before the batch axis.
Where a window then slides along the text, the model takes time first.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...core.codes import Code
from ...core.network import Network
from ...layers.attention import Attention
from ...layers.embedding import Embedding
from ...layers.imported.sequences import DotProductAttention
from ...layers.recurrent import Recurrent
from ..operators.passes import mark_channels_last_images, mixes_samples, to_one_sample

_SEQUENCE_LAYERS = (Recurrent, Attention, DotProductAttention)


class CallingConvention(NamedTuple):
    """How a model is given its inputs."""

    on_meta: bool = True  # or else on the CPU, with real values
    features_last: bool = False  # a sequence is length by channels
    scalars: bool = False  # an input of one value, such as a label or a time step, has the batch axis alone
    batch_size: int = 1
    time_first: bool = False  # a vector of tokens is length by batch

    @property
    def device(self) -> str:
        return "meta" if self.on_meta else "cpu"


class TrialRun(NamedTuple):
    """The outcome of running a model once."""

    network: Network
    convention: CallingConvention
    has_unbatched_convolution: bool = False  # one that got no batch axis, which PyTorch allows
    needs_values: bool = False  # it failed only because it was on the meta device
    mixes_samples: bool = False  # it did not treat the samples of its batch alike, so it has no figures for one


def trial_for_one_sample(network: Network, convention: CallingConvention, has_unbatched_convolution: bool) -> TrialRun:
    """Makes the outcome of a run from the network of its whole batch."""
    if mixes_samples(network, convention.batch_size):
        return TrialRun(network, convention, mixes_samples=True)
    network = mark_channels_last_images(to_one_sample(network, convention.batch_size))
    return TrialRun(network, convention, has_unbatched_convolution)


def _took_length_for_features(network: Network) -> bool:
    """Whether the first layer with weights got the length of a sequence where it expects the features."""
    if not network.failures or network.total().params:
        return False
    error = network.failures[0].error
    sequences = [node.shape for node in network.inputs if node.rank == 2]
    lengths = [length for channels, length in sequences if length != channels]
    return error.code == Code.INPUT_MISMATCH and error.right_value in lengths


def _has_input_of_one_value(network: Network) -> bool:
    return any(node.shape == (1,) for node in network.inputs)


def _may_need_two_samples(network: Network) -> bool:
    """A bare `squeeze()` drops a batch axis of 1, and the statistics of a batch need two samples."""
    codes = {diagnostic.code for diagnostic in network.diagnostics}
    return bool(network.inputs) and not codes.isdisjoint((Code.RANK, Code.MODEL_FAILED))


# What a failed run has to show, and the change to the convention that this calls for.
_ADJUSTMENTS: tuple[tuple[Callable[[Network], bool], Callable[[CallingConvention], CallingConvention]], ...] = (
    (_took_length_for_features, lambda convention: convention._replace(features_last=True)),
    (_has_input_of_one_value, lambda convention: convention._replace(scalars=True)),
    (_may_need_two_samples, lambda convention: convention._replace(batch_size=2)),
)


def run_on_a_device(run: Callable[[CallingConvention], TrialRun], convention: CallingConvention) -> TrialRun:
    """Runs a model on the meta device, or else on the CPU if it needs values."""
    trial = run(convention)
    if trial.needs_values:
        return run(convention._replace(on_meta=False))
    return trial


def run_until_complete(run: Callable[[CallingConvention], TrialRun]) -> TrialRun:
    """Runs a model by the rule above."""
    batch_first = _adjust_until_complete(run, CallingConvention())
    if not _took_tokens_for_samples(batch_first.network):
        return batch_first
    time_first = _adjust_until_complete(run, CallingConvention(time_first=True))
    if batch_first.network.complete and not time_first.network.complete:
        return batch_first
    if works_along_axes(time_first.network) and not _took_tokens_for_samples(time_first.network):
        return time_first
    return batch_first


def _took_tokens_for_samples(network: Network) -> bool:
    """Whether the model has moved its embedded tokens to the batch axis, as one does that takes time first.

    A recurrent or attention layer is no sign of that, since `batch_first=True` may have been forgotten.
    """
    layers = [node.layer for node in network.nodes]
    if any(isinstance(layer, _SEQUENCE_LAYERS) for layer in layers):
        return False
    embedded = [node.inputs[0] for node in network.nodes if isinstance(node.layer, Embedding)]
    lengths = [node.size(0) for node in embedded if node in network.inputs and node.rank == 1 and node.size(0) > 1]
    return any(node.batch_multiplier in lengths for node in network.nodes)


def works_along_axes(network: Network) -> bool:
    """Whether a layer slides over the whole input or reads it as a sequence, so that its first axis is no batch."""
    nodes = [node for node in network.nodes if node.batch_multiplier == 1]
    return any(node.outcome.windows or isinstance(node.layer, _SEQUENCE_LAYERS) for node in nodes)


def _adjust_until_complete(run: Callable[[CallingConvention], TrialRun], first: CallingConvention) -> TrialRun:
    failed: list[TrialRun] = []
    convention: CallingConvention | None = first
    while convention is not None:
        trial = run_on_a_device(run, convention)
        if not trial.mixes_samples:
            if trial.network.complete:
                return trial
            failed.append(trial)
        convention = _next_convention(convention, [trial.network for trial in failed])
    return max(failed, key=lambda trial: progress(trial.network))


def _next_convention(convention: CallingConvention, failed: Sequence[Network]) -> CallingConvention | None:
    for is_called_for, adjust in _ADJUSTMENTS:
        adjusted = adjust(convention)
        if adjusted != convention and any(map(is_called_for, failed)):
            return adjusted
    return None


def progress(network: Network) -> int:
    """Measures how far a failed run got, as the number of layers with weights that took their inputs."""
    return len([node for node in network.nodes if node.weights and node.inputs])
