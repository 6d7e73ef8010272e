"""What every reader makes and every analysis reads: shapes, layers, nodes, weights, networks and diagnostics."""
