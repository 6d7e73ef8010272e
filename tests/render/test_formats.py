"""Markdown, CSV, LaTeX and HTML, read back by parsers. tests/browser compiles the LaTeX and opens the HTML."""

import csv
import html
import io
import re

import pytest
from markdown_it import MarkdownIt
from support import report_of, run
from support.specimens import BROKEN_CHAIN, ODD_NAMES, SHOWN, SPECIMENS

from cnncalc import analyze
from cnncalc.render.document import Table, TableColumn
from cnncalc.render.formats import write_document
from cnncalc.render.writers import latex, markdown

FORMATS = ("markdown", "csv", "latex", "html")
# LeCun et al. 1998, section II.B.
LENET5 = [("C1", 156), ("S2", 12), ("C3", 1516), ("S4", 32), ("C5", 48120), ("F6", 10164), ("output", 0)]


def to_html(text):
    return MarkdownIt().enable(["table", "strikethrough"]).render(text)


def rows_of(text, format):
    if format == "csv":
        return list(csv.reader(io.StringIO(text)))
    if format == "latex":
        return [line.removesuffix(r" \\").split(" & ") for line in text.splitlines() if line.endswith(r"\\")]
    if format == "markdown":
        rows, cell = re.findall(r"<tr>(.*?)</tr>", to_html(text), re.DOTALL), r"<t[hd][^>]*>(?:<strong>)?([^<]*)"
    else:
        rows, cell = re.findall(r'class="row.*', text), r"<span[^>]*>([^<]*)"
    return [[html.unescape(each) for each in re.findall(cell, row)] for row in rows]


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_has_the_same_rows(format):
    rows = rows_of(analyze("lenet5").render(format, columns=["name,params"]), format)
    assert [(name, int(params.replace(",", ""))) for name, params in rows[1:]] == [*LENET5, ("total", 60000)]


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_names_stay_text(format):
    assert [row[0] for row in rows_of(report_of(ODD_NAMES).render(format), format)[1:-1]] == SHOWN


@pytest.mark.parametrize("text", ["# a", "- a", "> a", "---", "1. a", "_a_", "__a__ b_c", "![a](b)", "&amp;", "a\\"])
def test_markdown_text_is_never_markup(text):
    assert to_html(markdown.escape(text)) == f"<p>{html.escape(text)}</p>\n"


def test_markdown_escapes_no_more_than_it_must():
    assert markdown.escape("global_avgpool <0.1% +1,200 layer1.0") == "global_avgpool <0.1% +1,200 layer1.0"


def test_csv_has_no_formulas():
    cells = ["=1+1", "+A1", "-1-1", "@SUM(A1)", " =1", "\t=1", "-5.0%", -7, 'a,"b"']
    rows = rows_of(write_document([Table([TableColumn("name", "layer")], [[cell] for cell in cells])], "csv"), "csv")
    assert [each for (each,) in rows[1:]] == [
        "'=1+1",
        "'+A1",
        "'-1-1",
        "'@SUM(A1)",
        "' =1",
        "\\t=1",
        "-5.0%",
        "-7",
        'a,"b"',
    ]


def test_csv_is_ascii_unless_a_name_is_not():
    assert analyze("resnet50").render("csv", depth=1).isascii()


@pytest.mark.parametrize(
    ("text", "expected"),
    [("50%_x", r"50\%\_x"), ("[red]", "{[}red{]}"), ("a--b", "a-{}-b"), ("é", r"\'{e}"), ("3×3", r"3$\times$3")],
)
def test_latex_escapes(text, expected):
    assert latex.escape(text) == expected


@pytest.mark.parametrize("format", FORMATS)
def test_a_broken_network_is_marked_and_has_no_total(format):
    text = report_of(BROKEN_CHAIN).render(format)
    assert "error kernel-too-large" in text
    assert "No totals" in text
    assert "total" not in [row[0] for row in rows_of(text, format)]


@pytest.mark.parametrize("format", FORMATS)
def test_a_failed_expectation_is_marked_though_the_totals_stand(format):
    text = report_of("{input: 8, layers: [dense: 2], expect: {params: 17}}").render(format)
    assert "error expect-failed" in text
    assert "total" in [row[0] for row in rows_of(text, format)]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name", ["unparsable", "unknown type", "blocks alone"])
def test_a_source_without_a_network_says_why(name, format):
    assert re.search("error (syntax|unknown-type)|blocks alone", report_of(SPECIMENS[name]).render(format))


def test_a_notebooks_fragment_keeps_to_itself():
    text = report_of(ODD_NAMES)._repr_html_()
    (style,) = re.findall(r"<style>(.*?)</style>", text, re.DOTALL)
    selectors = [each.strip() for rule in re.findall(r"([^{}]*)\{", style) for each in rule.split(",")]
    assert all(each.startswith((".cnncalc", "@media")) for each in selectors)
    assert not re.search(r"<(script|html|body)| id=", text)


def test_a_huge_page_says_what_it_leaves_out():
    text = report_of("{input: 8, layers: [dense: {units: 8, repeat: 6000}]}").render("html", depth=2)
    for remark in ("No figure", "the working is left out", "60 largest of 6,000 rows"):
        assert remark in text
    assert len(rows_of(text, "html")) == 6000 + 3


@pytest.mark.parametrize(("name", "start"), [("a.md", "###"), ("a.csv", "name,"), ("a.tex", "%"), ("a.html", "<!DOC")])
def test_the_extension_picks_the_format(tmp_path, name, start):
    assert run("lenet5", "-o", name, cwd=tmp_path).returncode == 0
    assert (tmp_path / name).read_text(encoding="utf-8").startswith(start)
