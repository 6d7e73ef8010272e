"""Finds what the user named, and picks its reader.

`opening` turns a path, a name, a text, a dict or a module into a blueprint, and `in_memory` holds the files that are
not on the disk. `inputs` reads the shapes that replace a source's own. `folders` lists the files of a folder, and
`discovery` tells which of them are networks. `git` runs git, `tracked` holds the files that it tracks, and `commit`
those of a commit, with `lfs` for the large ones. `history` pairs a commit's networks with today's, using `renames`.
"""
