"""The inputs that a user gives in place of a source's own."""


def test_a_shape_with_two_readings_asks_for_the_option_that_settles_it(cli):
    (diagnostic,) = cli("mobilenet_v2", "--input", "96x96x3", "--json").json["diagnostics"]
    assert diagnostic["code"] == "ambiguous"
    assert "with --layout" in diagnostic["hint"]


def test_a_layout_without_an_input_is_not_ignored(cli):
    result = cli("lenet", "--layout", "HWC")
    assert result.status == 2
    assert "write layout: HWC" in result.err
