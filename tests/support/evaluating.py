"""Evaluates Python source in memory."""

from textwrap import dedent

from cnncalc import SourceText
from cnncalc.importers.python.script import Script
from cnncalc.sources.in_memory import InMemoryFiles


def script_of(text, other_files=None):
    source = SourceText(dedent(text), "project/main.py", other_files or {})
    return Script(source.path, InMemoryFiles(source))


def result_of(text, other_files=None, **settings):
    """Gives the value that the code leaves in `result`."""
    evaluation = script_of(text, other_files).evaluate(settings, as_main=True)
    return evaluation.runtime.changes.current(evaluation.main.attributes["result"])
