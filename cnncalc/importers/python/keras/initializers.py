"""The initializers of Keras and TensorFlow, which a custom layer may call to make its own weights."""

from ..evaluator.values import Class, Instance, Keywords, Value
from . import constants
from .recorder import Recorder

_IN_KERAS = """Constant GlorotNormal GlorotUniform HeNormal HeUniform LecunNormal LecunUniform Ones Orthogonal
    RandomNormal RandomUniform TruncatedNormal VarianceScaling Zeros constant glorot_normal glorot_uniform he_normal
    he_uniform lecun_normal lecun_uniform ones orthogonal random_normal random_uniform truncated_normal
    variance_scaling zeros""".split()
_IN_TENSORFLOW = """constant glorot_normal glorot_uniform ones orthogonal random_normal random_uniform truncated_normal
    variance_scaling zeros""".split()


def keras_initializers(recorder: Recorder) -> Keywords:
    members: Keywords = dict.fromkeys(_IN_KERAS, recorder.function(_make_initializer))
    members["get"] = recorder.function(_get)
    return members


def tensorflow_initializers(recorder: Recorder) -> Keywords:
    return {f"{name}_initializer": recorder.function(_make_initializer) for name in _IN_TENSORFLOW}


def _make_initializer(recorder: Recorder, /, *args: Value, **kwargs: Value) -> Instance:
    initializer = Instance(Class("Initializer", attributes={"__call__": recorder.method(_fill)}, unlisted=None))
    initializer.is_immutable = True
    return initializer


def _fill(recorder: Recorder, initializer: Instance, /, shape: Value, dtype: Value = None) -> Value:
    return constants.filled(recorder, shape)


def _get(recorder: Recorder, identifier: Value) -> Value:
    return _make_initializer(recorder) if isinstance(identifier, str) else identifier
