"""Shapes, the window formula, the layer protocol, the network and diagnostics."""
