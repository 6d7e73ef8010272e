"""Chooses the output format from `--format`, `--json` and the extension of `--output`."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import typer

from ..core.codes import Code
from ..core.errors import UsageError
from ..core.messages import listed, quoted
from ..render.formats import TERMINAL_FORMATS

FormatSuffixes = Mapping[str, Sequence[str]]  # a command's formats, the default first, with the extensions of each

# A file with one of these must not quietly hold another format.
_WELL_KNOWN_SUFFIXES = (
    ".json .csv .tsv .md .tex .html .htm .svg .sarif .xml .yaml .yml .pdf .png .jpg .xlsx .docx".split()
)


def format_option(formats: Collection[str]) -> object:
    """Declares `--format` for a command with these formats."""
    help = f"One of {listed(formats, 'or')}."
    return typer.Option("--format", "-f", metavar="FORMAT", help=help, autocompletion=lambda: list(formats))


def choose_format(formats: FormatSuffixes, asked: str | None, output: Path | None, json: bool = False) -> str:
    """Gives the format that was asked for, or else that of the output's extension, or else the default."""
    if json:
        if asked and asked.lower() != "json":
            raise UsageError(Code.USAGE, f"--json and --format {asked} contradict each other")
        return "json"
    default = next(iter(formats))
    if not asked:
        return _format_of_output(formats, output) or default
    name = asked.lower()
    if name in TERMINAL_FORMATS and default in TERMINAL_FORMATS:
        return default
    if name not in formats:
        raise UsageError(Code.USAGE, f"there is no format {quoted(name)} here", f"choose {listed(formats, 'or')}")
    return name


def _format_of_output(formats: FormatSuffixes, output: Path | None) -> str | None:
    if output is None:
        return None
    for name, suffixes in formats.items():
        if output.suffix.lower() in suffixes:
            return name
    if output.suffix.lower() in _WELL_KNOWN_SUFFIXES:
        usual_suffixes = [suffixes[0] for suffixes in formats.values() if suffixes]
        message = f"this command does not write {output.suffix} files"
        raise UsageError(Code.USAGE, message, f"it writes {listed(usual_suffixes, 'or')}")
    return None
