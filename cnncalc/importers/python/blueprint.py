"""Builds the network of a model in a script or a notebook."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.blueprint import Blueprint
from ...core.codes import Code
from ...core.errors import NoSuchNameError, SourceError
from ...core.files import Files
from ...core.interpreter import with_room_for_frames, without_garbage_collection
from ...core.network import Network
from ...core.request import InputNames, Request
from ..variables import python_settings
from .choosing import loads_its_model
from .evaluator.limits import OverLimit
from .evaluator.runtime import Runtime
from .evaluator.values import CannotFollow, Instance, Undecided
from .framework import HAS_REQUESTED_INPUTS, BuildJob, Framework, error_for
from .making import MadeModel, ModelMaker
from .script import Script

if TYPE_CHECKING:
    from ...core.editing.editor import Editor


class ScriptBlueprint(Blueprint):
    """A Python file, and the name of the model in it, if the user gave one. Each build evaluates the file afresh."""

    cost = 10

    def __init__(self, script: Script, model_name: str | None = None) -> None:
        self._script = script
        self._model_name = model_name
        self.name = model_name or script.path.stem
        self.source = f"{self._script.name}:{model_name}" if model_name else self._script.name
        self.paths = script.paths
        self.frameworks = script.imported_frameworks()  # that the code imports, as far as that is known yet
        self._runs_as_main: bool | None = None  # once a build has settled it
        self._input_names = InputNames()
        self.settles_axes = any(framework.settles_axes for framework in self.frameworks)

    def build(self, request: Request) -> Network:
        with without_garbage_collection():
            return with_room_for_frames(lambda: self._build(request))

    def _build(self, request: Request) -> Network:
        if not request.written:
            request = self._input_names.put_on(request)
        network = self._build_finished_model(request)
        if any(isinstance(key, str) for key in request.written):
            self._input_names.remember(request.written, network.inputs)
        if network.complete or network.nodes or network.lacks_only_input:
            return network
        return self._with_layers_before_error(network, request)

    def _build_finished_model(self, request: Request) -> Network:
        errors = []
        for as_main in self._ways_to_evaluate(request):
            try:
                model = self._make_model(request, as_main)
            except SourceError as error:
                errors.append(error)
            else:
                network = self._build_model(model, request, as_main)
                model.framework.release()
                self._runs_as_main = as_main
                return network
        # A name that only the program defines is missing from the import, which says nothing of the model.
        telling_errors = [error for error in errors if not isinstance(error, NoSuchNameError)]
        return self.failed_build(request, (telling_errors or errors)[0])

    def _with_layers_before_error(self, failed: Network, request: Request) -> Network:
        """Makes the model again, past the errors of its constructors, for the layers that come before those."""
        from .unfinished import LenientRuntime, with_layers_so_far  # a model that works does not pay for the import

        for as_main in self._ways_to_evaluate(request):
            with suppress(SourceError):
                model = self._make_model(request, as_main, LenientRuntime)
                so_far = self._build_model(model, request, as_main)
                if so_far.nodes:
                    return with_layers_so_far(failed, so_far, model.framework.runtime, model.instance)
        return failed

    def build_for_batch(self, request: Request, batch_size: int) -> Network | None:
        as_main = self._ways_to_evaluate(request)[0]
        model = self._make_model(request, as_main)
        return model.framework.build_for_batch(model.instance, self._new_job(model, request, as_main), batch_size)

    def editor(self) -> "Editor":
        return self.editor_within(self)

    def editor_within(self, outer: Blueprint) -> "Editor":
        """Makes the editor for a blueprint that builds by means of this one."""
        from .editing.pytorch import PyTorchEditor

        if isinstance(self.wording, PyTorchEditor.wording_class):
            return PyTorchEditor(outer, self._script.path, self._model_name, read_script)
        from .editing.keras import KerasEditor

        return KerasEditor(outer, self._script.path, self._model_name, read_script)

    def _ways_to_evaluate(self, request: Request) -> list[bool]:
        """Says whether to evaluate the file as a program, as an import, or as one and then the other.

        A name means what it does on import. Only the program may have an example input, or some of the names.
        """
        if self._runs_as_main is not None:
            return [self._runs_as_main]
        if self._model_name is None or not self._script.has_main_guard:
            return [True]
        return [False, True] if request.inputs else [True, False]

    def _make_model(self, request: Request, as_main: bool, runtime_class: type[Runtime] = Runtime) -> MadeModel:
        settings = python_settings(request.variables)
        maker = ModelMaker(self._script, self._model_name, settings, request.inputs, as_main, runtime_class)
        token = HAS_REQUESTED_INPUTS.set(bool(request.inputs))
        try:
            return maker.make()
        except (CannotFollow, Undecided) as error:
            raise error_for(error.unknown) from None
        except OverLimit as error:
            raise SourceError(Code.LIMIT, f"cnncalc gave up on the model, since {error}") from None
        except RecursionError:
            raise SourceError(Code.LIMIT, "the model's code is nested too deeply") from None
        finally:
            HAS_REQUESTED_INPUTS.reset(token)
            self.paths = self._script.paths
            if maker.evaluation and maker.evaluation.frameworks:
                self.frameworks = list(maker.evaluation.frameworks)

    def _build_model(self, model: MadeModel, request: Request, as_main: bool) -> Network:
        job = self._new_job(model, request, as_main)
        network = model.framework.build(model.instance, job)
        loads = model.framework.runtime.other_models.possible_loads
        if loads and self._model_name is None and network.complete and not _has_parameters(network):
            raise loads_its_model(self._script.name, model.name, loads[0], model.name)
        if model.note and not network.lacks_only_input:
            network = replace(network, diagnostics=[*network.diagnostics, model.note])
        return replace(network, input_origin=job.input_origin)

    def _new_job(self, model: MadeModel, request: Request, as_main: bool) -> BuildJob:
        def make_again() -> tuple[Framework, Instance]:
            fresh = self._make_model(request, as_main, type(model.framework.runtime))
            return fresh.framework, fresh.instance

        self.name = model.name
        self.wording = model.framework.wording
        return BuildJob(self, request, model.framework.runtime, model.forward_arguments, make_again)


def read_script(path: Path, files: Files, model_name: str | None = None) -> ScriptBlueprint:
    return ScriptBlueprint(Script(path, files), model_name)


def _has_parameters(network: Network) -> bool:
    """Whether a network has anything to learn, which a chain of augmentations has not."""
    return any(weight.kind == "parameter" for node in network.nodes for weight in node.weights)
