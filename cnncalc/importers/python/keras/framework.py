"""The table for Keras, as the reader of source code sees it."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import partial

from ....core.blueprint import Outputs
from ....core.errors import SourceError
from ....core.network import Network
from ....core.shapes import Shape
from ...keras.axes import in_keras_order, settle_axes
from ...keras.builder import KerasBuilder
from ..evaluator.runtime import Runtime
from ..evaluator.values import Class, Instance, Keywords, Module, PythonFunction
from ..framework import HAS_REQUESTED_INPUTS, BuildJob, Framework
from . import applications, model_packages
from .building import add_model, data_format_of, input_layers, model_graph, stated_ranks
from .calling import has_own_method
from .graph import is_layer, layer_state
from .modules import KerasModules
from .recorder import Recorder
from .replay import SourceDocument
from .wording import KerasScriptWording

_PREPROCESSING = ("Rescaling", "Resizing", "CenterCrop", "Normalization")  # besides the random augmentations

# For the evaluation that is about to start; see `Recorder`.
_INPUT_SHAPES: ContextVar[Mapping[int, Shape]] = ContextVar("input_shapes")


class KerasFramework(Framework):
    """Keras 2 and 3, with TensorFlow."""

    wording = KerasScriptWording()
    settles_axes = True
    runs_in = "keras"
    source_packages = (applications.SOURCE_PACKAGE, model_packages.OLD_APPLICATIONS)

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._recorder = Recorder(runtime, self.mark_used, _INPUT_SHAPES.get({}))
        # The code may need the sizes that are left open, before it is known which `Input`s are the model's.
        self._recorder.shapes.fills_open_sizes = HAS_REQUESTED_INPUTS.get() and _INPUT_SHAPES.get(None) is None
        self._modules = KerasModules(self._recorder, lambda name: self.import_library(name))

    def module(self, name: str) -> Module | None:
        return self._modules.module(name)

    def replaced_members(self, name: str) -> Keywords:
        return model_packages.replaced_members(self.import_library, name)

    def is_model_class(self, cls: Class) -> bool:
        if self._recorder.model_class not in cls.mro:
            return False
        is_own_sequential = cls.at is not None and any(base.name == "Sequential" and not base.at for base in cls.mro)
        return is_own_sequential or isinstance(cls.find("call"), PythonFunction)

    def is_model(self, instance: Instance) -> bool:
        """A subclass without `call` only trains the models that it holds."""
        if self._recorder.model_class not in instance.cls.mro:
            return False
        if not is_layer(instance):
            return True
        model = layer_state(instance)
        if model.is_backbone:
            return instance in self.used_models
        return model.is_sequential or model.graph is not None or has_own_method(instance, "call")

    def can_build(self, instance: Instance) -> bool:
        return self._recorder.layer_class in instance.cls.mro

    def is_preprocessing(self, model: Instance) -> bool:
        if not is_layer(model) or not (layer_state(model).is_sequential or layer_state(model).graph):
            return False
        names = [layer_state(layer).class_name if is_layer(layer) else "" for layer in layer_state(model).layers]
        names = [name for name in names if name != "InputLayer"]
        return bool(names) and all(name.startswith("Random") or name in _PREPROCESSING for name in names)

    def may_be_accessory(self, model: Instance) -> bool:
        return is_layer(model) and layer_state(model).trainable is False

    def bookmark(self) -> Callable[[], None]:
        recorder = self._recorder
        state = recorder.name_counts.copy(), recorder.data_format, recorder.dtype_policy

        def restore() -> None:
            recorder.name_counts, recorder.data_format, recorder.dtype_policy = state

        return restore

    def hint_for(self, error: SourceError) -> str | None:
        if self._recorder.shapes.has_given_none and "NoneType" in error.message:
            return "the input's sizes are left open; give them with --input"
        return None

    def build(self, model: Instance, job: BuildJob) -> Network:
        job.request = settle_axes(job.request, data_format_of(self._recorder, model), stated_ranks(model))
        framework, model = self._for_requested_inputs(model, job)
        recorder = framework._recorder
        at = model.at or self.runtime.at
        document = SourceDocument(job.name, at, data_format_of(recorder, model), recorder.is_keras_2)
        builder = KerasBuilder(document, job.request, self.wording)
        builder.source = job.source
        return job.run(builder, partial(framework._add_layers, model, job))

    def _add_layers(self, model: Instance, job: BuildJob, builder: KerasBuilder) -> Outputs:
        recorder = self._recorder
        self.runtime.report_error = None  # a call is only recorded, and its errors come to light in the replay
        example = layer_state(model).example
        if example and not job.request.inputs and not layer_state(model).graph:
            job.input_came_from("the example", example.at)
        graph = model_graph(recorder, model, job.request, builder.document.data_format)
        builder.sees_all_size_reads = not recorder.shapes.has_read_sizes
        return add_model(recorder, model, graph, builder)

    def _for_requested_inputs(self, model: Instance, job: BuildJob) -> tuple["KerasFramework", Instance]:
        """Evaluates the file again with the requested shapes in its `Input`s, if it has read any shape back."""
        recorder = self._recorder
        if not recorder.shapes.has_read_sizes:
            return self, model
        shapes = {}
        for position, layer in enumerate(input_layers(model)):
            shape = job.request.input_shape(layer.name, position)
            if shape and layer in recorder.inputs:
                shapes[recorder.inputs.index(layer)] = in_keras_order(shape, data_format_of(recorder, model))
        if not shapes and not recorder.shapes.has_filled_sizes:
            return self, model
        token = _INPUT_SHAPES.set(shapes)
        try:
            framework, fresh_model = job.fresh()
        finally:
            _INPUT_SHAPES.reset(token)
        assert isinstance(framework, KerasFramework)
        return framework, fresh_model
