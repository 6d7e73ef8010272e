"""Small Darknet and Ultralytics files for tests."""

from cnncalc.core.request import Request
from cnncalc.sources.opening import open_source
from support.paths import ROOT

POCKET_CFG = (ROOT / "tests" / "data" / "darknet" / "pocket.cfg").read_text(encoding="utf-8")
POCKET_TABLE = (ROOT / "tests" / "data" / "ultralytics" / "pocket1.yaml").read_text(encoding="utf-8")


def cfg(sections, size=13):
    """Writes a Darknet file whose input has 4 channels. Spaces in `sections` stand for line ends."""
    return f"[net] width={size} height={size} channels=4 {sections} ".replace(" ", "\n")


def table(*rows, top="nc: 7"):
    """Writes an Ultralytics file. With one line on top, the rows start on line 3."""
    lines = "".join(f"  - [{row}]\n" for row in rows)
    return f"{top}\nbackbone:\n{lines}head: []\n"


def figures(report):
    """Gives the parameters and MACs in the JSON report of a network that must have no errors."""
    assert report["ok"], report["diagnostics"]
    return report["totals"]["params"], report["totals"]["macs"]


def layers_at(path):
    """Builds a file, and gives its layers by name."""
    network = open_source(path).build(Request())
    assert network.complete, [str(diagnostic) for diagnostic in network.diagnostics]
    return {node.name: node.layer for node in network.nodes}
