"""A saved model's JSON, and the layers that it lists."""

import json
import re
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

from ...core.codes import Code
from ...core.errors import SourceError, UsageError
from ...core.files import Files, read_text
from ...core.spans import SourceFile, Span

_NAME = re.compile(r'"name"\s*:\s*("(?:[^"\\\n]|\\.){0,400}")')
TENSORFLOW_WRAPPERS = ("TFOpLambda", "SlicingOpLambda", "TensorFlowOpLayer")
_SAVE_AGAIN = "save it again with model.save, or write out model.to_json()"


class Reference(NamedTuple):
    """One output of one call of a layer."""

    layer: str
    call: int
    output: int


class Entry(NamedTuple):
    """A layer, operation or model as it was saved."""

    name: str
    kind: str  # its class
    config: dict[str, Any]
    saved: dict[str, Any]  # all of it
    identity: int  # the same for every entry of a layer that several models share
    at: Span

    @property
    def is_operation(self) -> bool:
        return self.kind in TENSORFLOW_WRAPPERS or "ops" in str(self.saved.get("module")).split(".")[1:3]

    @property
    def is_custom(self) -> bool:
        """Keras 2 names no modules, so there an unknown class is all that shows it."""
        return str(self.saved.get("module", "keras")).partition(".")[0] not in ("keras", "tf_keras", "tensorflow")


def read_archive(path: Path, files: Files) -> SourceFile:
    """The model's JSON. The weights beside it are never read."""
    try:
        stream = files.open(path)
    except OSError as error:
        raise UsageError(Code.UNREADABLE, f"cannot read {path}: {error.strerror}") from None
    with stream:
        try:
            if stream.read(4) == b"\x89HDF":
                raise SourceError(
                    Code.SYNTAX, "the file is in Keras's older HDF5 format, despite its name", _SAVE_AGAIN
                )
            archive = zipfile.ZipFile(stream)
            if "config.json" not in archive.namelist():
                raise SourceError(
                    Code.STRUCTURE, "the archive has no config.json, so it holds no Keras model", _SAVE_AGAIN
                )
            # Python bounds what it unpacks at a time only for these two methods.
            if archive.getinfo("config.json").compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise SourceError(
                    Code.UNSUPPORTED, "the archive is compressed in a way that Keras does not use", _SAVE_AGAIN
                )
            return read_text(cast(BinaryIO, archive.open("config.json")), str(path))
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError):
            hint = "a .keras file is a zip archive; this one may be cut short, or a pointer that Git LFS left"
            raise SourceError(Code.SYNTAX, "the file is not a readable archive", hint) from None


class Document:
    def __init__(self, source: SourceFile, archived: bool = False) -> None:
        # Lines of the JSON in an archive are no place in the user's file.
        self.source = SourceFile(source.name) if archived else source
        self.archived = archived
        self.from_keras_2 = '"batch_input_shape"' in source.text or '"keras_version": "2' in source.text
        self.data_format: object = None  # of the first layer that has one
        self._identities: dict[int, tuple[int, object]] = {}  # by id, holding the object so that its id stays its own
        self._unmarked: dict[str, list[dict[str, Any]]] = {}
        self._marks: set[int] = set()
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", self.source.text))]
        self._names: dict[str, list[int]] = {}
        self._cursor = 0
        self._entries: dict[int, Entry] = {}
        for match in _NAME.finditer(self.source.text):
            self._names.setdefault(match[1], []).append(match.start(1))
        self.model = self.entry(self._parse(source.text), Span(self.source, *[1, 1] * (not archived)))

    def _parse(self, text: str) -> object:
        try:
            return json.loads(text, object_hook=self._decode)
        except json.JSONDecodeError as error:
            at = None if self.archived else Span(self.source, error.lineno, error.colno)
            found = text[error.pos : error.pos + 1]
            cause = f", but it has {found}" if found and not found.isascii() else ""
            message = f"the model's JSON does not parse: {error.msg.removesuffix(' at').lower()}{cause}"
            raise SourceError(Code.SYNTAX, message, _SAVE_AGAIN, at) from None
        except (RecursionError, ValueError):
            raise SourceError(Code.LIMIT, "the model's JSON is nested too deeply, or has too long a number") from None

    def _decode(self, saved: dict[str, Any]) -> object:
        """Turns Keras's stand-ins for Python values back into them."""
        kind, config = saved.get("class_name"), saved.get("config")
        if kind == "__tuple__":
            return config.get("value") if isinstance(config, dict) else saved.get("items")
        if kind == "__ellipsis__":
            return ...
        if not isinstance(config, dict):
            return saved
        if kind == "__slice__":
            return slice(config.get("start"), config.get("stop"), config.get("step"))
        if kind in ("__numpy__", "__tensor__"):
            return config.get("value")
        if kind == "__keras_tensor__":
            return reference(config.get("keras_history")) or saved
        if kind != "Flatten":
            self.data_format = self.data_format or config.get("data_format")
        self._identify(saved, config)
        return saved

    def _identify(self, saved: dict[str, Any], config: dict[str, Any]) -> None:
        """An archive marks a layer that models share, but may leave its first mention unmarked."""
        mark, twins = saved.pop("shared_object_id", None), self._unmarked.setdefault(str(config.get("name")), [])
        if not isinstance(mark, int):
            twins.append(saved)
            return
        self._identities[id(saved)] = (~mark, saved)
        if mark not in self._marks:
            self._marks.add(mark)
            if first := next((each for each in twins[:100] if each["config"] == config), None):
                self._identities.setdefault(id(first), (~mark, first))

    def entry(self, saved: object, near: Span) -> Entry:
        if id(saved) in self._entries:
            return self._entries[id(saved)]
        if not isinstance(saved, dict) or not isinstance(kind := saved.get("class_name"), str):
            raise SourceError(Code.STRUCTURE, "a layer or model has no class_name", _SAVE_AGAIN, near)
        config = saved.get("config")
        if kind == "Sequential" and isinstance(config, list):
            config = {"layers": config}  # before Keras 2.2.3
        if not isinstance(config, dict):
            raise SourceError(Code.STRUCTURE, f"a {kind[:60]} has no config", _SAVE_AGAIN, near)
        name = str(saved.get("name") or config.get("name") or kind.lower())
        identity = self._identities.get(id(saved), (id(saved),))[0]
        entry = self._entries[id(saved)] = Entry(name, kind, config, saved, identity, self._locate(name) or near)
        return entry

    def _locate(self, name: str) -> Span | None:
        """Nested models may repeat a name, so this takes the next mention after the last layer's."""
        offsets = self._names.get(json.dumps(name)) or self._names.get(json.dumps(name, ensure_ascii=False))
        if not offsets:
            return None
        self._cursor = offset = offsets[bisect_left(offsets, self._cursor) % len(offsets)]
        line = bisect_right(self._line_starts, offset)
        return Span(self.source, line, offset - self._line_starts[line - 1] + 1)


def reference(value: object) -> Reference | None:
    """From `[layer, call, output]`, which Keras 2 follows with the call's keyword arguments."""
    match value:
        case [str(layer), int(call), int(output)] | [str(layer), int(call), int(output), dict()]:
            return Reference(layer, call, output)
    return None
