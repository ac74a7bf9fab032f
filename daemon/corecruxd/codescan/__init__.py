"""The code graph of a folder: outlines by tree-sitter, then resolution by scope and imports."""
