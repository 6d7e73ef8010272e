"""A network as a tree of calls, and the templates that its calls have in common. `convert` writes these out."""
