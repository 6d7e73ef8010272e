"""Runs the examples in the manual. With REFRESH=1, it writes their output into the pages instead of comparing.

A fenced block whose first line is `# name.ext` is saved as that file. A `console` block holds commands with their
output, where `...` stands for any lines. A `python` block is run, and must not raise.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from support import ROOT

REFRESH = bool(os.environ.get("REFRESH"))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEED_FRAMEWORKS = [page for page in PAGES if page.stem in ("pytorch", "onnx", "keras", "convert")]
_BLOCK = re.compile(r"^(?P<fence>````?)(?P<language>\w*)\n(?P<body>.*?)^(?P=fence)$", re.MULTILINE | re.DOTALL)
_FILE_NAME = re.compile(r"# ([\w./-]+\.\w+)\n")
_COMMAND = re.compile(r"^\$ (?P<command>.*)\n(?P<output>(?:(?!\$ ).*\n)*)", re.MULTILINE)


def run_examples(page, folder):
    def block(match):
        language, body = match["language"], match["body"]
        if named := _FILE_NAME.match(body):
            (folder / named[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / named[1]).write_text(body, encoding="utf-8")
        elif language == "python":
            done = _run([sys.executable, "-c", body], folder)
            assert done.returncode == 0, done.stdout
        elif language == "console":
            body = _COMMAND.sub(command, body)
        return f"{match['fence']}{language}\n{body}{match['fence']}"

    def command(match):
        printed = _run(["bash", "-c", match["command"]], folder).stdout
        assert "error internal" not in printed, printed
        if _agrees(match["output"], printed):
            return match[0]
        assert REFRESH and "...\n" not in match["output"], f"$ {match['command']}\n{printed}"
        return f"$ {match['command']}\n{printed}"

    keep_current(page, _BLOCK.sub(block, page.read_text(encoding="utf-8")))


def keep_current(page, text):
    if REFRESH and page.read_text(encoding="utf-8") != text:
        page.write_text(text, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == text, "run this test with REFRESH=1"


def _agrees(shown, printed):
    lines = (r"(?:.*\n)*?" if line == "..." else f"{re.escape(line)} *\n" for line in shown.splitlines())
    return re.fullmatch("".join(lines), printed) is not None


def _run(words, folder):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "COLUMNS": "100",
        "PYTHONIOENCODING": "utf-8",
        "KERAS_BACKEND": "torch",
        **{f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")},
    }
    return subprocess.run(
        words, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )
