"""The YAML files of the Ultralytics package. The modules are blocks in modules.yaml; here are the table's rules."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...core.blueprint import Blueprint, Outputs, check_variables
from ...core.codes import Code
from ...core.errors import LimitError, SourceError, TooManyErrors, UsageError
from ...core.network import Network
from ...core.node import Node
from ...core.request import Request
from ...core.shapes import format_shape
from ...core.spans import Span
from ...spec.compiling.spec_file import SpecFile
from ...spec.expanding.expansion import Expansion
from ...spec.expanding.layer_cache import LayerCache
from ...spec.expanding.variables import Variables
from ...spec.expressions.scope import Scope
from ...spec.expressions.values import Value
from ...spec.expressions.work import WorkMeter
from ...spec.parsing.document import parse_yaml
from ...spec.parsing.items import Scalar, pairs_of, unique_pairs
from .. import ModelFile
from ..tables import cost_of, warn_unused
from .modules import Modules, TableBuilder
from .rows import Rows
from .settings import Settings, named_scale, unknown_scale
from .table import SETTINGS, Row, read_keys, read_rows

_OUTPUT_NAME = re.compile(r"model\.\d+\.(?:detect\.)?([^.]+(?:(?:(?<=level)|(?<=one2one))\.\d+)?).*")


def read(target: ModelFile) -> Blueprint:
    try:
        return UltralyticsBlueprint(target)
    except LimitError as limit:
        raise SourceError(Code.LIMIT, limit.message, at=limit.at) from None


class UltralyticsBlueprint(Blueprint):
    def __init__(self, target: ModelFile) -> None:
        source = target.read()
        self.source, self.name = source.name, target.path.stem
        self.complaints: list[SourceError] = []
        self.root = parse_yaml(source, self.complaints.append)
        self.keys = read_keys(self.root, self.complaints.append)
        self.rows = read_rows(self.keys, self.root)
        self.cost = cost_of(self.rows)
        pairs = pairs_of(self.keys["scales"], "scales", "n: [0.5, 0.25, 1024]") if "scales" in self.keys else []
        self.scales = {key.text: value for key, value in unique_pairs(pairs, self.complaints.append)}
        stated = self.keys.get("scale")
        self.scale = named_scale(self.name) or (stated.text if isinstance(stated, Scalar) else "")
        if self.scales and not self.scale:
            self.variants = [{"scale": scale} for scale in self.scales]
        self.modules = Modules(target, {row.module.text for row in self.rows if isinstance(row, Row)})
        self.complaints += self.modules.library.errors
        self.paths = [Path(each) for each in self.modules.library.paths if each]
        self._layers = LayerCache()

    def build(self, request: Request) -> Network:
        custom = [name for module in self.modules.custom for name in module.variables]
        check_variables(request, ["scale", *SETTINGS, *custom])
        builder = TableBuilder(self.name, self.source, request)
        network = self.run_build(builder, self._add_rows)
        builder.forget_our_calls()
        return network

    def _add_rows(self, builder: TableBuilder) -> Outputs:
        for fault in self.complaints:
            builder.fail(fault, self.root)
        if self.complaints:
            return {}
        try:
            return self._run(builder, builder.request)
        except SourceError as error:
            if not isinstance(error, UsageError):
                error.at = error.at or self.root
            raise
        except LimitError as limit:
            raise LimitError(limit.message, self._in_table(limit.at)) from None

    def _in_table(self, at: Span | None) -> Span:
        return at if at and at.file is not self.modules.own.root.file else self.keys["backbone"]

    def _run(self, builder: TableBuilder, request: Request) -> dict[str, Node]:
        scope = Scope({}, WorkMeter())
        scale = self._scale(builder, request)
        settings = Settings(self.keys, scale, self.scales, request, scope)
        for note in self._unread_keys(request, settings):
            builder.fail(note, self.keys["head"])
        image = builder.input("input", (settings.channels, 640, 640), self.keys["backbone"])
        if image and image.rank != 3:
            message = f"an Ultralytics model takes an image, not {format_shape(image.shape)}"
            raise UsageError(Code.USAGE, message, "write it as 3x640x640")
        variables = self._variables(builder, settings, scope)
        expansion = Expansion(builder, self._layers, lambda module, _: variables[module], scope.meter)
        rows, nodes, starts = Rows(self.modules, settings, builder, expansion, scope), builder.nodes, []
        for row in self.rows:
            starts.append(len(nodes))
            rows.add(row)
            if builder.has_too_many_errors:
                raise TooManyErrors
        return self._outputs(builder, rows.outputs, nodes[starts[-1] :]) if builder.complete else {}

    def _unread_keys(self, request: Request, settings: Settings) -> Iterator[SourceError]:
        """Notes on what seems to change the figures, and does not."""
        if isinstance(old := self.keys.get("ch"), Scalar) and old.text != str(settings.channels) and not request.inputs:
            message = f"Ultralytics no longer reads ch, so the input has {settings.channels} channels"
            yield SourceError(Code.ASSUMED, message, "give others with --input", old)
        if "max_channels" in self.keys:
            hint = "it is the third number of a scale, as in scales: {m: [0.67, 0.75, 768]}"
            yield SourceError(
                Code.ASSUMED, "Ultralytics does not read max_channels as a key", hint, self.keys["max_channels"]
            )
        rows = [row for row in self.rows if isinstance(row, Row)]
        read = {item.text for row in rows for item in row.arguments.items if isinstance(item, Scalar)}
        if any(row.module.text.lower().startswith(("detect", "segment", "pose", "obb")) for row in rows):
            read |= {"reg_max", "end2end"}
        unread = {"nc", "kpt_shape", "reg_max", "end2end"} - read
        for name in request.variables:
            if name in unread and not self.modules.custom:
                message = f"no row reads {name}, so setting it changes nothing"
                yield SourceError(Code.ASSUMED, message, "look at the arguments of the head")

    def _outputs(self, builder: TableBuilder, outputs: list[Node | None], last_row: list[Node]) -> dict[str, Node]:
        """Whatever the last row makes and does not read itself. Another row that nothing reads gets a warning."""
        read = {source for node in builder.nodes for source in node.inputs}
        for index, (row, output) in enumerate(zip(self.rows[:-1], outputs)):
            if output and output not in read and output is not outputs[-1]:
                warn_unused(builder, f"model.{index}", output, "check the indexes in the rows after it", row.at)
        ends = [node for node in last_row if node not in read] or [node for node in outputs[-1:] if node]
        if len(ends) == 1:
            return {f"model.{len(outputs) - 1}": ends[0]}
        short = {_OUTPUT_NAME.sub(r"\1", node.name): node for node in ends}
        return short if len(short) == len(ends) else {node.name: node for node in ends}

    def _scale(self, builder: TableBuilder, request: Request) -> str:
        scale = str(request.variables.get("scale", self.scale))
        scale = scale if scale in self.scales else scale.lower()
        if "scale" in request.variables and scale not in self.scales:
            raise UsageError(Code.USAGE, *unknown_scale(scale, self.scales))
        if self.scales and scale and scale not in self.scales:
            raise SourceError(Code.UNKNOWN_NAME, *unknown_scale(scale, self.scales), self.keys["scales"])
        if self.scales and not scale:
            scale, *others = self.scales
            if others:
                hint = f"choose with --set scale={others[0]}; the file has {', '.join(self.scales)}"
                builder.fail(SourceError(Code.ASSUMED, f"this is the first scale, {scale}", hint), self.scales[scale])
        if self.scales and self.scale and not named_scale(self.name) and "scale" not in request.variables:
            message = f"this is the scale {scale}, but Ultralytics passes over this key when it loads a file"
            hint = f"it takes the scale from a name such as yolo11{scale}.yaml, and else the first"
            builder.fail(SourceError(Code.ASSUMED, message, hint), self.keys["scale"])
        if len(self.scales) > 1 and scale != named_scale(self.name):
            builder.name = f"{self.name} (scale {scale})"
        return scale

    def _variables(self, builder: TableBuilder, settings: Settings, scope: Scope) -> dict[SpecFile, dict[str, Value]]:
        """Every block sees the table's settings."""
        shared: dict[str, Value] = {**settings.names, "activation": scope.word(settings.activation), "legacy": True}
        overrides = {
            name: value for name, value in builder.request.variables.items() if name not in ("scale", *SETTINGS)
        }
        by_module = {self.modules.own: dict(shared)}
        for module in self.modules.custom:
            if module not in by_module:
                by_module |= Variables(module, Scope(dict(shared), scope.meter), overrides, builder).by_file
        return by_module
