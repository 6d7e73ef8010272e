"""Opens Python source. It is read, and run only if the user named the model and reading cannot follow it."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.blueprint import Blueprint
from ..core.codes import Code
from ..core.diagnostics import Diagnostic
from ..core.errors import NoSuchNameError, SourceError, UsageError
from ..core.files import Files
from ..core.messages import did_you_mean
from ..core.network import Network
from ..core.request import Request
from ..importers.python.blueprint import ScriptBlueprint, read_script
from ..importers.python.script import ImportedName, Script
from ..importers.pytorch import read_name
from .broken import BrokenBlueprint
from .comments import CommentedBlueprint, SeveralComments, find_comments

if TYPE_CHECKING:
    from ..core.editing.editor import Editor

_Reopen = Callable[..., Blueprint]  # opens the same name, and takes the files, `may_run` and `announces`

_CANNOT_FOLLOW = (Code.UNSUPPORTED, Code.LIMIT)
_INSTALLING = {"torch": "pip install torch", "keras": "pip install keras tensorflow"}


def open_script(path: Path, files: Files) -> Blueprint:
    """Reads a script or a notebook as its `# cnncalc:` comments say, if it has any. No code is ever run."""
    script = Script(path, files)
    comments = find_comments(script)
    if not comments:
        is_on_disk = type(files) is Files  # and so could be run
        return _UnnamedModelBlueprint(script) if is_on_disk else ScriptBlueprint(script)
    networks = [CommentedBlueprint(read_script(path, files, comment.model_name), comment) for comment in comments]
    return networks[0] if len(networks) == 1 else SeveralComments(networks)


def open_named_model(text: str, files: Files, may_run: bool = True, announces: bool = True) -> Blueprint:
    """Reads `file.py:name` or `notebook.ipynb:name`. With `announces`, standard error says if it has to run."""
    file_name, _, model_name = text.rpartition(":")
    path = Path(file_name)
    if not files.exists(path):
        neighbours = map(str, path.parent.glob(f"*{path.suffix}"))
        raise UsageError(Code.UNREADABLE, f"there is no file {path}", did_you_mean(file_name, neighbours))
    try:
        reader = read_script(path, files, model_name)
    except UsageError:
        raise
    except SourceError as error:
        return BrokenBlueprint(text, error, [path])
    reader.source = text
    return _read_or_run(reader, files, partial(open_named_model, text), may_run, announces)


def open_imported_model(text: str, files: Files, may_run: bool = True, announces: bool = True) -> Blueprint:
    """Reads `package.module:name` from the package's source, without importing it."""
    module_name, _, model_name = text.rpartition(":")
    script = ImportedName(module_name, model_name.partition(".")[0], files)
    if not script.is_found:
        # Running says what is missing, or finds what only an import can.
        is_keras = any(framework.runs_in == "keras" for framework in script.imported_frameworks())
        return _read_keras_name(text, script.files) if is_keras else read_name(text)
    reader = ScriptBlueprint(script, model_name)
    reader.source = text
    return _read_or_run(reader, files, partial(open_imported_model, text), may_run, announces)


def _read_or_run(reader: ScriptBlueprint, files: Files, reopen: _Reopen, may_run: bool, announces: bool) -> Blueprint:
    reader.files = files
    reader.reread = partial(reopen, may_run=False)
    return ReadOrRunBlueprint(reader, reopen, announces) if may_run else reader


class _UnnamedModelBlueprint(ScriptBlueprint):
    """A file that is given without a model's name. Where reading cannot follow it, the error says how to run it."""

    def build(self, request: Request) -> Network:
        network = super().build(request)
        obstacle = _reason_to_run(network)
        if obstacle is None or not self.frameworks:
            return network
        return _with_hint(network, obstacle, f"to have the model run instead, name it, as in {self.source}:NAME")


class ReadOrRunBlueprint(Blueprint):
    """A named model. The first build with each set of variables decides whether it is read or run."""

    settles_axes = True
    takes_examples = True

    def __init__(self, reader: ScriptBlueprint, reopen: _Reopen, announces: bool) -> None:
        self._reopen = reopen
        self._reader = reader
        self._announces = announces
        self._runner: Blueprint | None = None
        self._chosen: dict[str, Blueprint] = {}
        self.source = reader.source
        self.files = reader.files
        self._take_on(reader)

    def for_running(self) -> Blueprint:
        if self._runner is None:
            read = _read_keras_name if self._package_to_run_in == "keras" else read_name
            self._runner = read(self.source, self.files)
        return self._runner

    @property
    def _package_to_run_in(self) -> str | None:
        """PyTorch also runs code that has both frameworks, or shows neither, unless only Keras is installed."""
        packages = {framework.runs_in for framework in self._reader.frameworks}
        if len(packages) == 1:
            return packages.pop()
        return "keras" if find_spec("keras") and not find_spec("torch") else "torch"

    def build(self, request: Request) -> Network:
        variables = repr(request.variables)
        if any(shape.example is not None for shape in request.written.values()):
            self._chosen[variables] = self.for_running()  # only PyTorch can take its tensors
        if variables in self._chosen:
            blueprint = self._chosen[variables]
            network = blueprint.build(request)
        else:
            blueprint, network = self._read_or_run(request)
            self._chosen[variables] = blueprint
        self._take_on(blueprint)
        return network

    def _read_or_run(self, request: Request) -> tuple[Blueprint, Network]:
        read = self._reader.build(request)
        obstacle = _reason_to_run(read)
        package = self._package_to_run_in
        if obstacle is None or package is None:
            return self._reader, read
        if find_spec(package) is None:
            return self._reader, _with_hint(read, obstacle, f"to have the model run instead, {_INSTALLING[package]}")
        self._announce(obstacle)
        runner = self.for_running()
        try:
            run = runner.build(request)
        except NoSuchNameError:  # as for a function's variable, which only reading can get at
            return self._reader, read
        # Keras may not get as far as reading did: with code for another version, or a layer that it cannot save.
        if package == "keras" and not run.complete and (not run.nodes or _reason_to_run(run)):
            return runner, replace(read, diagnostics=[*read.diagnostics, *run.diagnostics])
        return runner, run

    def build_for_batch(self, request: Request, batch_size: int) -> Network | None:
        return self._chosen.get(repr(request.variables), self._reader).build_for_batch(request, batch_size)

    def editor(self) -> "Editor | None":
        return self._latest.editor() if self._latest.reread else None

    def _announce(self, obstacle: Diagnostic) -> None:
        if self._announces:
            self._announces = False
            place = f" at {obstacle.at}" if obstacle.line else ""
            notice = f"cnncalc: running {self.source}, since reading stopped{place}: {obstacle.message}"
            print("".join(filter(str.isprintable, notice)), file=sys.stderr)

    def _take_on(self, blueprint: Blueprint) -> None:
        self._latest = blueprint
        self.name = blueprint.name
        self.paths = blueprint.paths
        self.wording = blueprint.wording
        self.cost = blueprint.cost
        self.runs_code = blueprint.runs_code
        self.reread = partial(self._reopen, announces=self._announces)


def _read_keras_name(text: str, files: Files) -> Blueprint:
    if find_spec("keras") is None:
        raise UsageError(Code.UNREADABLE, f"running {text} needs Keras, which is not installed", _INSTALLING["keras"])
    from ..importers.python.running.keras_blueprint import KerasCodeBlueprint

    return KerasCodeBlueprint(text, files)


def _reason_to_run(network: Network) -> Diagnostic | None:
    """Finds what reading could not follow. Code that has two meanings is not run, since that would pick one."""
    if any(diagnostic.code == Code.AMBIGUOUS for diagnostic in network.diagnostics):
        return None
    return next((diagnostic for diagnostic in network.diagnostics if diagnostic.code in _CANNOT_FOLLOW), None)


def _with_hint(network: Network, obstacle: Diagnostic, hint: str) -> Network:
    """Gives a diagnostic a hint, unless it has one."""
    hint = obstacle.hint or hint
    diagnostics = [obstacle._replace(hint=hint) if other is obstacle else other for other in network.diagnostics]
    return replace(network, diagnostics=diagnostics)
