"""YAML's own features, and text that it cuts at commas."""

from support import flow, output_of


def test_anchors_aliases_and_merges():
    steps = ["conv: &c {filters: 2, kernel: 3}", "conv: *c", "conv: {<<: *c, filters: 5}"]
    assert output_of(flow("1x9x9", *steps)) == (5, 3, 3)


def test_pieces_cut_at_commas_are_joined():
    text = """{input: 3, 8, 8, blocks: {b(n, k=(1, 3)): [conv: {filters: n, kernel: k, padding: ((0, 0), (1, 1))}]},
      layers: [b: max(2, min(9, 4)), dense: {units: 1,000}], expect: {params: 257,040}}"""
    assert output_of(text) == (1000,)
