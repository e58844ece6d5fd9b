"""Checking a paper from its LaTeX or Markdown source.

The subpackages work in turn: `source` finds the formulas and the prose, `statements` splits them into
relations, `plans` carries definitions forward and makes `items` of the links, and `verdicts` judges each.
"""
