"""Reads back what a figure says."""

import re
from xml.etree import ElementTree


def svg_labels(svg):
    """Lists the lines of text in an SVG figure."""
    return [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def svg_size(svg):
    root = ElementTree.fromstring(svg)
    return int(root.get("width")), int(root.get("height"))


def mermaid_arrows(flowchart):
    """Finds each arrow of a flowchart, as the name of its start, its shape and the name of its end."""
    names = dict(re.findall(r'(n\d+)\(?\["([^<"]*)', flowchart))
    arrows = re.findall(r'(n\d+) -->\|"(.*)"\| (n\d+)', flowchart)
    return {(names[start], shape, names[end]) for start, shape, end in arrows}
