"""Keras's `.keras` archives and `to_json()` files, read without Keras."""

from .. import ModelFile
from .blueprint import KerasBlueprint
from .document import Document, read_archive


def read(target: ModelFile) -> KerasBlueprint:
    path, files = target.path, target.files
    if path.suffix.lower() == ".keras":
        return KerasBlueprint(Document(read_archive(path, files), archived=True))
    return KerasBlueprint(Document(target.read()))
