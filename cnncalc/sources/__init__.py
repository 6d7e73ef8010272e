"""Finds what the user named, in a file, a folder or a git commit, and picks its reader."""
