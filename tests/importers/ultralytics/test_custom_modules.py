"""Modules that users define as blocks, and pass with `--blocks`."""

from support.yolo_files import POCKET_TABLE, figures, table

BLOCKS = """
blocks:
  Wide(c1, c2, n, k=3):
    - conv: {filters: c1, kernel: k, padding: same, bias: false, repeat: n}
    - ConvModule: {c2: c2}
  Sum(sources): [add: {with: "sources[1]"}]
  Tower(units): [dense: units]
"""


def test_custom_modules_get_scaled_channels_repeats_and_sources(show, write):
    text = table("-1, 1, Conv, [32]", "-1, 4, Wide, [32, 5]", "[0, 1], 1, Sum, []", top="scales: {n: [0.5, 0.5, 99]}")
    report = show(text, "--blocks", write("mine.yaml", BLOCKS), "--input", "3x8x8")
    weights = 3 * 16 + 2 * 16 * 16 * 25 + 16 * 16
    assert figures(report) == (weights + 2 * 2 * 16, weights * 64)


def test_a_custom_block_leaves_the_pieces_of_other_modules_alone(show, write):
    assert figures(show(POCKET_TABLE, "--blocks", write("mine.yaml", BLOCKS))) == figures(show(POCKET_TABLE))


def test_an_error_in_a_built_in_block_is_shown_at_the_custom_blocks_call(show, write):
    blocks = write("mine.yaml", "blocks:\n  Mine:\n    - ConvModule: {c2: 8, k: 0}\n")
    (error,) = show(table("-1, 1, Mine, []"), "--blocks", blocks.name)["diagnostics"]
    assert (error["file"], error["line"], error["hint"]) == ("mine.yaml", 3, "check the arguments of Conv")
    assert [(call["block"], call["file"]) for call in error["calls"]] == [("Mine", "net.yaml")]
