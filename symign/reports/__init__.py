"""Verdicts as terminal text, JSON, LaTeX and HTML; a model's sheet; plots.

`export` is `latex`. The command turns findings into `records`, which `page`, `paper_latex` and
`paper_terminal` write.
"""
