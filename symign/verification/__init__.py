"""Prove, sample and refute claims; derivations.

Start at `verify`, or at `formulas` for LaTeX. A `problem` goes to `judgement`, which tries a `proof` and then
a `survey` of points, and a failure gets a `diagnosis`. `derivation` lists claims, and `running` runs their
files.
"""
