import json
from pathlib import Path
from typing import NamedTuple

import pytest

from cnncalc.cli.app import run


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """The command line, in this process and an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("COLUMNS", raising=False)
    monkeypatch.setenv("CNNCALC_TRACEBACK", "1")

    def call(*arguments):
        return Outcome(run(list(map(str, arguments))), *capsys.readouterr())

    return call


@pytest.fixture
def write(tmp_path):
    def save(name, text):
        path = Path(tmp_path, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save
