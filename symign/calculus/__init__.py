"""Closed forms of integrals and sums, limits, and the calculus of variations.

Start at `reduce`, which carries out any inert node. `members` turns a functional into plain integrals over
the cells of `supports`, and `integrate` leads those to the tables in `closed`. `limits` uses `passage` to go
under an integral, and `variational` minimises.
"""
