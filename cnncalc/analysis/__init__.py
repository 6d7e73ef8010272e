"""What can be said of a network: totals, receptive fields, memory, checks, sizes and differences."""
