"""The LaTeX that commands write, compiled."""

import re
import shutil
import subprocess

import pytest
from support import report_of
from support.documents import EVERY_ELEMENT
from support.specimens import SPECIMENS

from cnncalc import analyze
from cnncalc.render.document import Paragraph, Prose
from cnncalc.render.formats import write_document


def compiled(folder, text):
    """Compiles a file with pdfLaTeX, and returns the log."""
    assert shutil.which("pdflatex"), "these tests need pdflatex on PATH"
    (folder / "main.tex").write_text(text, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "main.tex"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=120)
    assert result.returncode == 0, result.stdout[-2000:]
    return (folder / "main.log").read_text(errors="replace")


@pytest.mark.parametrize("name", ["lenet5", "alexnet", "googlenet", "resnet50", "unet", "vit_b_16"])
def test_reports_compile_and_fit_the_page(tmp_path, name):
    assert "Overfull" not in compiled(tmp_path, analyze(name, optimizer="adam").render("latex"))


@pytest.mark.parametrize("name", SPECIMENS)
def test_awkward_specs_compile(tmp_path, name):
    assert "Missing character" not in compiled(tmp_path, report_of(SPECIMENS[name]).render("latex"))


@pytest.mark.parametrize("name", ["lenet5", "vit_b_16", "odd names", "broken chain"])
def test_formulas_compile(tmp_path, cli, write, name):
    source = write("net.yaml", SPECIMENS[name]) if name in SPECIMENS else name
    assert "Missing character" not in compiled(tmp_path, cli("explain", source, "--format", "latex").out)


def test_a_sweep_compiles(tmp_path, cli):
    sweep = cli("sweep", "mobilenet_v2", "--input", "3x64x64..3x128x128:32", "--format", "latex")
    assert "Overfull" not in compiled(tmp_path, sweep.out)


def test_every_kind_of_element_compiles(tmp_path):
    assert "Missing character" not in compiled(tmp_path, write_document(EVERY_ELEMENT, "latex"))


def test_a_long_table_goes_on_over_pages(tmp_path):
    log = compiled(tmp_path, analyze("resnet50").render("latex", unfold=True))
    assert "Overfull" not in log
    assert int(re.search(r"\((\d+) pages?", log)[1]) > 1


@pytest.mark.parametrize(
    "preamble", [r"\usepackage{booktabs}", r"\usepackage[T1]{fontenc}\usepackage{booktabs,graphicx}"]
)
def test_a_paper_can_input_a_report_and_go_on(tmp_path, preamble):
    (tmp_path / "net.tex").write_text(report_of(SPECIMENS["odd names"]).render("latex"), encoding="utf-8")
    body = r"\begin{table}\input{net}\caption{Ours}\end{table}\typeout{went on}"
    assert "went on" in compiled(
        tmp_path, rf"\documentclass{{article}}{preamble}\begin{{document}}{body}\end{{document}}"
    )


def test_any_character_compiles(tmp_path):
    codes = (*range(0x500), *range(0x1E00, 0x2330), 0x4E2D, 0xD800, 0xFEFF, 0x1F600)
    paragraph = Paragraph(" ".join(map(chr, codes)))
    assert "Missing character" not in compiled(tmp_path, write_document([Prose([paragraph])], "latex"))
