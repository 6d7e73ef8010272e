"""The figures in docs/images."""

import re

import pytest
from support import ROOT

from cnncalc import analyze
from cnncalc.render.figure import figure


@pytest.mark.parametrize("path", sorted((ROOT / "docs" / "images").glob("*.svg")), ids=lambda path: path.stem)
def test_the_manuals_figures_are_current(path):
    refresh = f"cnncalc draw {path.stem} -o docs/images/{path.name}"
    assert path.read_text(encoding="utf-8") == figure(analyze(path.stem)), refresh


def test_the_manual_uses_every_image_and_has_every_image_it_uses():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    used = {name for page in pages for name in re.findall(r"images/([\w.]+)\)", page.read_text(encoding="utf-8"))}
    assert used == {path.name for path in (ROOT / "docs" / "images").iterdir()}
