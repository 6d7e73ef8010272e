"""Finds the command, and turns whatever it raises into a message and an exit status."""

import os
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from .. import __version__
from ..core.codes import Code
from ..core.diagnostics import Diagnostic
from ..core.errors import SourceError
from .output import allow_any_encoding, complain

COMMANDS = ("show", "check", "list", "explain", "layer", "draw", "sizes", "sweep", "diff", "convert", "schema")
_OWN_OPTIONS = ("--help", "-h", "--version", "--install-completion", "--show-completion")
_SETTINGS: dict[str, Any] = {
    "pretty_exceptions_enable": False,
    "context_settings": {"help_option_names": ["--help", "-h"]},
}


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"{__package__}.commands.{cmd_name}")
        app = typer.Typer(add_completion=False, rich_markup_mode="markdown", **_SETTINGS)
        app.command(cmd_name, context_settings=getattr(module, "CONTEXT", None))(module.command)
        return typer.main.get_command(app)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        is_short_form = args and args[0] not in (*COMMANDS, *_OWN_OPTIONS)
        return super().parse_args(ctx, ["show", *args] if is_short_form else args)

    def shell_complete(self, ctx: Any, incomplete: str) -> list[Any]:
        show = self.get_command(ctx, "show")
        return [*super().shell_complete(ctx, incomplete), *show.params[0].shell_complete(ctx, incomplete)]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"cnncalc {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Exact shapes, parameters and MACs of convolutional networks.

    `cnncalc SPEC` is short for `cnncalc show SPEC`. Start with `cnncalc lenet5`, and then
    `cnncalc list lenet5 > net.yaml` for a spec to edit.
    """


def run(arguments: list[str]) -> int:
    allow_any_encoding()
    app = typer.Typer(cls=_Commands, callback=_root, no_args_is_help=True, rich_markup_mode="markdown", **_SETTINGS)
    try:
        typer.main.get_command(app).main(arguments, "cnncalc")
    except SystemExit as exit:
        return exit.code if isinstance(exit.code, int) else 2
    except SourceError as fault:
        diagnostic = fault.diagnostic()
        complain([diagnostic if diagnostic.line else diagnostic._replace(at=None)])
    except Exception as error:
        if os.environ.get("CNNCALC_TRACEBACK"):
            raise
        hint = "this is a fault in cnncalc; CNNCALC_TRACEBACK=1 shows where, for a bug report"
        complain([Diagnostic(Code.INTERNAL, f"{type(error).__name__}: {error}", hint)])
    return 2
