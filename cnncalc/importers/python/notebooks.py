"""Splits a Jupyter notebook into cells of code."""

import json
import re
from collections import defaultdict
from functools import cached_property

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.spans import SourceFile, Span

_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*:)?|[\[\]{}]', re.DOTALL)
_JSON_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u....|\\u....|\\.|.", re.DOTALL)
_CELL_DEPTH = 3  # in the notebook, in its list of cells, in a cell

# Only known names, since a line of a long expression may start with the operator % too.
_SPACED_MAGIC = re.compile(
    r"^([ \t]*)%( +)(matplotlib|pylab|config|load_ext|reload_ext|autoreload|tensorflow_version|tensorboard|env|cd|ls"
    r"|pwd|pip|conda|mkdir|rm|cp|mv|cat|reset|time|timeit|run|store)(?![\w.(\[,)])",
    re.MULTILINE,
)
# Cell magics whose body is ordinary code.
_MAGIC_AROUND_CODE = re.compile(r"\A(\s*)%%(?:time|timeit|capture|prun)\b.*")
_TIMED_STATEMENT = re.compile(r"^([ \t]*)%time (?= *\S)", re.MULTILINE)
# These set variables, from a file or from an earlier session.
_MAGIC_THAT_SETS = re.compile(r"^([ \t]*)%(?:run|store +-r)\b.*", re.MULTILINE)
_ASSIGNED_MAGIC = re.compile(r"^([ \t]*[\w, ]+= *)[!%].*", re.MULTILINE)
_LINE_MAGIC = re.compile(
    r"^([ \t]*)(?:(?:[!?]|%[a-zA-Z]|(?:pip3?|conda|cd|ls) +[^=\s(]|print +[^=\s(])(?:.*\\\n)*.*|[\w.]+\?+ *$)",
    re.MULTILINE,
)


class _SourceStrings:
    """Where the cells' code stands in a notebook's JSON. Outputs make that long, so all cells share one search."""

    def __init__(self, notebook: SourceFile) -> None:
        self._notebook = notebook

    @cached_property
    def by_cell(self) -> dict[int, list[tuple[int, int]]]:
        """The start and end of each string of a cell's source, inside its quotes."""
        strings = defaultdict(list)
        path: list[str] = []  # the latest key at each depth
        cell = 0
        for token in _JSON_TOKEN.finditer(self._notebook.text):
            if token[0] in "[{":
                path.append("")
                if len(path) == _CELL_DEPTH and path[0] == '"cells"':
                    cell += 1
            elif token[0] in "]}":
                path.pop()
            elif token[1]:
                path[-1] = token[0].removesuffix(token[1])
            elif path[:1] == ['"cells"'] and path[_CELL_DEPTH - 1 :][:1] == ['"source"']:
                strings[cell].append((token.start() + 1, token.end() - 1))
        return strings


class NotebookCell(SourceFile):
    """The code of one cell. Its lines count from the cell's start, and map to those of the notebook's JSON."""

    def __init__(self, notebook: SourceFile, number: int, text: str, strings: _SourceStrings) -> None:
        super().__init__(notebook.name, text)
        self.cell: int = number
        self._notebook = notebook
        self._strings = strings

    @property
    def whole_file(self) -> SourceFile:
        return self._notebook

    def text_as_saved(self, text: str) -> str:
        return json.dumps(super().text_as_saved(text), ensure_ascii=False)[1:-1]

    def end_as_saved(self, line: int, column: int) -> tuple[int, int]:
        """Goes past the whole of an escape, such as that of a quote."""
        line, column = self.position_as_saved(line, column - 1)
        line_start = self._notebook._saved_line_starts[line - 1]
        character = _JSON_CHARACTER.match(self._notebook.saved_text, line_start + column - 1)
        return line, column + (len(character[0]) if character else 1)

    def position_as_saved(self, line: int, column: int) -> tuple[int, int]:
        if not line or not self._offsets:
            return line, column
        line, column = super().position_as_saved(line, column)
        line_start = self._saved_line_starts[min(line, len(self._saved_line_starts)) - 1]
        offset = self._offsets[min(line_start + max(column - 1, 0), len(self._offsets) - 1)]
        return self._notebook.position_as_saved(*self._notebook.position_at(offset))

    @cached_property
    def _offsets(self) -> list[int]:
        """Where each character of the cell stands in the notebook's text."""
        offsets = []
        for start, end in self._strings.by_cell[self.cell]:
            characters = _JSON_CHARACTER.finditer(self._notebook.text, start, end)
            offsets += [character.start() for character in characters if character[0] != "\\r"]
        return offsets


def code_cells(notebook: SourceFile) -> list[NotebookCell]:
    """Lists the cells of code. They are numbered from 1 among all cells, those of text included."""
    strings = _SourceStrings(notebook)
    try:
        cells = json.loads(notebook.text, strict=False)["cells"]
        return [
            NotebookCell(notebook, number, "".join(cell["source"]), strings)
            for number, cell in enumerate(cells, 1)
            if cell["cell_type"] == "code"
        ]
    except json.JSONDecodeError as error:
        at = Span(notebook, error.lineno, error.colno)
        raise SourceError(Code.SYNTAX, f"the notebook is not valid JSON: {error.msg}", at=at) from None
    except (KeyError, TypeError, ValueError, RecursionError):
        hint = "save it again in Jupyter, which writes format 4"
        raise SourceError(Code.STRUCTURE, "the notebook has no list of cells", hint, Span(notebook)) from None


def without_magics(text: str) -> str:
    """Replaces IPython's own syntax with Python. All other code keeps its lines and columns."""
    text = _SPACED_MAGIC.sub(r"\1%\3\2", text)
    text = _MAGIC_AROUND_CODE.sub(r"\1", text)
    if text.lstrip().startswith("%%"):
        return ""
    text = _TIMED_STATEMENT.sub(r"\1if 1: ", text)
    text = _MAGIC_THAT_SETS.sub(r"\1exec()", text)
    text = _ASSIGNED_MAGIC.sub(r"\1get_ipython()", text)
    return _LINE_MAGIC.sub(lambda magic: f"{magic[1]}pass" + "\n" * magic[0].count("\n"), text)
