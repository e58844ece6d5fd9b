"""Parameters, spaces, densities, members, functionals, claims and steps.

These are SymPy nodes that do no mathematics. `spaces` has the abstract ones and `members` the concrete ones,
and `functionals` takes both. `seam` is how a node reaches the packages above.
"""
