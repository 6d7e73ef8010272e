"""The parser of Protocol Buffers' text format."""

from cnncalc.core.spans import SourceFile
from cnncalc.importers.caffe.text_format import parse_text_format


def test_deep_nesting_is_refused(show):
    assert show("a { b { " * 5000)["diagnostics"][0]["code"] == "limit"


def test_a_span_runs_from_the_name_of_a_field_to_the_end_of_its_value():
    file = parse_text_format(SourceFile("net.prototxt", 'layer {\n  name: "a" "b"  # note\n  top: c }'))
    message = file.message("layer")
    spans = [message, message.span_of("name"), message.span_of("top")]
    assert [(span.line, span.column, *span.end) for span in spans] == [(1, 1, 3, 11), (2, 3, 2, 16), (3, 3, 3, 9)]
    assert message.text("name") == "ab"
