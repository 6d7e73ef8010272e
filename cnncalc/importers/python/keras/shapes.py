"""Works out the shape of a symbolic tensor, for code that reads it back."""

from ....core.diagnostics import errors_among
from ....core.errors import AlreadyReported, LimitError, SourceError
from ....core.request import Request
from ....core.shapes import Shape, to_channels_first
from ...keras.builder import KerasBuilder
from ...keras.inputs import saved_shape_error
from ..evaluator.runtime import Runtime
from ..evaluator.values import CannotFollow, Unknown, Value
from .graph import RecordedCall, SymbolicTensor, first_unknown, producers_of, running_order
from .replay import BatchSize, Replay, SourceDocument
from .wording import KerasScriptWording

# An open size is tried at both of these. The sizes that then differ depend on it.
_TRIAL_SIZES = (768, 1536)


class ShapeReader:
    """Runs the calls that lead to a tensor, on builders whose networks are thrown away."""

    def __init__(self, runtime: Runtime) -> None:
        self.has_read_sizes = False  # so the recorded calls may hold only for these inputs
        self.fills_open_sizes = False  # with a trial size, in an evaluation that only has to find the model
        self.has_filled_sizes = False
        self.has_given_none = False  # for an open size, as Keras does
        self._runtime = runtime
        self._replays: dict[int, Replay] = {}  # by trial size
        self._open_sizes: list[Value] = []  # None for one that the code leaves open, or else an unknown value

    def replay(self, trial_size: int = _TRIAL_SIZES[0]) -> Replay:
        if trial_size not in self._replays:
            document = SourceDocument("", self._runtime.at, "channels_last")
            self._replays[trial_size] = Replay(KerasBuilder(document, Request(), KerasScriptWording()))
        return self._replays[trial_size]

    def shape(self, tensor: SymbolicTensor) -> tuple[Value, ...]:
        """Gives the sizes, with None for an open one. That of the batch axis is a `BatchSize`."""
        if tensor.static is not None:
            return tensor.static.shape
        self.has_read_sizes = True
        batch_size, *sizes = self._shape_at(tensor, _TRIAL_SIZES[0])
        if not self._open_sizes:
            return (BatchSize(batch_size), *sizes)
        if self.fills_open_sizes and first_unknown(self._open_sizes) is None:
            self.has_filled_sizes = True
            return (BatchSize(batch_size), *sizes)
        _, *other_sizes = self._shape_at(tensor, _TRIAL_SIZES[1])
        open_size = first_unknown(self._open_sizes)
        self.has_given_none |= open_size is None
        settled = [size if size == other else open_size for size, other in zip(sizes, other_sizes)]
        return (BatchSize(batch_size), *settled)

    def _shape_at(self, tensor: SymbolicTensor, trial_size: int) -> Shape:
        replay = self.replay(trial_size)
        known_tensors = replay.outputs
        wanted = producers_of([tensor], known_tensors)
        try:
            for call in running_order(wanted, lambda call: producers_of(call.inputs, known_tensors)):
                if call.is_input:
                    self._add_input(replay, call, trial_size)
                else:
                    replay.run([call])
            return replay.tensor(tensor).shape
        except SourceError as error:
            raise CannotFollow(Unknown.from_error(error)) from None
        except AlreadyReported:
            raise CannotFollow(self._earlier_error(replay)) from None
        except LimitError as limit:
            raise self._runtime.cannot_follow(limit.message) from None

    def _add_input(self, replay: Replay, call: RecordedCall, trial_size: int) -> None:
        if isinstance(call.layer.batch_shape, Unknown):
            raise CannotFollow(call.layer.batch_shape)
        sizes: list[int] = []
        for size in call.layer.batch_shape:
            is_open = size is None or isinstance(size, Unknown)
            if is_open and sizes:
                self._open_sizes.append(size)
            sizes.append(trial_size if is_open else size)
        error = saved_shape_error(call.layer.name, sizes)
        if error:
            error.at = call.at
            raise error
        replay.builder.fixed_batch_size = call.layer.batch_shape[0]
        replay.outputs[call.outputs] = replay.builder.add_input(call.layer.name, to_channels_first(tuple(sizes[1:])))

    def _earlier_error(self, replay: Replay) -> Unknown:
        errors = errors_among(replay.builder.diagnostics)
        error = SourceError(errors[-1].code, errors[-1].message, errors[-1].hint, errors[-1].at)
        return Unknown.from_error(error)
