"""The blueprint of a source that could not be parsed."""

from collections.abc import Sequence
from pathlib import Path

from ..core.blueprint import Blueprint, Outputs
from ..core.builder import Builder
from ..core.errors import SourceError


class BrokenBlueprint(Blueprint):
    """A source with an error that leaves nothing to build. Its network is empty, and has that error."""

    def __init__(self, source: str, error: SourceError, paths: Sequence[Path] = ()) -> None:
        self.name = Path(source).stem
        self.source = source
        self.paths = paths
        self._error = error

    def add_layers(self, builder: Builder) -> Outputs:
        raise self._error
