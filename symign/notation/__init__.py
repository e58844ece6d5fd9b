"""Formulas as LaTeX.

`printer` writes them, with the names of a `glossary`, and `breaking` fits them to a line. `reading` is the
parser: start at its `relations` and `parser`.
"""
