"""Each format's writer, on documents that no command made."""

import html
import json

import pytest
from support.documents import EVERY_ELEMENT, TEXT_PLACES, markdown_to_html, table_rows

from cnncalc.render.document import DiagnosticList, Heading, Paragraph, Prose, Table, TableColumn
from cnncalc.render.formats import write_document
from cnncalc.render.graphics import Illustration
from cnncalc.render.json import format_json
from cnncalc.render.writers import latex_escape, markdown


@pytest.mark.parametrize(
    ("format", "escaped"),
    [
        ("text", r"<x>&_$\x1b"),
        ("markdown", r"&lt;x>&amp;\_\$\\x1b"),
        ("latex", r"\textless{}x\textgreater{}\&\_\$\textbackslash{}x1b"),
        ("html", r"&lt;x&gt;&amp;_$\x1b"),
    ],
)
def test_a_writer_shows_and_escapes_all_of_a_documents_text(format, escaped):
    text = write_document(EVERY_ELEMENT, format)
    assert [place for place in TEXT_PLACES if place + escaped not in text] == []
    assert "drawing" in text


@pytest.mark.parametrize("format", ["text", "markdown", "latex", "csv"])
def test_only_html_shows_graphics(format):
    document = [Heading("net"), Illustration("<svg></svg>")]
    assert "<svg></svg>" in write_document(document, "html")
    assert write_document(document, format) == write_document(document[:1], format)


def test_terminal_text_has_a_gap_between_elements_but_not_after_an_introduction():
    document = [
        Heading("net"),
        DiagnosticList([]),
        Prose([Paragraph("first:")], introduces_next=True),
        Prose([Paragraph("second")]),
    ]
    assert write_document(document, "text") == "net\n\nfirst:\nsecond\n"


@pytest.mark.parametrize("text", ["# a", "- a", "> a", "---", "1. a", "_a_", "__a__ b_c", "![a](b)", "&amp;", "a\\"])
def test_markdown_text_is_never_markup(text):
    assert markdown_to_html(markdown.escape(text)) == f"<p>{html.escape(text)}</p>\n"


def test_markdown_escapes_no_more_than_it_must():
    assert markdown.escape("global_avgpool <0.1% +1,200 layer1.0") == "global_avgpool <0.1% +1,200 layer1.0"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("=1+1", "'=1+1"),
        ("+A1", "'+A1"),
        ("-1-1", "'-1-1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        (" =1", "' =1"),
        ("\t=1", "\\t=1"),
        ("-5.0%", "-5.0%"),
        (-7, "-7"),
        ('a,"b"', 'a,"b"'),
    ],
)
def test_csv_has_no_formulas(cell, expected):
    table = Table([TableColumn("name", "layer")], [[cell]])
    assert table_rows(write_document([table], "csv"), "csv") == [["name"], [expected]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("50%_x", r"50\%\_x"), ("[red]", "{[}red{]}"), ("a--b", "a-{}-b"), ("é", r"\'{e}"), ("3×3", r"3$\times$3")],
)
def test_latex_escapes(text, expected):
    assert latex_escape.escape(text) == expected


def test_json_has_a_line_for_each_row():
    data = {"ok": True, "rows": [{"name": 'a}, {"name": '}, {"name": "b"}], "shape": [1, 2]}
    text = format_json(data)
    assert json.loads(text) == data
    assert text.splitlines()[4:] == ['    {"name": "b"}', "  ],", '  "shape": [1, 2]', "}"]
