"""Gets a model's JSON out of a `.keras` archive. The weights beside it are never read."""

import zipfile
import zlib
from pathlib import Path
from typing import BinaryIO, cast

from ...core.codes import Code
from ...core.errors import SourceError, UsageError
from ...core.files import Files, read_text
from ...core.spans import SourceFile
from .document import SAVE_AGAIN_HINT

_CONFIG = "config.json"
_HDF5_SIGNATURE = b"\x89HDF"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)


def read_archive(path: Path, files: Files) -> SourceFile:
    try:
        stream = files.open(path)
    except OSError as error:
        raise UsageError(Code.UNREADABLE, f"cannot read {path}: {error.strerror}") from None
    with stream:
        try:
            return read_text(_open_config(stream), str(path))
        except _DAMAGE:
            hint = "a .keras file is a zip archive; this one may be cut short, or a pointer that Git LFS left"
            raise SourceError(Code.SYNTAX, "the file is not a readable archive", hint) from None


def _open_config(stream: BinaryIO) -> BinaryIO:
    if stream.read(len(_HDF5_SIGNATURE)) == _HDF5_SIGNATURE:
        raise SourceError(Code.SYNTAX, "the file is in Keras's older HDF5 format, despite its name", SAVE_AGAIN_HINT)
    archive = zipfile.ZipFile(stream)
    if _CONFIG not in archive.namelist():
        raise SourceError(Code.STRUCTURE, f"the archive has no {_CONFIG}, so it holds no Keras model", SAVE_AGAIN_HINT)
    # Python bounds what it unpacks at a time only for these two methods.
    if archive.getinfo(_CONFIG).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        message = "the archive is compressed in a way that Keras does not use"
        raise SourceError(Code.UNSUPPORTED, message, SAVE_AGAIN_HINT)
    return cast(BinaryIO, archive.open(_CONFIG))
