"""Text that could mean two things gives what was meant, or an error that shows both readings."""

import pytest
from support.specs import errors_of, flow, good, output_of, report_of

VARIABLES = "vars: {k: 3, kh: 3, kw: 5, h: 8, w: 6, square: 3*3}\n"


def ambiguity_of(text):
    [error] = errors_of(text)
    assert error.code == "ambiguous", error
    return f"{error.message}. {error.hint}"


@pytest.mark.parametrize(
    ("step", "sizes", "product"),
    [
        ("conv: {filters: 4, kernel: 3*3}", "3×3", 9),
        ("conv: {filters: 4, kernel: (1 * 7)}", "1×7", 7),
        ("conv: {filters: 4, kernel: 3, stride: 2*2}", "2×2", 4),
        ("conv: {filters: 4, kernel: 3, padding: 0*1}", "0×1", 0),
        ("conv: {filters: 4, kernel: k*k}", "3×3", 9),
        ("conv: {filters: 4, kernel: k*1}", "3×1", 3),
        ("conv: {filters: 4, kernel: kh*kw}", "3×5", 15),
        ("conv: {filters: 4, kernel: (k+1)*(k+1)}", "4×4", 16),
        ("conv: {filters: 4, kernel: square}", "3×3", 9),
        ("MaxPool2d: 2*2", "2×2", 4),
        ("upsample: 2*2", "2×2", 4),
        ("upsample: {size: height*width}", "32×32", 1024),
        ("adaptive_avgpool: 7*7", "7×7", 49),
        ("reshape: 12*16*16", "12×16×16", 3072),
    ],
)
def test_a_product_that_could_be_sizes_shows_both_readings(step, sizes, product):
    message = ambiguity_of(flow("3x32x32", step, top=VARIABLES))
    assert f"the sizes {sizes}" in message
    assert f" {product}" in message


def test_a_product_is_followed_through_arguments_defaults_and_set():
    assert ambiguity_of(flow("3x32x32", "pool: 3*3", top="blocks: {pool(k): [maxpool: k]}"))
    assert ambiguity_of(flow("3x32x32", "conv: 4", top="defaults: {conv: {kernel: 3*3}}"))
    assert not report_of(flow("3x32x32", "maxpool: k", top=VARIABLES), k="3*3").ok


def test_an_equal_layer_before_it_does_not_hide_a_product():
    assert ambiguity_of(flow("3x99x99", "maxpool: 4", "maxpool: 2*2"))


@pytest.mark.parametrize(
    ("input", "step", "output"),
    [
        ("3x36x36", "maxpool: 2*k", (3, 6, 6)),
        ("3x35x35", "maxpool: 2*k+1", (3, 5, 5)),
        ("3x30x30", "maxpool: k*w", (3, 1, 1)),
        ("3x36x36", "maxpool: [2*3, 2*2]", (3, 6, 9)),
        ("3x8x8", "maxpool: 1*1", (3, 8, 8)),
        ("3x8x8", "upsample: {size: 2*height}", (3, 16, 16)),
        ("{channels: 1, length: 640}", "maxpool: 4*16", (1, 10)),
        ("16x5x5", "dense: {units: 4*30, in_features: 16*5*5}", (120,)),
        ("16x5x5", "dense: square", (9,)),
        ("16x5x5", "reshape: 16*5*5", (400,)),
        ("16x5x5", "reshape: channels*height*width", (400,)),
        ("16x5x5", "reshape: [4*10*10]", (400,)),
        ("28*28", "relu", (784,)),
        ("h*w", "relu", (48,)),
        ("[3*32*32]", "relu", (3072,)),
        ("[3, 7*4, 7*4]", "relu", (3, 28, 28)),
    ],
)
def test_other_products_are_arithmetic(input, step, output):
    assert output_of(flow(input, step, top=VARIABLES)) == output


@pytest.mark.parametrize(
    ("input", "top", "sizes", "product"),
    [("3*32*32", "", "3x32x32", 3072), ("3*h*w", VARIABLES, "[3, h, w]", 144), ("50*64", "layout: LC", "50x64", 3200)],
)
def test_an_input_with_stars_shows_both_readings(input, top, sizes, product):
    assert f"write {sizes} for the sizes, or {product} for" in ambiguity_of(flow(input, "dense: 10", top=top))


def test_a_vector_is_not_reshaped_to_itself():
    assert "64×7×7" in ambiguity_of(flow("3136", "reshape: 64*7*7"))


def test_a_last_axis_far_smaller_than_two_like_sides_needs_a_layout():
    assert "channels 16, height 480, width 640" in ambiguity_of(flow("480x640x16", "relu"))
    assert output_of(flow("256x64x48", "relu")) == (256, 64, 48)
    assert output_of(flow("512x40x8", "relu")) == (512, 40, 8)
    assert output_of(flow("64x49x5", "relu")) == (64, 49, 5)


@pytest.mark.parametrize(
    ("step", "top", "reading"),
    [
        ("dense: 1.000", "", "1000"),
        ("dense: units", "vars: {units: 4.000}", "4000"),
        ("relu: {repeat: 1.000}", "", "1000"),
        ("dense: units", "vars: {units: 1,024}", "1024"),
        ('dense: "units[1]"', "vars: {units: [512, 1,024]}", "1024"),
        ("dense: max(8, 64*0,75)", "", "0.75"),
        ("dense: {units: round_channels(64 * 1,5)}", "", "1.5"),
        ("upsample: 1,5", "", "1.5"),
        ("upsample: {scale: 1,25}", "", "1.25"),
        ("relu", "budget:\n  params: 0,250M", "0.250M"),
        ("relu", "budget:\n  params: 1,250M", "1.250M"),
        ("relu", "budget:\n  weights: 1,5 MB", "1.5 MB"),
        ("relu", "budget:\n  params: 250.000", "250000"),
        ("relu", "budget: {params: 1M, batch: 1.000}", "1000"),
        ("relu", "expect:\n  params: 25,6M", "25.6M"),
        ("relu", "expect:\n  params: 11.000", "11000"),
    ],
)
def test_a_separator_that_could_be_the_other_kind_shows_both_readings(step, top, reading):
    assert reading in ambiguity_of(flow("3x8x8", step, top=top))


@pytest.mark.parametrize("input", ["16.000", "1x16.000", "1,024"])
def test_separators_in_an_input(input):
    assert ambiguity_of(flow(input, "relu", top="layout: channels_first"))


@pytest.mark.parametrize("units", ["0,250", "784, 128", "1.024", "1.000.000"])
def test_other_numbers_that_are_no_count(units):
    assert errors_of(flow("10", f"dense: {units}"))


@pytest.mark.parametrize(
    ("step", "output"),
    [
        ("dense: 1,000", (1000,)),
        ("dense: {units: 21,843}", (21843,)),
        ("nn.Linear: 1,000", (1000,)),
        ("dense: 10.0", (10,)),
        ("dense: 10 * 1.000", (10,)),
        ("dense: max(1,2*8)", (16,)),
    ],
)
def test_separators_with_one_reading(step, output):
    assert output_of(flow("10", step)) == output


def test_amounts_with_one_reading():
    limits = "budget:\n  weights: 8,192KiB\n  macs: 1,250.5M\n  params: 2,000,000\nexpect:\n  macs: 1,000K"
    good(flow("1000", "dense: 1000", top=limits))


@pytest.mark.parametrize(
    ("arguments", "reading"),
    [
        ("show net.yaml --input 3*32*32", "3x32x32"),
        ("show net.yaml --set units=1.000", "1000"),
        ("show net.yaml --set units=1,000", "1000"),
        ("show net.yaml --budget params=0,250M", "0.250M"),
        ("diff net.yaml net.yaml --max-increase params=0,250%", "0.250%"),
        ("diff net.yaml net.yaml --max-increase params=1,500K", "1.500K"),
        ("layer conv --input 3x32x32 --kernel 3*3", "3x3"),
        ("layer conv --input 3*32*32 --kernel 3", "3x32x32"),
        ("layer nn.Upsample 2 --input 3x32x32", "scale_factor"),
        ("sweep net.yaml --set units=1,000,2,000", "1000"),
        ("sweep net.yaml --set units=1.000..4.000:1.000", "4000"),
        ("sweep net.yaml --set units=0,25,0,5", "0.25"),
        ("sweep net.yaml --input 3*8*8,3*9*9", "3×9×9"),
    ],
)
def test_the_command_line_has_the_same_rules(cli, write, arguments, reading):
    write("net.yaml", flow("3x8x8", "dense: units", top="vars: {units: 10}"))
    outcome = cli(*arguments.split())
    assert outcome.status != 0
    assert reading in outcome.out + outcome.err
