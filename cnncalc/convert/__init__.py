"""Writes a network as PyTorch code or as a spec."""
