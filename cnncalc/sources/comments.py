"""The `# cnncalc:` comment, by which a Python file says which model to check, and how."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..core.blueprint import Blueprint
from ..core.codes import Code
from ..core.errors import SourceError, UsageError
from ..core.expectations import Ceiling
from ..core.messages import listed, quoted
from ..core.network import Network
from ..core.request import Request
from ..core.spans import Span
from ..core.usage import usage_of
from ..importers.python.blueprint import ScriptBlueprint
from ..importers.python.script import Script
from ..spec.assertions import ceiling, warning_code
from .broken import BrokenBlueprint
from .inputs import with_overrides

if TYPE_CHECKING:
    from ..core.editing.editor import Editor

_COMMENT = re.compile(r"^[ \t]*# ?cnncalc:(.*)", re.MULTILINE)
_USAGE_OPTIONS = ("--dtype", "--batch", "--optimizer", "--target")  # that the budget is meant for
_OPTIONS = ("--input", "--layout", "--set", "--budget", "--ignore", *_USAGE_OPTIONS, "--amp")
_CHOICE = "comment"  # the variable that picks one of several
_EXAMPLE = "as in # cnncalc: Net --input 3x32x32 --budget params=1M"


class OptionsComment:
    """A model's name and options, written as on the command line."""

    def __init__(self, text: str, at: Span) -> None:
        self.at = at
        self.model_name: str | None = None
        self.inputs: dict[str | int, object] = {}
        self.layout: str | None = None
        self.variables: dict[str, object] = {}
        self.budget: list[Ceiling] = []
        self.ignore: list[Code] = []
        self._usage_options: dict[str, Any] = {}
        try:
            self._read(shlex.split(text, comments=True))
        except ValueError:
            raise SourceError(Code.SYNTAX, "the comment has an unclosed quote", _EXAMPLE, at) from None
        except SourceError as error:
            raise SourceError(error.code, error.message, error.hint, at) from None

    def _read(self, words: list[str]) -> None:
        if words and not words[0].startswith("-"):
            self.model_name = words.pop(0)
        while words:
            option, _, value = words.pop(0).partition("=")
            if option == "-i":
                option = "--input"
            if option not in _OPTIONS:
                raise SourceError(Code.UNKNOWN_OPTION, f"the comment takes {listed(_OPTIONS)}, not {quoted(option)}")
            if option == "--amp":
                self._usage_options["amp"] = True
                continue
            if not value and not words:
                raise SourceError(Code.MISSING_OPTION, f"{option} needs a value", _EXAMPLE)
            self._add(option, value or words.pop(0))
        usage = usage_of(**self._usage_options)
        self.budget = [ceiling._replace(usage=usage) for ceiling in self.budget]

    def _add(self, option: str, text: str) -> None:
        name, _, value = text.partition("=")
        if option == "--input":
            self.inputs[name if value else len(self.inputs)] = value or text
        elif option == "--layout":
            self.layout = text
        elif option == "--batch":
            self._usage_options["batch"] = int(text) if text.isdecimal() else text
        elif option in _USAGE_OPTIONS:
            self._usage_options[option.removeprefix("--")] = text
        elif option == "--ignore":
            self.ignore += map(warning_code, text.split(","))
        elif not value:
            raise SourceError(Code.BAD_VALUE, f"{option} takes a name and a value, not {quoted(text)}", _EXAMPLE)
        elif option == "--set":
            self.variables[name] = value
        else:
            self.budget.append(ceiling(name, value)._replace(at=self.at))


def find_comments(script: Script) -> list[OptionsComment]:
    """Reads the comments of a script or a notebook."""
    comments = []
    for file, _, _ in script.blocks:
        if "cnncalc:" not in file.text:  # which is far quicker to find than the pattern
            continue
        for match in _COMMENT.finditer(file.text):
            line = file.text.count("\n", 0, match.start()) + 1
            comments.append(OptionsComment(match[1], Span(file, line, 1, line, len(match[0]) + 1)))
    return comments


class CommentedBlueprint(Blueprint):
    """A script with the options of its comment. Those of the command go on top of them."""

    def __init__(self, script: ScriptBlueprint, comment: OptionsComment) -> None:
        self.model_name = comment.model_name
        self._script = script
        self._comment = comment
        self.name = script.name
        self.source = script.source = comment.at.file.name
        self.paths = script.paths
        self.settles_axes = script.settles_axes
        self.cost = script.cost

    def build(self, request: Request) -> Network:
        comment = self._comment
        try:
            blueprint, stated = self._with_comment(request)
            network = blueprint.build(stated)
        except UsageError as error:
            if request.inputs or request.variables:
                raise
            # What is wrong is in the file, and must not stop the check of other files.
            in_file = SourceError(error.code, error.message, error.hint, comment.at)
            return BrokenBlueprint(self.source, in_file).build(request)
        self.paths = self._script.paths
        self.wording = self._script.wording
        return replace(network, budget=comment.budget, ignore=(*network.ignore, *comment.ignore))

    def build_for_batch(self, request: Request, batch_size: int) -> Network | None:
        blueprint, stated = self._with_comment(request)
        return blueprint.build_for_batch(stated, batch_size)

    def editor(self) -> "Editor":
        return self.editor_within(self)

    def editor_within(self, outer: Blueprint) -> "Editor":
        return self._script.editor_within(outer)

    def _with_comment(self, request: Request) -> tuple[Blueprint, Request]:
        """Completes a request with the comment's inputs and variables."""
        comment = self._comment
        variables = {**comment.variables, **request.variables}
        if request.inputs:
            return self._script, request._replace(variables=variables)
        blueprint, stated = with_overrides(self._script, comment.inputs, variables, comment.layout)
        return blueprint, request._replace(inputs=stated.inputs, written=stated.written, variables=variables)


class SeveralComments(Blueprint):
    """A script with a network for each of its comments, as a YOLO file has one for each scale."""

    def __init__(self, networks: Sequence[CommentedBlueprint]) -> None:
        self._networks = {}
        uses: Counter[str] = Counter()
        for network in networks:
            name = network.model_name or "model"
            uses[name] += 1
            self._networks[name if uses[name] == 1 else f"{name}#{uses[name]}"] = network
        self.variants = [{_CHOICE: label} for label in self._networks]
        self._latest = first = networks[0]
        self.name = first.name
        self.source = first.source
        self.paths = first.paths
        self.settles_axes = first.settles_axes
        self.cost = first.cost

    def build(self, request: Request) -> Network:
        self._latest, own_request = self._chosen(request)
        network = self._latest.build(own_request)
        self.paths = list(dict.fromkeys([*self.paths, *self._latest.paths]))
        self.wording = self._latest.wording
        return network

    def build_for_batch(self, request: Request, batch_size: int) -> Network | None:
        blueprint, own_request = self._chosen(request)
        return blueprint.build_for_batch(own_request, batch_size)

    def editor(self) -> "Editor":
        return self._latest.editor_within(self)

    def _chosen(self, request: Request) -> tuple[CommentedBlueprint, Request]:
        """Gives the network that a request picks, by default the first, and the rest of the request."""
        variables = dict(request.variables)
        label = str(variables.pop(_CHOICE, next(iter(self._networks))))
        if label not in self._networks:
            hint = f"choose {listed(self._networks, 'or')}"
            raise UsageError(Code.USAGE, f"{self.source} has no comment for {quoted(label)}", hint)
        return self._networks[label], request._replace(variables=variables)
