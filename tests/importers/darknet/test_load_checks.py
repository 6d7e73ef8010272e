"""What Darknet stops on. The cases follow parser.c and the layers' constructors in both forks."""

import pytest

NET = "[net] width=16 height=16 channels=3"
CONV = "[conv] filters=8 size=3 pad=1"
YOLO = "[conv] filters=7 [yolo] classes=2"


def cfg(words):
    """Puts each word on a line of its own. A ~ stands for a space inside a line."""
    return "\n".join(words.split()).replace("~", " ") + "\n"


def load_warnings(report):
    return [diagnostic["message"] for diagnostic in report["diagnostics"] if diagnostic["code"] == "will-not-load"]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (f"{NET} [MaxPool]", "no section '[MaxPool]'"),
        (f"{NET} [maxpool]~#~halve", "no section '[maxpool] # halve'"),
        (f"{NET.replace('net', 'Net')} {CONV}", "no section '[Net]'"),
        (f"{NET} [conv] filters=11 [gaussian_yolo] classes=2", "no section '[gaussian_yolo]'"),
        (f"#~mine //~small {NET} {CONV}", "before [net]"),
        (f"{NET} [maxpool]\u200b", "U+200B"),
        (f"{NET} policy=steps steps=1,2 {CONV}", "needs scales"),
        (f"{NET} policy=steps steps=1,2 scales=.1 {CONV}", "more values than scales"),
        (f"{NET} subdivisions=0 {CONV}", "subdivisions"),
        (f"{NET} {CONV} [avgpool] [sam] from=-2", "every value"),
        (f"{NET} {CONV} [conv] filters=1 [sam] from=-2", "every value"),
        (f"{NET} {CONV} [conv] filters=1 [scale_channels] from=-2", "each channel"),
        (f"{NET} {CONV} {CONV} [scale_channels] from=-2", "each channel"),
        (f"{NET} {CONV} [avgpool] [scale_channels] from=-2 scale_wh=1", "each pixel"),
        (f"{NET} {CONV} {CONV} [shortcut] from=-2 weights_type=per_feature", "weights_normalization"),
        (f"{NET} {CONV} {CONV} [shortcut] from=-2 weights_type=none~#~off", "comment"),
        (f"{NET} {CONV} {CONV} stride=2 [shortcut] from=-2 [local_avgpool]", "only adds maps of one size"),
        (f"{NET} {CONV} {CONV} stride_x=2 [shortcut] from=-2", "the same factor"),
        (f"{NET} {CONV} sway=1 rotate=1", "do not go together"),
        (f"{NET} [conv] size=1 stretch=1", "size=1"),
        (f"{NET} {CONV} [softmax] [conv]", "needs an image"),
        ("[net] inputs=8 [conv]", "needs an image"),
        (f"{NET} [connected] output=10 [softmax] groups=3", "do not divide"),
        (f"{NET} {YOLO} counters_per_class=5,6,7", "3 values for 2 classes"),
        (f"{NET} {CONV} [contrastive]", "needs a [yolo]"),
        (f"{NET} [deconvolutional] [local_avgpool]", "only the original"),
    ],
)
def test_a_file_that_darknet_stops_on_keeps_its_figures_and_fails_under_strict(show, cli, words, reason):
    report = show(cfg(words))
    [warning] = load_warnings(report)
    assert reason in warning
    assert report["totals"]
    assert cli("net.cfg", "--strict").status == 1


@pytest.mark.parametrize(
    "words",
    [
        f"{NET} policy=steps steps=1,2 scales=.1,.1 ~[~maxpool~]~",
        f"{NET} [conv] filters=11 [Gaussian_yolo] classes=2",
        f"{NET} {CONV} {CONV} [sam] from=-2",
        f"{NET} {CONV} [avgpool] [scale_channels] from=-2",
        f"{NET} {CONV} [conv] filters=1 [scale_channels] from=-2 scale_wh=1",
        f"{NET} {CONV} {CONV} [shortcut] from=-2 weights_type=per_channel weights_normalization=relu",
        f"{NET} {CONV} {CONV} stride=2 [shortcut] from=-2",
        f"{NET} [connected] output=8 [conv]",
        f"{NET} {YOLO} counters_per_class=5,6 [contrastive] yolo_layer=-1",
    ],
)
def test_a_file_that_darknet_loads_has_no_such_warning(show, words):
    report = show(cfg(words).replace("\n", "\r\n"))
    assert report["totals"]
    assert load_warnings(report) == []


def test_a_comment_after_an_activation_gets_a_note(show):
    report = show(cfg(f"{NET} {CONV} activation=leaky~#~or~mish"))
    [note] = report["diagnostics"]
    assert "uses relu" in note["message"]
    assert note["hint"] == "give the comment a line of its own"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_darknet_stops_on_a_byte_order_mark(cli, tmp_path, encoding):
    (tmp_path / "net.cfg").write_text(cfg(f"{NET} {CONV}"), encoding=encoding)
    [warning] = load_warnings(cli("net.cfg", "--json").json)
    assert "byte order mark" in warning
