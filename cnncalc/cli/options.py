"""The options that several commands share, and how their text is read."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer

from ..analysis.memory import OPTIMIZER_STATES
from ..core.blueprint import Blueprint
from ..core.codes import Code
from ..core.dtypes import SELECTABLE_DTYPES
from ..core.errors import UsageError
from ..core.expectations import Ceiling
from ..core.messages import listed, quoted
from ..core.request import Request
from ..sources.opening import open_source, with_overrides
from ..spec.assertions import ceiling, warning_code
from ..spec.builtins import builtin_names

Texts = list[str] | None
# A file with one of these must not quietly hold another format.
_TELLING_SUFFIXES = ".json .csv .tsv .md .tex .html .htm .svg .sarif .xml .yaml .yml .pdf .png .jpg .xlsx .docx".split()


def complete_spec(incomplete: str) -> list[str]:
    folder, slash, start = incomplete.rpartition("/")
    files = [
        f"{folder}{slash}{path.name}{'/' * path.is_dir()}"
        for path in Path(folder + slash).glob("[!.]*")
        if path.name.startswith(start)
    ]
    return [*files, *(name for name in builtin_names() if name.startswith(incomplete))]


SPEC_HELP = "A spec, a model file, a built-in's name, `module:name` for PyTorch, or `-` for standard input."
Spec = Annotated[str, typer.Argument(metavar="SPEC", help=SPEC_HELP, autocompletion=complete_spec, show_default=False)]
Input = Annotated[
    Texts, typer.Option("--input", "-i", metavar="SHAPE", help="Another input, as `3x224x224` or `name=3x224x224`.")
]
Layout = Annotated[
    str | None, typer.Option("--layout", metavar="AXES", help="The axis order of `--input`, such as `HWC` or `CL`.")
]
Set = Annotated[Texts, typer.Option("--set", metavar="NAME=VALUE", help="Override a variable.")]
Blocks = Annotated[
    list[Path] | None, typer.Option("--blocks", metavar="FILE", help="Blocks that define custom Ultralytics modules.")
]
Json = Annotated[bool, typer.Option("--json", help="Short for `--format json`.")]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write to this file. Its extension picks the format."),
]
Depth = Annotated[
    int | None,
    typer.Option("--depth", metavar="N", min=1, help="Unfold blocks this deep; 1 shows the top-level steps."),
]
Strict = Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")]
Ignore = Annotated[Texts, typer.Option("--ignore", metavar="CODE", help="Silence a warning.")]
Budget = Annotated[Texts, typer.Option("--budget", metavar="FIGURE=AMOUNT", help="Add a ceiling, such as `params=5M`.")]
Exclude = Annotated[Texts, typer.Option("--exclude", metavar="PATTERN", help="Leave these out of a folder.")]
Dtype = Annotated[
    str | None, typer.Option("--dtype", metavar="DTYPE", help=f"For memory: {listed(SELECTABLE_DTYPES, 'or')}.")
]
Batch = Annotated[int, typer.Option("--batch", metavar="N", help="The batch size, for memory.")]
Optimizer = Annotated[
    str | None,
    typer.Option("--optimizer", metavar="NAME", help=f"Show training memory with {listed(OPTIMIZER_STATES, 'or')}."),
]


def format_option(formats: Collection[str]) -> object:
    return typer.Option(
        "--format",
        "-f",
        metavar="FORMAT",
        help=f"One of {listed(formats, 'or')}.",
        autocompletion=lambda: list(formats),
    )


def choose_format(formats: Mapping[str, Sequence[str]], asked: str | None, json: bool, output: Path | None) -> str:
    """`formats` has the extensions of each, and the default first."""
    if asked and json and asked.lower() != "json":
        raise UsageError(Code.USAGE, f"--json and --format {asked} contradict each other")
    by_extension = (name for name, suffixes in formats.items() if output and output.suffix.lower() in suffixes)
    default = next(iter(formats))
    name = "json" if json else asked.lower() if asked else next(by_extension, "")
    if not name and output and output.suffix.lower() in _TELLING_SUFFIXES:
        suffixes = listed((each[0] for each in formats.values() if each), "or")
        raise UsageError(Code.USAGE, f"this command does not write {output.suffix} files", f"it writes {suffixes}")
    if not name or {name, default} == {"table", "text"}:
        return default
    if name not in formats:
        raise UsageError(Code.USAGE, f"there is no format {quoted(name)} here", f"choose {listed(formats, 'or')}")
    return name


def assignments(texts: Texts, option: str, example: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for text in texts or ():
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals and value):
            raise UsageError(
                Code.USAGE, f"{option} takes a name and a value, not {quoted(text)}", f"as in {option} {example}"
            )
        if name in values:
            raise UsageError(Code.USAGE, f"{option} gives {name} twice")
        values[name] = value
    return values


def variables_of(texts: Texts) -> dict[str, str]:
    return assignments(texts, "--set", "scale=0.5")


def split_input(text: str) -> tuple[str | None, str]:
    match = re.fullmatch(r"([^=]+)=(.*)", text, re.DOTALL)
    return (match[1].strip(), match[2]) if match else (None, text)


def inputs_of(texts: Texts) -> dict[str | int, object]:
    """Those without a name go by position."""
    pairs = [split_input(text) for text in texts or ()]
    return {name or position: shape for position, (name, shape) in enumerate(pairs)}


def codes_of(texts: Texts) -> list[str]:
    return [warning_code(code) for text in texts or () for code in text.split(",")]


def ceilings_of(texts: Texts) -> list[Ceiling]:
    return [ceiling(figure, amount) for figure, amount in assignments(texts, "--budget", "params=5M").items()]


def load(
    spec: str, inputs: Texts, variables: Texts, layout: str | None, blocks: list[Path] | None
) -> tuple[Blueprint, Request]:
    return with_overrides(open_source(spec, blocks or ()), inputs_of(inputs), variables_of(variables), layout)
