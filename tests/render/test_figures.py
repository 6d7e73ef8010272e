"""What the figures say. tests/browser measures how they look."""

import html
import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest
from support import ROOT, report_of, run
from support.specimens import BROKEN_CHAIN, BROKEN_JOIN, ODD_NAMES, SHOWN, SOUND, TOWERS, VOLUME, tangle

from cnncalc import analyze
from cnncalc.core.errors import UsageError
from cnncalc.render.figure import STYLES, figure
from cnncalc.render.figure.boxes import boxes_of
from cnncalc.render.figure.faces import faces_of
from cnncalc.render.figure.layout import lay_out
from cnncalc.render.figure.mermaid import flowchart
from cnncalc.render.figure.solids import solids_of

SVG = "{http://www.w3.org/2000/svg}"


def labels(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def extent(svg):
    root = ElementTree.fromstring(svg)
    return int(root.get("width")), int(root.get("height"))


def arrows(mermaid):
    names = dict(re.findall(r'(n\d+)\(?\["([^<"]*)', mermaid))
    return {(names[a], shape, names[b]) for a, shape, b in re.findall(r'(n\d+) -->\|"(.*)"\| (n\d+)', mermaid)}


@pytest.mark.parametrize("style", STYLES)
def test_lenet5_has_the_papers_shapes_in_order(style):
    shapes = [text for text in labels(figure(analyze("lenet5"), style)) if re.fullmatch(r"[\d×]+", text)]
    assert shapes == ["1×32×32", "6×28×28", "6×14×14", "16×10×10", "16×5×5", "120×1×1", "84", "10"]


@pytest.mark.parametrize(
    ("name", "style"),
    [("lenet5", "maps"), ("alexnet", "maps"), ("vgg16", "maps"), ("resnet50", "graph"), ("unet", "graph")],
)
def test_the_default_style_suits_the_network(name, style):
    assert figure(analyze(name)) == figure(analyze(name), style)


@pytest.mark.parametrize("depth", [None, 1, 2, 3])
@pytest.mark.parametrize("name", ["googlenet", "resnet50", "resnet152", "unet", "vit_b_16", "vgg19"])
def test_long_networks_wrap_to_the_proportions_of_a_page(name, depth):
    width, height = extent(figure(analyze(name), depth=depth))
    assert 1 / 4 < width / height < 5


def test_repeats_fold_with_their_count():
    folded = labels(figure(analyze("resnet50"), depth=1))
    assert [text for text in folded if "bottleneck" in text] == [f"bottleneck × {count}" for count in (3, 4, 6, 3)]
    assert labels(figure(analyze("resnet50"), depth=2)).count("bottleneck") == 16


def test_numbered_blocks_fold_only_while_the_shape_stays():
    spec = "{input: 3x8x8, blocks: {b(n): [conv: {filters: n, kernel: 1}, add: {branches: [[], [relu]]}]}, layers: %s}"
    shown = labels(figure(report_of(spec % ("[" + "b: 4, " * 10 + "b: 5, " * 12 + "]"))))
    assert {"b1–10", "b × 10", "b11–22", "b × 12"} <= set(shown)


def test_unet_shows_its_nine_pairs_of_convolutions_alike_and_its_four_crops():
    shown = labels(figure(analyze("unet")))
    assert (shown.count("(conv 3×3 + relu) × 2"), shown.count("concat, cropped")) == (9, 4)


@pytest.mark.parametrize("style", STYLES)
def test_a_type_is_not_repeated_under_a_name_that_says_it(style):
    shown = labels(figure(report_of("{input: 3x8x8, layers: [flatten, dense: {name: head, units: 2}]}"), style))
    assert {"flatten1", "flatten", "head", "dense"} & set(shown) == {"flatten1", "head", "dense"}


def test_the_default_opens_one_block_beside_the_network():
    shown = labels(figure(analyze("googlenet")))
    # Table 1 of the paper: the four branches of 3a.
    assert {"inception, as in 3a", "64×28×28", "128×28×28", "32×28×28", "256×28×28"} <= set(shown)
    assert "inception, as in 3a" not in labels(figure(analyze("googlenet"), depth=1))


def test_each_arrow_out_of_a_folded_block_has_its_own_shape():
    found = arrows(flowchart(report_of(TOWERS), 1))
    assert {each for each in found if each[0] == "rgb"} == {
        ("rgb", "16×32×32", "fused"),
        ("rgb", "32×16×16", "mid"),
        ("rgb", "64×8×8", "global_avgpool1"),
    }
    for style in STYLES:
        assert {"32×16×16", "64×8×8"} <= set(labels(figure(report_of(TOWERS), style, 1)))


def test_shapes_follow_a_channels_last_layout():
    report = report_of("{layout: HWC, input: 28x28x1, layers: [conv: {filters: 8, kernel: 3}]}")
    assert "26×26×8" in labels(figure(report))


@pytest.mark.parametrize(
    ("spec", "expected"),
    [(SOUND, {"kernel 80", "32×996", "dilation 2"}), (VOLUME, {"conv 1×3×3", "32×15×31×31"})],
)
def test_other_ranks(spec, expected):
    assert expected <= set(labels(figure(report_of(spec), "maps")))


def test_maps_are_to_scale():
    solids = solids_of([(6, 28, 28), (16, 14, 7)])
    large, small = solids[6, 28, 28], solids[16, 14, 7]
    assert (large.copies, small.copies) == (6, 16)
    assert (large.tall / small.tall, small.tall / small.along[0]) == pytest.approx((2, 2))


@pytest.mark.parametrize("seed", range(40))
def test_following_the_wires_gives_the_network(seed):
    report = report_of(tangle(seed))
    boxes = boxes_of(report, 1)
    wires = lay_out({face.box: face.size for face in faces_of(report, boxes)}, (1280, 500)).wires
    # A wire starts at a box, or where another enters a lane, straight above.
    origins, lanes = [], {}
    for points, source, target in wires:
        origins.append(source or lanes[round(points[0][0], 2), round(points[0][1], 2)])
        if not target:
            lanes[round(points[-1][0], 2), round(points[-1][1], 2)] = origins[-1]
    drawn = {
        (origin.name, wire.target.name) for origin, wire in zip(origins, wires) if wire.target and wire.target.nodes
    }
    assert drawn == {(source, layer.name) for layer in report.layers for source in layer.inputs}
    segments = [(origin, *pair) for origin, wire in zip(origins, wires) for pair in pairwise(wire.points)]
    for (first, a, b), (second, c, d) in combinations(segments, 2):
        for across, along in ((0, 1), (1, 0)) if first is not second else ():
            if max(each[across] for each in (a, b, c, d)) - min(each[across] for each in (a, b, c, d)) < 2:
                (low, high), (other_low, other_high) = sorted((a[along], b[along])), sorted((c[along], d[along]))
                assert min(high, other_high) - max(low, other_low) < 1, "two tensors run together"


@pytest.mark.parametrize("style", STYLES)
def test_names_stay_text_in_svg(style):
    svg = figure(report_of(ODD_NAMES), style)
    squeezed = "".join(labels(svg)).replace(" ", "")
    assert [name for name in SHOWN if name.replace(" ", "") not in squeezed] == []
    assert "<script" not in svg


def test_names_stay_text_in_mermaid():
    written = re.findall(r'n\d+\["(.*)<br>conv 3×3"\]', flowchart(report_of(ODD_NAMES), None))
    assert [html.unescape(each.replace("#", "&#")) for each in written] == SHOWN
    assert not re.search(r'[<>"`*$|&\[\]\\:]', "".join(written))


@pytest.mark.parametrize(("spec", "code"), [(BROKEN_JOIN, "join-mismatch"), (BROKEN_CHAIN, "kernel-too-large")])
def test_a_broken_network_is_marked_even_without_a_title(spec, code):
    report = report_of(spec)
    for text in (*(" ".join(labels(figure(report, style, titled=False))) for style in STYLES), flowchart(report, None)):
        assert "This network has errors" in text
        assert code in text.replace("#45;", "-")
    assert "parameters" not in figure(report)


def test_a_block_cut_short_claims_no_repeats():
    assert "res, incomplete" in labels(figure(report_of(BROKEN_JOIN), "graph", 1))


def test_what_is_too_large_is_refused_with_advice():
    report = report_of("{input: 3x8x8, layers: [conv: {filters: 3, kernel: 1, repeat: 5000}]}")
    assert "× 5000" in labels(figure(report))
    with pytest.raises(UsageError, match="5,000 boxes") as refusal:
        figure(report, depth=2)
    assert "--depth" in refusal.value.hint
    with pytest.raises(UsageError, match="601 arrows"):
        flowchart(report_of("{input: 8, layers: [dense: {units: 3, repeat: 600}]}"), 2)


def test_the_extension_picks_the_format(tmp_path):
    for name, start in (("a.svg", "<svg"), ("a.mmd", "flowchart TD"), ("a.md", "```mermaid\nflowchart TD")):
        assert run("draw", "lenet5", "-o", name, cwd=tmp_path).returncode == 0
        assert (tmp_path / name).read_text(encoding="utf-8").startswith(start)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("-o", "a.png"), ".png"),
        (("--style", "boxes"), "maps or graph"),
        (("--style", "maps", "--format", "mermaid"), "only the graph style"),
        (("-f", "svg", "-o", "net.yaml"), "is an input"),
    ],
)
def test_wrong_usage_writes_nothing(tmp_path, arguments, said):
    (tmp_path / "net.yaml").write_text(SOUND)
    result = run("draw", "net.yaml", *arguments, cwd=tmp_path)
    assert (result.returncode, said in result.stderr) == (2, True)
    assert [each.read_text() for each in tmp_path.iterdir()] == [SOUND]


def test_a_failed_run_leaves_the_figure_as_it_was(tmp_path):
    (tmp_path / "a.svg").write_text("earlier")
    result = run("draw", "-", "-o", "a.svg", cwd=tmp_path, stdin=BROKEN_CHAIN)
    assert (result.returncode, (tmp_path / "a.svg").read_text()) == (1, "earlier")
    assert "kernel-too-large" in result.stderr


@pytest.mark.parametrize("path", sorted((ROOT / "docs" / "images").glob("*.svg")), ids=lambda path: path.stem)
def test_the_manuals_figures_are_current(path):
    refresh = f"cnncalc draw {path.stem} -o docs/images/{path.name}"
    assert path.read_text(encoding="utf-8") == figure(analyze(path.stem)), refresh


def test_the_manual_uses_every_image_and_has_every_image_it_uses():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    used = {name for page in pages for name in re.findall(r"images/([\w.]+)\)", page.read_text(encoding="utf-8"))}
    assert used == {path.name for path in (ROOT / "docs" / "images").iterdir()}


def test_containers_open_to_the_blocks_in_them():
    blocks = "{Unit: [relu, add: input], Sequential: [Unit: {repeat: 20}, maxpool: 2], Stage: [Sequential]}"
    shown = labels(figure(report_of(f"{{input: 3x8x8, blocks: {blocks}, layers: [Stage, Sequential]}}")))
    assert "Sequential" not in shown
    assert shown.count("Unit × 20") == 2


def test_blocks_of_one_type_fold_alike():
    shown = labels(figure(analyze("efficientnet_b0")))
    assert [text for text in shown if re.fullmatch(r"mbconv( × \d)?", text)] == [
        "mbconv" + f" × {count}" * (count > 1) for count in (1, 2, 2, 3, 3, 4, 1)
    ]
