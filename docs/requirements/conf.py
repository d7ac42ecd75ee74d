"""Lets Sphinx build these pages; knockon itself reads only ubproject.toml."""

extensions = ["sphinx_needs"]
needs_from_toml = "ubproject.toml"
