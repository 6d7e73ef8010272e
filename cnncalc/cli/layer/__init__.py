"""What `cnncalc layer` reads: options as words, a wanted size, and a file of values."""
